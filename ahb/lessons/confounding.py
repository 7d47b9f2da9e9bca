"""Step 1: how far the naive difference is from the truth."""

from dataclasses import dataclass

import pandas as pd

from ahb.simulation import simulate

STRENGTHS = (0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0)
SAMPLE_SIZE = 400


@dataclass(frozen=True)
class Confounded:
    strength: float
    table: pd.DataFrame  # with `unseen`, the outcome under the other treatment
    naive: float
    att: float
    head_start: float  # the difference between the arms had nobody been treated


def confounded(strength: float) -> Confounded:
    table = simulate("linear", SAMPLE_SIZE, confounding=strength, irrelevant=0)
    t, y, effect = table["t"] == 1, table["y"], table["true_effect"]
    untreated = y - t * effect
    return Confounded(
        strength=strength,
        table=table.assign(unseen=untreated + ~t * effect),
        naive=float(y[t].mean() - y[~t].mean()),
        att=float(effect[t].mean()),
        head_start=float(untreated[t].mean() - untreated[~t].mean()),
    )
