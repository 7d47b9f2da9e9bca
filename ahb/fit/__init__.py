"""The pipeline, and its immutable `Fit`."""
