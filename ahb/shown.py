"""Results that read as a card, when printed and in a notebook, and stay plain for programs."""

from dataclasses import dataclass
from functools import singledispatch
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Card:
    text: str
    html: str


@singledispatch
def card_of(result: Any) -> Card:
    """A result brings its own, or `ahb.report.result_cards` registers one for its type."""
    return result.card


def _card(result: Any) -> Card:
    import_module("ahb.report.result_cards")  # which nothing else may have loaded yet
    return card_of(result)


class Shown:
    """A dataclass with this base needs `repr=False`."""

    def __repr__(self) -> str:
        return _card(self).text

    def _repr_html_(self) -> str:
        return _card(self).html
