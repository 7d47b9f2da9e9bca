"""The public face: `match`, `load` and their `Result`."""
