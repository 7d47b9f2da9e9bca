"""The Diagnostics and Subgroups tabs."""
