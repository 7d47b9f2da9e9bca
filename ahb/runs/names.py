"""Names for new runs."""

import re
from collections.abc import Collection
from itertools import count

from ahb.runs.run import Run

_NUMBERED = re.compile(r"(.+) \(([1-9]\d?)\)")  # not a year, as in "Survey (2020)"


def unused_name(name: str, taken: Collection[str]) -> str:
    """The name itself, or else with the next number: "Pilot (2)", then "Pilot (3)"."""
    name = name[: Run.LONGEST_NAME]
    if name not in taken:
        return name
    numbered = _NUMBERED.fullmatch(name)
    stem, last = (numbered[1], int(numbered[2])) if numbered else (name, 1)
    endings = (f" ({number})" for number in count(last + 1))
    candidates = (stem[: Run.LONGEST_NAME - len(ending)] + ending for ending in endings)
    return next(candidate for candidate in candidates if candidate not in taken)
