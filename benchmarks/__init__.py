"""Long measurements. `python -m benchmarks --help` lists them."""
