"""From a study to models that can predict any row."""
