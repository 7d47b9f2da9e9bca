"""Adaptive Hyper-Box matching: causal effects that can be checked case by case."""

from ahb.api.match import load, match
from ahb.api.result import Result
from ahb.console import print_any_text
from ahb.errors import InputError, MatchWarning
from ahb.simulation import simulate
from ahb.tables.examples import load_example
from ahb.tables.reading import read_table

__all__ = [
    "InputError",
    "MatchWarning",
    "Result",
    "load",
    "load_example",
    "match",
    "read_table",
    "simulate",
]

print_any_text()  # so that `print(r)` works wherever the output goes
