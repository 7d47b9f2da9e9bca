"""What the package raises and warns with."""

import difflib
from collections.abc import Collection, Iterable


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause and the way out."""


class MatchWarning(UserWarning):
    """The result stands, but something about it should be known before it is used."""


def require_name(wanted: object, names: Collection[str], what: str = "column") -> None:
    if wanted in list(names):
        return
    folded = {name.strip().casefold(): name for name in names}
    close = difflib.get_close_matches(str(wanted).strip().casefold(), folded, n=1)
    hint = f'Did you mean "{folded[close[0]]}"?' if close else f"Choose from {quoted(names)}."
    raise InputError(f'There is no {what} "{wanted}". {hint}')


def quoted(names: Iterable[object], most: int = 12) -> str:
    shown = [f'"{name}"' for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest
