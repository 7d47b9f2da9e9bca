"""An order for the rows that a study cannot tell apart."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ahb.study.cells import cell_numbers
from ahb.study.study import Study


def with_ties_settled(study: Study, table: pd.DataFrame) -> Study:
    """Such rows are ordered by the table's other columns. No number of the study changes.

    A holdout goes by position, so the table's order would otherwise decide who of them is matched,
    and they can differ on a further outcome.
    """
    outcome, follow_up = study.outcome, study.outcome.follow_up
    followed = (follow_up.durations, follow_up.events) if follow_up else ()
    keys = study.x, study.t, outcome.values, *followed, outcome.sampling, outcome.clusters
    ties = cell_numbers(*(key for key in keys if key is not None))
    tied = np.flatnonzero(np.bincount(ties)[ties] > 1)
    rows = table.iloc[study.positions[tied], np.argsort(list(map(str, table.columns)))]
    # As text, since a cell may hold what cannot be hashed, such as a list.
    cells = (each.astype(str) if each.dtype == object else each for _, each in rows.items())
    hashes = pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(cells))), index=False)
    positions = study.positions.copy()
    positions[tied] = positions[tied][np.lexsort((hashes.to_numpy(), ties[tied]))]
    return replace(study, positions=positions)
