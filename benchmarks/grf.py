"""The peer in R: grf's causal forest. It needs `Rscript` on the path, with grf installed."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.datasets import covariates_of


class Forest(NamedTuple):
    p_value: float  # of the calibration test's differential prediction
    effects: pd.Series  # of the rows marked `new`, which it was not trained on


def grf_forests(tables: Sequence[pd.DataFrame]) -> list[Forest]:
    """Many at once, since R is slow to start."""
    tables = [table.assign(new=table.get("new", False)) for table in tables]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"study-{k}.csv") for k in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            columns = table[["new", "t", "y", *covariates_of(table)]]
            pd.get_dummies(columns).astype(float).to_csv(path, index=False)
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        answers = [np.loadtxt(f"{path}.out", ndmin=1) for path in paths]
    return [
        Forest(answer[0], pd.Series(answer[1:], table.index[table["new"]]))
        for answer, table in zip(answers, tables, strict=True)
    ]
