"""The `.ahb` file, its migrations, and a run's annotations."""
