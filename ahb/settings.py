"""Every setting, with its default, range and help. The command line and the form derive from it."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal

from ahb.errors import InputError


@dataclass(frozen=True)
class Spec:
    """How one setting is shown and checked.

    `columns` is a list of covariates, and `widths` maps covariates to numbers. A setting with
    `solvers` is refused under any other solver. One that is not `in_form` is about the machine.
    """

    label: str
    help: str
    kind: Literal["choice", "integer", "number", "flag", "text", "columns", "widths"]
    choices: tuple[str, ...] = ()
    minimum: float = -math.inf
    maximum: float = math.inf
    above_minimum: bool = False
    solvers: tuple[str, ...] = ()
    in_form: bool = True


def _setting(default: Any, *spec: Any, **options: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(*spec, **options)})


DEFAULT_MAX_NODES = 50_000
DEFAULT_MILP_SOLVER = "highs"
DEFAULT_TIME_LIMIT = 10.0


@dataclass(frozen=True)
class Settings:
    """How to match. Building one checks it."""

    estimand: str = _setting(
        "ATT",
        "Estimand",
        "Whose average effect: the treated (ATT), the controls (ATC) or everyone (ATE).",
        "choice",
        choices=("ATT", "ATC", "ATE"),
    )
    solver: str = _setting(
        "auto",
        "Solver",
        "auto proves boxes optimal where that is cheap; fast is a local search; exact is branch "
        "and bound; milp is the published integer program, and slow.",
        "choice",
        choices=("auto", "fast", "exact", "milp"),
    )
    gamma: float | None = _setting(
        None,
        "Gamma",
        "The largest difference in predictions that a box welcomes, in outcome units. "
        "Leave it empty to choose one for each unit.",
        "number",
        minimum=0,
        above_minimum=True,
    )
    relative_gamma: float | None = _setting(
        None,
        "Relative gamma",
        "One gamma for all units, as a multiple of the predictions' standard deviation.",
        "number",
        minimum=0,
        above_minimum=True,
    )
    min_matches: int = _setting(
        3,
        "Fewest matches",
        "A box stretches until it holds this many units of the other arm.",
        "integer",
        minimum=1,
    )
    propensity_weight: float = _setting(
        1.0,
        "Propensity weight",
        "How much a different chance of treatment counts against a match. 0 ignores it.",
        "number",
        minimum=0,
        maximum=100,
    )
    adjust: bool = _setting(
        True,
        "Correct what still differs",
        "Correct unit effects for differences left inside a box, and balance the average.",
        "flag",
    )
    outcome_model: str = _setting(
        "stack",
        "Outcome model",
        "What predicts the outcomes: a stack of quick learners, or BART (needs the bart extra).",
        "choice",
        choices=("stack", "bart"),
    )
    holdout: float = _setting(
        0.0,
        "Holdout share",
        "The share of rows that only train the models. At 0, all rows are matched.",
        "number",
        minimum=0,
        maximum=0.9,
    )
    exact_on: tuple[str, ...] = _setting(
        (),
        "Match exactly on",
        "Covariates that never vary inside a box. Units left without matches are counted out.",
        "columns",
    )
    max_width: Mapping[str, float] | None = _setting(
        None,
        "Largest box width",
        "The widest that a box may be on a covariate, in its own units (days for a date).",
        "widths",
        minimum=0,
    )
    trim: bool = _setting(
        False,
        "Trim to the overlap",
        "Leave out units whose chance of treatment lies outside the other arm's range.",
        "flag",
    )
    max_nodes: int | None = _setting(
        None,
        "Search nodes per unit",
        f"Where the search stops and reports its gap. Empty means up to {DEFAULT_MAX_NODES:,}.",
        "integer",
        minimum=1,
        maximum=10**12,
        solvers=("auto", "exact"),
    )
    time_limit: float | None = _setting(
        None,
        "Seconds per unit",
        f"Where the integer program stops and reports its gap. Empty means {DEFAULT_TIME_LIMIT:g}.",
        "number",
        minimum=0,
        above_minimum=True,
        solvers=("milp",),
    )
    milp_solver: str | None = _setting(
        None,
        "Pyomo solver",
        f"An installed solver for the integer program, such as glpk. Empty means "
        f"{DEFAULT_MILP_SOLVER}.",
        "text",
        solvers=("milp",),
    )
    seed: int = _setting(
        0,
        "Seed",
        "Fixes the folds and the models' randomness.",
        "integer",
        minimum=0,
        maximum=2**32 - 1,
    )
    n_jobs: int = _setting(
        -1,
        "Workers",
        "How many cores to use; -1 means all. The result does not depend on it.",
        "integer",
        minimum=-1,
        in_form=False,
    )
    scheduler: str | None = _setting(
        None,
        "Dask scheduler",
        "The address of a Dask cluster to solve the boxes on (needs the dask extra).",
        "text",
        in_form=False,
    )

    def __post_init__(self) -> None:
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            if value is None and setting.default is None:
                continue
            spec = SPECS[name]
            object.__setattr__(self, name, _checked(name, value, spec))
            if spec.solvers and self.solver not in spec.solvers:
                raise InputError(
                    f"{name} applies only to the solver {' or '.join(spec.solvers)}, "
                    f"not to {self.solver}. Change the solver, or leave {name} out."
                )
        if self.gamma is not None and self.relative_gamma is not None:
            raise InputError("gamma and relative_gamma both fix gamma. Give only one of them.")
        if self.n_jobs == 0:
            raise InputError("n_jobs cannot be 0. Give a number of cores, or -1 for all.")


SPECS: dict[str, Spec] = {setting.name: setting.metadata["spec"] for setting in fields(Settings)}

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "published": {
        "holdout": 0.5,
        "propensity_weight": 0.0,
        "relative_gamma": 2 / 3,
        "adjust": False,
    },
}
PRESET_LABELS = {"default": "Recommended", "published": "As published"}


def make_settings(preset: str = "default", **choices: Any) -> Settings:
    """A preset's settings, with the user's own choices laid over them."""
    if preset not in PRESETS:
        raise InputError(f'There is no preset "{preset}". Choose {" or ".join(PRESETS)}.')
    for name in choices:
        if name not in SPECS:
            close = difflib.get_close_matches(name, SPECS, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise InputError(f'There is no setting "{name}".{hint}')
    base = dict(PRESETS[preset])
    if choices.get("gamma") is not None:
        base.pop("relative_gamma", None)
    return Settings(**(base | choices))


def _checked(name: str, value: Any, spec: Spec) -> Any:
    """The value as a plain Python object, or a refusal."""
    if spec.kind in ("integer", "number"):
        return _checked_number(name, value, spec)
    if spec.kind == "choice":
        by_lower_case = {choice.lower(): choice for choice in spec.choices}
        if isinstance(value, str) and value.lower() in by_lower_case:
            return by_lower_case[value.lower()]
        expected = f"one of {', '.join(spec.choices)}"
    elif spec.kind == "flag":
        if value in (True, False):
            return bool(value)
        expected = "True or False"
    elif spec.kind == "text":
        if isinstance(value, str) and value.strip():
            return value.strip()
        expected = "a name"
    elif spec.kind == "columns":
        if isinstance(value, Iterable):
            return (value,) if isinstance(value, str) else tuple(map(str, value))
        expected = "a list of covariates"
    else:
        if isinstance(value, Mapping):
            return {
                str(column): _checked_number(f'{name} of "{column}"', width, spec)
                for column, width in value.items()
            } or None
        expected = 'a mapping from covariate to width, such as {"age": 5}'
    raise InputError(f"{name} must be {expected}, not {value!r}.")


def _checked_number(name: str, value: Any, spec: Spec) -> float:
    whole = spec.kind == "integer"
    if isinstance(value, Real) and not isinstance(value, bool):
        number = int(value) if isinstance(value, Integral) else float(value)
        in_range = spec.minimum <= number <= spec.maximum and math.isfinite(number)
        on_open_end = spec.above_minimum and number == spec.minimum
        if in_range and not on_open_end and (not whole or number == int(number)):
            return int(number) if whole else float(number)
    if spec.above_minimum:
        allowed = f"above {spec.minimum:,}"
    elif spec.maximum == math.inf:
        allowed = f"of {spec.minimum:,} or more"
    else:
        allowed = f"from {spec.minimum:,} to {spec.maximum:,}"
    raise InputError(f"{name} must be a {'whole ' * whole}number {allowed}, not {value!r}.")
