"""The Learn page: the method in seven steps."""
