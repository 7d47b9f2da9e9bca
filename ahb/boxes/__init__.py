"""From arrays to a `BoxSet`: the objective, its indexes, and one file per solver."""
