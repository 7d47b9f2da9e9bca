"""What the package raises and warns with."""

import difflib
from collections.abc import Collection, Iterable


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause and the way out.

    It puts an option's name between backticks, so that each front end can spell it its own way.
    """


class CellError(InputError):
    """One column cannot be used as it was read. Its type or its missing codes may mend that."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


class MatchWarning(UserWarning):
    """The result stands, but something about it should be known before it is used."""


def require_name(wanted: object, names: Collection[str], what: str = "column") -> None:
    if wanted not in list(names):
        hint = likely_meant(wanted, names) or f"Choose from {quoted(names)}."
        raise InputError(f'There is no {what} "{wanted}". {hint}')


def likely_meant(wanted: object, names: Collection[str]) -> str:
    """A question, or nothing if no name is close."""
    folded = {name.strip().casefold(): name for name in names}
    close = difflib.get_close_matches(str(wanted).strip().casefold(), folded, n=1)
    return f'Did you mean "{folded[close[0]]}"?' if close else ""


def quoted(names: Iterable[object], most: int = 12) -> str:
    shown = [f'"{name}"' for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest
