"""Adaptive Hyper-Box matching: causal effects that can be checked case by case."""

from typing import TYPE_CHECKING

from ahb.console import print_any_text
from ahb.imports import on_demand

if TYPE_CHECKING:
    from ahb.api.match import load, match
    from ahb.api.result import Result
    from ahb.errors import InputError, MatchWarning
    from ahb.simulation import simulate
    from ahb.tables.examples import load_example
    from ahb.tables.reading import read_table
else:
    __getattr__, __dir__ = on_demand(
        __name__,
        __path__,
        {
            "api.match": ["load", "match"],
            "api.result": ["Result"],
            "errors": ["InputError", "MatchWarning"],
            "simulation": ["simulate"],
            "tables.examples": ["load_example"],
            "tables.reading": ["read_table"],
        },
    )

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
