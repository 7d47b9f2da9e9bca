"""From a file to a table, and what its columns hold."""
