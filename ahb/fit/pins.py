"""Changes to the list under "pins" in a run's attachments."""

from typing import TypedDict

from ahb.errors import InputError

MOST_PINS = 100  # as many as a report sets out
LONGEST_NOTE = 2_000


class Pin(TypedDict):
    row: int
    note: str


def with_pin(pins: list[Pin], row: int, note: str | None) -> list[Pin]:
    """A pinned row keeps its place, and its note unless another is given."""
    notes = {pin["row"]: pin["note"] for pin in pins}
    if row not in notes and len(notes) >= MOST_PINS:
        raise InputError(f"A run keeps at most {MOST_PINS} pins. Unpin a unit first.")
    if note is not None and len(note) > LONGEST_NOTE:
        raise InputError(f"A note has at most {LONGEST_NOTE:,} characters, not {len(note):,}.")
    notes[row] = notes.get(row, "") if note is None else note
    return [Pin(row=pinned, note=text) for pinned, text in notes.items()]


def without_pin(pins: list[Pin], row: int) -> list[Pin]:
    return [pin for pin in pins if pin["row"] != row]
