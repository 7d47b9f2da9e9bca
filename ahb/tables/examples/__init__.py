"""Public data sets that ship with the package. CREDITS.md gives their origin and terms."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ahb.errors import require_name
from ahb.roles import Roles


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    credit: str
    roles: Roles
    experimental_effect: float | None = None


def _lalonde(title: str, description: str) -> Example:
    covariates = ("age", "education", "black", "hispanic", "married", "nodegree", "re74", "re75")
    credit = "LaLonde (1986); Dehejia and Wahba (1999)"
    roles = Roles("treat", "re78", covariates, outcome_unit="$")
    return Example(title, description, credit, roles, 1794.34)


_NHEFS_COVARIATES = (
    "sex", "race", "age", "education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71"
)  # fmt: skip
EXAMPLES: dict[str, Example] = {
    "lalonde_psid": _lalonde(
        "Job training, PSID controls",
        "The 1978 earnings of 185 men in a job training programme, against 2,490 men from the "
        "Panel Study of Income Dynamics.",
    ),
    "lalonde_cps": _lalonde(
        "Job training, CPS controls",
        "The 1978 earnings of 185 men in a job training programme, against 15,992 men from the "
        "Current Population Survey.",
    ),
    "lalonde_nsw": _lalonde(
        "Job training, the experiment",
        "The 1978 earnings of 185 men randomly assigned to job training, against the 260 who "
        "were assigned to none.",
    ),
    "nhefs": Example(
        "Quitting smoking and weight",
        "The weight change from 1971 to 1982 of 1,566 smokers, of whom 403 quit.",
        "NHANES I Epidemiologic Follow-up Study, as prepared by Hernán and Robins",
        Roles("qsmk", "wt82_71", _NHEFS_COVARIATES, outcome_unit="kg"),
    ),
}
_LALONDE_CONTROLS = {"lalonde_psid": "psid", "lalonde_cps": "cps", "lalonde_nsw": "nsw"}


def load_example(name: str) -> pd.DataFrame:
    """One of the tables in `EXAMPLES`, as a new DataFrame."""
    require_name(str(name), EXAMPLES, "example")
    folder = Path(__file__).parent
    if name not in _LALONDE_CONTROLS:
        return pd.read_parquet(folder / f"{name}.parquet")
    men = pd.read_parquet(folder / "lalonde.parquet")
    chosen = (men["treat"] == 1) | (men["sample"] == _LALONDE_CONTROLS[name])
    return men[chosen].drop(columns="sample").reset_index(drop=True)
