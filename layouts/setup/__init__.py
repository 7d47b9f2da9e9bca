"""The page between a file and a run."""
