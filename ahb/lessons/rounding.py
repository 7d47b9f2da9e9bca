"""Sums that a reader can redo from the digits on show."""

DECIMALS = 2


def adding_up(total: float, first: float, *others: float) -> list[float]:
    """The terms, rounded so that they add up to the rounded total.

    The first is rounded as usual, since it is also shown elsewhere. The others are rounded up or
    down by the largest remainder, so none is off by more than the last digit.
    """
    scale = 10**DECIMALS
    exact = [scale * term for term in others]
    digits = [round(term) for term in exact]
    while lacking := round(scale * shown_difference(total, first)) - sum(digits):
        way = 1 if lacking > 0 else -1
        remainders = [way * (term - digit) for term, digit in zip(exact, digits, strict=True)]
        digits[remainders.index(max(remainders))] += way
    return [first, *(digit / scale for digit in digits)]


def shown_difference(one: float, other: float) -> float:
    """Between the two as they are shown."""
    return round(float(one), DECIMALS) - round(float(other), DECIMALS)
