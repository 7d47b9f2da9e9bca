"""Data sets with known unit effects: a table with columns `t`, `y` and `true_effect`."""

from pathlib import Path

import numpy as np
import pandas as pd

FILES = range(1, 6)
SIMULATED = ("linear", "box", "irrelevant", "friedman", "weak")


def ihdp(folder: Path, number: int) -> pd.DataFrame:
    """Hill (2011), as in AMLab-Amsterdam/CEVAE: `ihdp/ihdp_npci_N.csv`."""
    names = ["t", "y", "counterfactual", "mu0", "mu1", *(f"x{k}" for k in range(1, 26))]
    table = pd.read_csv(folder / "ihdp" / f"ihdp_npci_{number}.csv", names=names)
    return table.assign(true_effect=table["mu1"] - table["mu0"])


def acic(folder: Path, number: int) -> pd.DataFrame:
    """Dorie and others (2019), as in BiomedSciAI/causallib: `acic2016/x.csv` and `zymu_N.csv`."""
    outcomes = pd.read_csv(folder / "acic2016" / f"zymu_{number}.csv")
    return pd.read_csv(folder / "acic2016" / "x.csv").assign(
        t=outcomes["z"],
        y=np.where(outcomes["z"] == 1, outcomes["y1"], outcomes["y0"]),
        true_effect=outcomes["mu1"] - outcomes["mu0"],
    )


def covariates_of(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name.startswith("x")]
