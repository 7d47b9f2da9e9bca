"""Whether effects differ by more than chance, with what, and for whom."""
