"""What a card is made of, its two forms, and the containers that carry one."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar, cast

from ahb.findings import Severity
from ahb.report.templating import render
from ahb.shown import Card, Shown
from ahb.wording.text import without_isolates

Plain = TypeVar("Plain", bound=Any)


class Table(NamedTuple):
    titles: Sequence[str]  # none for a list of names and values
    rows: Sequence[Sequence[str]]
    words: int = 1  # so many columns are text, and the rest are numbers


class Remark(NamedTuple):
    label: str
    text: str
    level: Severity


Block = str | Table | Remark


class Record(Shown, dict[Any, Any]):
    card: Card


class Items(Shown, tuple[Any, ...]):
    card: Card


def with_card(plain: Plain, card: Card) -> Plain:
    """A dictionary or a tuple that equals `plain`, and shows as the card."""
    shown = Record(plain) if isinstance(plain, dict) else Items(plain)
    shown.card = card
    return cast(Plain, shown)


def make_card(title: str, *blocks: Block | None) -> Card:
    """An empty block is left out."""
    kept = [each for each in blocks if (each.rows if isinstance(each, Table) else each)]
    lines = [title, *(line for each in kept if each for line in _lines(each))]
    return Card("\n".join(lines), render("card.html", title=title, blocks=kept))


def _lines(block: Block) -> Iterator[str]:
    if isinstance(block, Table):
        rows = [block.titles, *block.rows] if block.titles else block.rows
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = (_padded(cell, widths[k], k < block.words) for k, cell in enumerate(row))
            yield f"  {'  '.join(cells)}".rstrip()
    elif isinstance(block, Remark):
        yield f"  {block.label}: {block.text}"
    else:
        yield block


def _width(text: str) -> int:
    return len(without_isolates(text))


def _padded(cell: str, width: int, is_text: bool) -> str:
    gap = " " * (width - _width(cell))
    return cell + gap if is_text else gap + cell
