"""From boxes to unit effects, weights and averages."""
