"""Several levels of the treatment that make one arm."""

import re
from collections.abc import Iterable
from typing import Any

from ahb.errors import InputError

Level = str | int | float | bool
Arm = Level | tuple[Level, ...]
OR = " or "
_MOST_SPELLED_OUT = 4
_LIKE_SEVERAL = re.compile(r"[,;]|\b(?:or|and)\b", re.IGNORECASE)


class Pool(tuple[Level, ...]):
    """Two levels or more. Like a single level, it reads well as text: "low or high"."""

    __slots__ = ()

    def __str__(self) -> str:
        return either(self)

    @property
    def key(self) -> str:
        """How a label's key spells it."""
        return OR.join(map(str, self))


def either(levels: Iterable[object], most: int | None = _MOST_SPELLED_OUT) -> str:
    """ "A, B or C". Of more than `most`, the first few and a count."""
    texts = [f'"{level}"' if _LIKE_SEVERAL.search(str(level)) else str(level) for level in levels]
    if most is not None and len(texts) > most:
        texts[most - 1 :] = [f"{len(texts) - most + 1:,} others"]
    return OR.join(filter(None, [", ".join(texts[:-1]), texts[-1]]))


def as_arm(name: str, chosen: Any) -> Any:
    """A list of levels as a `Pool`, or as its only level. Anything else stays as it is."""
    from pandas.api.types import is_list_like  # `ahb --help` does without pandas

    if not is_list_like(chosen):
        return chosen
    if not (levels := Pool(chosen)):
        raise InputError(f"`{name}` is an empty list. Give at least one level.")
    return levels if len(levels) > 1 else levels[0]


def members(arm: Arm | None) -> tuple[Level, ...]:
    return () if arm is None else arm if isinstance(arm, tuple) else (arm,)
