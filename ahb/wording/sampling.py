"""Sampling weights in words. All of these are empty for a run without them."""

from ahb.amounts import Amounts, number_text
from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.wording.text import abridged, column_label

SAMPLING_WEIGHT = "Sampling weight"


def weighted_by(fit: Fit, most: int = 200) -> str:
    """Such as "weighted by Survey weight", with the label cut to `most` characters."""
    name = fit.study.roles.sample_weight
    return "" if name is None else f"weighted by {abridged(column_label(fit, name), most)}"


def weighted(fit: Fit, text: str) -> str:
    """The text about a mean, and then by what it is weighted."""
    return f"{text}, {by}" if (by := weighted_by(fit)) else text


def sampling_titles(fit: Fit) -> list[str]:
    return [SAMPLING_WEIGHT] * (fit.outcome.sampling is not None)


def sampling_cells(fit: Fit, row: int) -> list[str]:
    """The row's weight as given, with the same decimals as the others unless that makes it 0."""
    if (sampling := fit.outcome.sampling) is None:
        return []
    show, weight = _sampling_amounts(fit), sampling[row]
    return [show(weight) if show and round(weight, show.decimals) else number_text(weight)]


@per_fit
def _sampling_amounts(fit: Fit) -> Amounts | None:
    assert fit.outcome.sampling is not None
    return Amounts.for_column(fit.outcome.sampling)


def sampling_text(fit: Fit, row: int) -> str:
    return "".join(f"{SAMPLING_WEIGHT} {cell}" for cell in sampling_cells(fit, row))
