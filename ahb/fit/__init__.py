"""The pipeline, its plain-data outcome, and saving and loading it."""
