"""A workspace of uploads and run folders, and the processes that work in them."""
