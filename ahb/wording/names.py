"""Units by name."""

import numpy as np

from ahb.diagnostics.landmarks import typical_row
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch, unit_match
from ahb.memo import per_fit


@per_fit
def unit_names(fit: Fit) -> np.ndarray:
    """Each row's label as text, the way a URL or a search box holds it."""
    return np.array([str(label) for label in fit.unit_ids.tolist()], dtype=object)


def match_named(fit: Fit, name: str) -> UnitMatch:
    return unit_match(fit, row_named(fit, name))


@per_fit
def row_named(fit: Fit, name: str) -> int:
    rows = np.flatnonzero(unit_names(fit) == name)
    if len(rows):
        return int(rows[0])
    # One answer for unknown and left-out units, or a link's reader could test who is in the file.
    reasons = " or ".join(count.stage for count in fit.study.left_out)
    left_out = f" It may have been left out ({reasons})." if reasons else ""
    example = unit_names(fit)[typical_row(fit)]
    raise InputError(
        f'There is no unit "{name}" in the analysis.{left_out} '
        f'Units have names such as "{example}".'
    )
