"""Printing to an output that lacks some characters, as a pipe on Windows lacks the minus sign."""

import codecs
import io
import sys

_HANDLER = "ahb.spell_out"
_PLAIN = {
    "−": "-",
    "–": "-",
    "≤": "<=",
    "≥": ">=",
    "²": "2",
    "’": "'",
    "…": "...",
    "·": "|",
    "\u2068": "",  # the isolates around right-to-left text
    "\u2069": "",
}


def print_any_text() -> None:
    """Characters that would raise an error are spelled out. The encoding stays as it is."""
    codecs.register_error(_HANDLER, _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if (
            isinstance(stream, io.TextIOWrapper)
            and not stream.closed
            and not codecs.lookup(stream.encoding).name.startswith("utf")
            and stream.errors in ("strict", "surrogateescape", "backslashreplace")
        ):
            stream.reconfigure(errors=_HANDLER)


def _spell_out(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    character, onward = error.object[error.start], error.start + 1
    if "\udc80" <= character <= "\udcff":  # a byte of a file's name, which goes out as it came
        return character.encode("ascii", "surrogateescape"), onward
    return _PLAIN.get(character, character.encode("ascii", "backslashreplace").decode()), onward
