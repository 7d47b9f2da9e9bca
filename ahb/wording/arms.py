"""The levels inside a pooled arm."""

import numpy as np

from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.pool import Pool
from ahb.tables.covariate import Covariate
from ahb.wording.text import isolated


def pooled_level(fit: Fit, row: int) -> str:
    """The row's own level of the treatment, if its arm has several. Otherwise nothing."""
    if not isinstance(fit.study.roles.arm(bool(fit.study.t[row])), Pool):
        return ""
    treatment, codes = _treatment(fit)
    return isolated(treatment.level_labels[int(codes[row])])


@per_fit
def _treatment(fit: Fit) -> tuple[Covariate, np.ndarray]:
    return fit.study.treatment_column(fit.table)
