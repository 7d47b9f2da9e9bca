"""Sampling weights in words. All of these are empty for a run without them."""

from ahb.amounts import number_text
from ahb.fit.fit import Fit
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
    """The row's weight as the table has it."""
    sampling = fit.outcome.sampling
    return [] if sampling is None else [number_text(sampling[row])]


def sampling_text(fit: Fit, row: int) -> str:
    return "".join(f"{SAMPLING_WEIGHT} {cell}" for cell in sampling_cells(fit, row))
