"""One unit's matches under each method, for a terminal."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.baselines.one_unit import UnitComparison
from ahb.fit.fit import Fit
from ahb.wording.matches import weight_text
from ahb.wording.sentences import outcome_text
from ahb.wording.text import abridged, column_label, isolated


@dataclass(frozen=True, repr=False)
class PrintedComparison(UnitComparison):
    text: str

    def __repr__(self) -> str:
        return self.text


def printed(fit: Fit, found: UnitComparison) -> PrintedComparison:
    study, names = fit.study, fit.study.roles.covariates
    columns = [
        ["" if np.isnan(weight) else weight_text(weight) for weight in found.weights],
        *(
            [
                isolated(study.covariate(name).text(value)) + ("*" if differs else " ")
                for value, differs in zip(
                    study.values(name)[found.rows], found.differs[name], strict=True
                )
            ]
            for name in names
        ),
        [outcome_text(fit, row) for row in found.rows],
    ]
    titles = ["(weight)", *(column_label(fit, name) for name in (*names, study.roles.outcome))]
    table = pd.DataFrame(
        zip(*columns, strict=True), found.values.index, list(map(abridged, titles))
    )
    lines = [
        table.to_string(),
        f"* differs from the unit. Its box holds {found.box_matches:,} of the other arm.",
        *(f"{method}: {reason}" for method, reason in found.skipped.items()),
    ]
    return PrintedComparison(**vars(found), text="\n".join(lines))
