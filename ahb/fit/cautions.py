"""What a reader must be told beside the headline."""

import numpy as np
import pandas as pd

from ahb.effects.average import Averages, effective_size
from ahb.effects.standardise import standardised_differences
from ahb.models.features import feature_matrix
from ahb.settings import Settings
from ahb.tables.profile import missing_code_hint
from ahb.tables.repeats import repeated_rows
from ahb.tables.study import Study
from ahb.tables.suspects import find_suspects, messages

WORST_GOOD_SMD = 0.1
FEWEST_EFFECTIVE_MATCHES = 10
MOST_OUTSIDE_OVERLAP = 0.1


def data_cautions(study: Study) -> list[str]:
    """Suspect covariates, copied rows, and numbers that look like undeclared missing codes."""
    numbers = {c.name: study.values(c.name) for c in study.covariates if c.kind == "number"}
    return [*messages(find_suspects(study)), *repeated_rows(study)] + [
        code_caution(name)
        for name, values in ({study.roles.outcome: study.y} | numbers).items()
        if missing_code_hint(name, *np.unique(values[~np.isnan(values)], return_counts=True))
    ]


def code_caution(name: str) -> str:
    """It goes into reports, so it names no value: the value may be one person's."""
    return (
        f'The lowest or highest value of "{name}" stands apart and looks like a code for missing. '
        "If it is one, declare it a missing code."
    )


def match_cautions(
    study: Study, units: pd.DataFrame, averages: Averages, settings: Settings
) -> list[str]:
    weights = averages.balanced_weights if settings.adjust else averages.box_weights
    notes = []
    matrix, features = feature_matrix(study.covariates, study.x)
    gaps = np.abs(standardised_differences(matrix, study.t, weights, settings.estimand))
    if gaps.max(initial=0) > WORST_GOOD_SMD:
        way_out = (
            "Try trimming or an exact match" if settings.adjust else "Try the default settings"
        )
        notes.append(
            f'The arms are not balanced: "{features[gaps.argmax()].covariate}" still differs by '
            f"{gaps.max():.2f} standard deviations, where {WORST_GOOD_SMD} is the usual limit. "
            f"{way_out}, or read the estimate with care."
        )
    outside = units["poor_overlap"].sum()
    if outside > MOST_OUTSIDE_OVERLAP * len(units) and not settings.trim:
        notes.append(
            f"{outside:,} of {len(units):,} matched units have a chance of treatment outside the "
            "other arm's range, so their effects lean on the model. Trimming leaves them out."
        )
    for arm, noun in ((False, "controls"), (True, "treated")):
        size = effective_size(weights[study.t == arm])
        if size < FEWEST_EFFECTIVE_MATCHES:
            notes.append(
                f"The estimate rests on the equivalent of {size:.1f} {noun}, so it and its "
                "interval are fragile. More data or fewer covariates would help."
            )
    return notes
