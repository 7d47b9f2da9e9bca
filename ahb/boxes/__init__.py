"""From arrays to boxes: the objective, its indexes, and one file per solver."""
