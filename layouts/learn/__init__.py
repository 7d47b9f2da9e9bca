"""The Learn page: the method in six steps."""
