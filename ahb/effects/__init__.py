"""From a matching and an outcome to estimates and their intervals."""
