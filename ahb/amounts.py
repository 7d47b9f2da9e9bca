"""How numbers are written."""

import math
import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

_CURRENCIES = ("$", "€", "£", "¥", "₹")
# A browser may end a line between the sign and the symbol, and the amount then looks positive.
SIGNED_MONEY = re.compile(f"([−+][{''.join(_CURRENCIES)}][0-9][0-9,.]*)")
_MOST_DECIMALS = 8
_VALUES_LOOKED_AT = 2_000


@dataclass(frozen=True)
class Amounts:
    """Formats numbers, times `factor`, to one number of decimals and with one symbol."""

    decimals: int
    symbol: str = ""
    factor: int = 1
    grouped: bool = True  # with thousands separators

    @classmethod
    def for_error(cls, error: float, binary: bool, symbol: str | None) -> Self:
        """Enough decimals for two digits of a standard error. Risks differ by percentage points."""
        decimals = max(0, 1 - math.floor(math.log10(error)))
        return cls(max(1, decimals - 2), "points", 100) if binary else cls(decimals, symbol or "")

    @classmethod
    def for_column(cls, values: np.ndarray) -> Self | None:
        """The decimals that the values have, up to three digits of their spread.

        None where they are too small or too large to be written out. Years get no separator.
        """
        values = values[~np.isnan(values)]
        largest = np.abs(values).max(initial=0)
        some = np.unique(values[:: 1 + len(values) // _VALUES_LOOKED_AT])
        if not len(some) or largest >= 1e16:
            return None
        spread = np.ptp(np.quantile(some, (0.25, 0.75))) or largest or 1
        most = max(0, 2 - math.floor(math.log10(spread)))
        # Values that were stored in single precision are only nearly round.
        whole = (d for d in range(most) if np.allclose(some.round(d), some, 2e-7, 0))
        decimals = next(whole, most)
        return cls(decimals, grouped=bool(largest >= 1e4)) if decimals <= _MOST_DECIMALS else None

    def for_step(self, step: float) -> Self:
        """With enough decimals for the first digit of a step, such as a bar's width."""
        needed = -math.floor(math.log10(step * self.factor) + 1e-9)
        return replace(self, decimals=max(self.decimals, needed))

    def remainder(self, total: float, *terms: float) -> float:
        """The last term of a sum, such that the sum is exact as it is written."""
        written = (round(float(self.factor * value), self.decimals) for value in (total, *terms))
        return (next(written) - sum(written)) / self.factor

    def __call__(self, value: float, signed: bool = False) -> str:
        digits = f"{abs(self.factor * value):{',' * self.grouped}.{self.decimals}f}"
        is_zero = not digits.strip("0.,")
        sign = "" if is_zero else "−" if value < 0 else "+" if signed else ""
        if self.symbol in _CURRENCIES:
            return f"{sign}{self.symbol}{digits}"
        return f"{sign}{digits}{' ' * (self.symbol != '%')}{self.symbol}".rstrip()

    def interval(self, low: float, high: float) -> str:
        """A unit that follows its number is written once."""
        first = self if self.symbol in (*_CURRENCIES, "%") else replace(self, symbol="")
        return f"{first(low)} to {self(high)}"


def number_text(value: float) -> str:
    """Six digits, or the whole part if that is longer. A year gets no thousands separator."""
    if abs(value) >= 1e5:
        return f"{value:,.0f}" if abs(value) < 1e16 else f"{value:.6g}"
    return f"{value:,.6g}" if abs(value) >= 1e4 else f"{value + 0.0:.6g}"
