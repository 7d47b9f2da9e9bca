"""Public data sets that ship with the package. CREDITS.md gives their origin and terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ahb.errors import require_name
from ahb.roles import Roles
from ahb.tables.labels import with_labels


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    credit: str
    roles: Roles
    labels: Mapping[str, str]
    experimental_effect: float | None = None


_LALONDE_LABELS = {
    "treat": "Job training",
    "treat=1": "Job training",
    "treat=0": "No training",
    "age": "Age",
    "education": "Years of school",
    "black": "Black",
    "hispanic": "Hispanic",
    "married": "Married",
    "nodegree": "No degree",
    "re74": "Earnings in 1974",
    "re75": "Earnings in 1975",
    "re78": "Earnings in 1978",
}
_NHEFS_LABELS = {
    "seqn": "Participant",
    "qsmk": "Quitting smoking",
    "qsmk=1": "Quitting smoking",
    "qsmk=0": "Still smoking",
    "wt82_71": "Weight gain by 1982",
    "death": "Death by 1992",
    "death=1": "Yes",
    "death=0": "No",
    "age": "Age in 1971",
    "smokeintensity": "Cigarettes a day",
    "smokeyrs": "Years of smoking",
    "wt71": "Weight in 1971 (kg)",
    "ht": "Height (cm)",
    "cholesterol": "Cholesterol (mg/dL)",
    "pregnancies": "Pregnancies",
    "sex": "Sex",
    "race": "Race",
    "education": "Education",
    "exercise": "Exercise",
    "active": "Daily activity",
    "marital": "Marital status",
    "alcoholfreq": "Drinking",
}


def _lalonde(title: str, description: str) -> Example:
    covariates = ("age", "education", "black", "hispanic", "married", "nodegree", "re74", "re75")
    credit = "LaLonde (1986); Dehejia and Wahba (1999)"
    roles = Roles("treat", "re78", covariates, outcome_unit="$")
    return Example(title, description, credit, roles, _LALONDE_LABELS, 1794.34)


_NHEFS_CREDIT = "NHANES I Epidemiologic Follow-up Study, as prepared by Hernán and Robins"
_NHEFS_COVARIATES = (
    "sex", "race", "age", "education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71"
)  # fmt: skip
EXAMPLES: dict[str, Example] = {
    "lalonde_psid": _lalonde(
        "Lalonde job training, PSID controls",
        "The 1978 earnings of 185 men in a job training programme, against 2,490 men from the "
        "Panel Study of Income Dynamics.",
    ),
    "lalonde_cps": _lalonde(
        "Lalonde job training, CPS controls",
        "The 1978 earnings of 185 men in a job training programme, against 15,992 men from the "
        "Current Population Survey.",
    ),
    "lalonde_nsw": _lalonde(
        "Lalonde job training, the experiment",
        "The 1978 earnings of 185 men randomly assigned to job training, against the 260 who "
        "were assigned to none.",
    ),
    "nhefs": Example(
        "Quitting smoking and weight",
        "The weight change from 1971 to 1982 of 1,566 smokers, of whom 403 quit.",
        _NHEFS_CREDIT,
        Roles("qsmk", "wt82_71", _NHEFS_COVARIATES, outcome_unit="kg"),
        _NHEFS_LABELS,
    ),
    "nhefs_mortality": Example(
        "Quitting smoking and survival",
        "The time to death from 1983 to 1992 of 1,629 smokers, of whom 428 had quit.",
        _NHEFS_CREDIT,
        Roles(
            "qsmk", "death", _NHEFS_COVARIATES, duration="months", horizon=120, time_unit="months"
        ),
        # The horizon says by when.
        _NHEFS_LABELS | {"death": "Death", "months": "Months followed"},
    ),
}
_LALONDE_CONTROLS = {"lalonde_psid": "psid", "lalonde_cps": "cps", "lalonde_nsw": "nsw"}


def load_example(name: str) -> pd.DataFrame:
    """One of the tables in `EXAMPLES`, as a new DataFrame that carries its labels."""
    require_name(str(name), EXAMPLES, "example")
    return with_labels(_table(name), EXAMPLES[name].labels)


def _table(name: str) -> pd.DataFrame:
    folder = Path(__file__).parent
    if name not in _LALONDE_CONTROLS:
        return pd.read_parquet(folder / f"{name}.parquet")
    men = pd.read_parquet(folder / "lalonde.parquet")
    chosen = (men["treat"] == 1) | (men["sample"] == _LALONDE_CONTROLS[name])
    return men[chosen].drop(columns="sample").reset_index(drop=True)
