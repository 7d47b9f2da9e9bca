"""Public data, as a table with `t`, `y`, covariates `x...` and, if it is known, `true_effect`."""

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


def pension(folder: Path) -> pd.DataFrame:
    """Chernozhukov and others (2018), as in VC2015/DMLonGitHub: `pension/sipp1991.dta`."""
    table = pd.read_stata(folder / "pension" / "sipp1991.dta")
    names = ["age", "inc", "educ", "fsize", "marr", "twoearn", "db", "pira", "hown"]
    return table[names].add_prefix("x_").assign(t=table["e401"], y=table["net_tfa"])


def rhc(folder: Path) -> pd.DataFrame:
    """Connors and others (1996), from Vanderbilt's Department of Biostatistics: `rhc/rhc.csv`."""
    table = pd.read_csv(folder / "rhc" / "rhc.csv")
    others = "X|ptid|swang1|dth30|t3d30|death|.*dte|adld3p|urin1|Unnamed.*"
    covariates = table.loc[:, ~table.columns.str.fullmatch(others)].add_prefix("x_")
    return covariates.assign(t=table["swang1"] == "RHC", y=table["dth30"] == "Yes")


def covariates_of(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name.startswith("x")]
