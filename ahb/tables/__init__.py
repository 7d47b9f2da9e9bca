"""From a file to a table, and from a table and its roles to a checked study."""
