"""How numbers are written."""

import math
from dataclasses import dataclass, replace
from typing import Self

_CURRENCIES = ("$", "€", "£", "¥", "₹")


@dataclass(frozen=True)
class Amounts:
    """Formats numbers, times `factor`, to one number of decimals and with one symbol."""

    decimals: int
    symbol: str = ""
    factor: int = 1

    @classmethod
    def for_error(cls, error: float, binary: bool, symbol: str | None) -> Self:
        """Enough decimals for two digits of a standard error. A risk is a share, such as 0.125."""
        decimals = max(0, 1 - math.floor(math.log10(error)))
        return cls(max(3, decimals)) if binary else cls(decimals, symbol or "")

    def for_step(self, step: float) -> Self:
        """With enough decimals for the first digit of a step, such as a bar's width."""
        needed = -math.floor(math.log10(step * self.factor) + 1e-9)
        return replace(self, decimals=max(self.decimals, needed))

    def __call__(self, value: float, signed: bool = False) -> str:
        digits = f"{abs(self.factor * value):,.{self.decimals}f}"
        is_zero = not digits.strip("0.,")
        sign = "" if is_zero else "−" if value < 0 else "+" if signed else ""
        if self.symbol in _CURRENCIES:
            return f"{sign}{self.symbol}{digits}"
        return f"{sign}{digits} {self.symbol}".rstrip()

    def interval(self, low: float, high: float) -> str:
        return f"{self(low)} to {self(high)}"


def number_text(value: float) -> str:
    """Six digits, or the whole part if that is longer. A year gets no thousands separator."""
    if abs(value) >= 1e5:
        return f"{value:,.0f}" if abs(value) < 1e16 else f"{value:.6g}"
    return f"{value:,.6g}" if abs(value) >= 1e4 else f"{value + 0.0:.6g}"
