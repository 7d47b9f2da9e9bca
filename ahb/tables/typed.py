"""Numbers as people type them into a field."""

import re

from ahb.tables.notation import GAP

_PLAIN = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_IN_THOUSANDS = re.compile(rf"[+-]?[1-9][0-9]{{0,2}}((,|'|{GAP})[0-9]{{3}})+(\.[0-9]+)?")


def typed_number(text: str) -> float | None:
    """Reads 5,000 and 1e3 and 0,5. None for any other text."""
    text = text.strip().replace("−", "-")
    in_thousands = _IN_THOUSANDS.fullmatch(text)
    plain = re.sub(f"[,']|{GAP}", "", text) if in_thousands else text.replace(",", ".")
    return float(plain) if _PLAIN.fullmatch(plain) else None
