"""What the package raises and warns with."""

import difflib
from collections.abc import Collection, Iterable


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause and the way out.

    It puts an option's name between backticks, so that each front end can spell it its own way.
    """


class CellError(InputError):
    """A column's cells cannot be used as they were read. A missing code or a type may mend that."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


class MatchWarning(UserWarning):
    """The result stands, but something about it should be known before it is used."""


def require_name(
    wanted: object, names: Collection[str], what: str = "column", context: str = ""
) -> None:
    if wanted in list(names):
        return
    folded = {name.strip().casefold(): name for name in names}
    close = difflib.get_close_matches(str(wanted).strip().casefold(), folded, n=1)
    hint = f'Did you mean "{folded[close[0]]}"?' if close else f"Choose from {quoted(names)}."
    raise InputError(" ".join(filter(None, [f'There is no {what} "{wanted}".', context, hint])))


def quoted(names: Iterable[object], most: int = 12) -> str:
    shown = [f'"{name}"' for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest
