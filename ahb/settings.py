"""Every setting, with its default, range and help. The command line and the form derive from it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from ahb.errors import InputError, require_name
from ahb.options import Options, named, option, specs_of
from ahb.shown import Shown

DEFAULT_MAX_NODES = 50_000
DEFAULT_MILP_SOLVER = "highs"
DEFAULT_TIME_LIMIT = 10.0


@dataclass(frozen=True, repr=False)
class Settings(Shown, Options):
    """How to match. Building one checks it."""

    estimand: str = option("Estimand", "choice", named("ATT", "ATC", "ATE"), default="ATT")
    """Whose average effect: the treated (ATT), the controls (ATC) or everyone (ATE)."""
    solver: str = option("Solver", "choice", named("auto", "fast", "exact", "milp"), default="auto")
    """auto proves boxes optimal where that is cheap; fast is a local search; exact is branch and
    bound; milp is the published integer program, and slow."""
    gamma: float | None = option("Gamma", "number", gt=0)
    """The largest difference in predictions that a box welcomes, in outcome units. Leave it empty
    to choose one for each unit."""
    relative_gamma: float | None = option("Relative gamma", "number", gt=0)
    """One gamma for all units, as a multiple of the predictions' standard deviation."""
    min_matches: int = option("Fewest matches", "integer", default=3, ge=1)
    """A box stretches until it holds this many units of the other arm."""
    n_matches: int = option("Matches per unit", "integer", default=10, ge=1, le=1000)
    """A unit is compared with this many of the closest units of the other arm in its box."""
    max_conditions: int | None = option(
        "Conditions per rule", "integer", default=5, ge=1, empty="no limit"
    )
    """A box restricts at most this many covariates, beside those with an exact match or a largest
    width."""
    propensity_weight: float = option("Propensity weight", "number", default=1.0, ge=0, le=100)
    """How much a different chance of treatment counts against a match. 0 ignores it."""
    adjust: bool = option("Correct what still differs", "flag", default=True)
    """Correct unit effects for differences left inside a box, and balance the average."""
    outcome_model: str = option("Outcome model", "choice", named("stack", "bart"), default="stack")
    """What predicts the outcomes: a stack of quick learners, or BART (needs the bart extra)."""
    holdout: float = option("Holdout share", "number", default=0.0, ge=0, le=0.9)
    """The share of rows that only train the models. At 0, all rows are matched."""
    exact_on: tuple[str, ...] = option("Match exactly on", "columns", default=())
    """Covariates that never vary inside a box. Units left without matches are counted out."""
    max_width: Mapping[str, float] | None = option("Largest box width", "widths", ge=0)
    """The widest that a box may be on a covariate, in its own units (days for a date)."""
    trim: bool = option("Trim to the overlap", "flag", default=False)
    """Leave out units whose chance of treatment lies outside the other arm's range."""
    incomplete: str = option("Incomplete rows", "choice", named("auto", "keep"), default="auto")
    """auto leaves out rows that lack a confounder, where they would bias the estimate. keep suits a
    value that was also unknown to whoever chose the treatment."""
    quantities: tuple[str, ...] = option("Quantities", "columns", default=())
    """Covariates that stay numbers, even if their values act like the codes of a category."""
    max_nodes: int | None = option(
        "Search nodes per unit",
        "integer",
        ge=1,
        le=10**12,
        only_for=("auto", "exact"),
        empty=f"up to {DEFAULT_MAX_NODES:,}",
    )
    """Where the search stops and reports its gap."""
    time_limit: float | None = option(
        "Seconds per unit", "number", gt=0, only_for=("milp",), empty=f"{DEFAULT_TIME_LIMIT:g}"
    )
    """Where the integer program stops and reports its gap."""
    milp_solver: str | None = option(
        "Pyomo solver", "text", only_for=("milp",), empty=DEFAULT_MILP_SOLVER
    )
    """An installed solver for the integer program, such as glpk."""
    seed: int = option("Seed", "integer", default=0, ge=0, le=2**32 - 1)
    """Fixes the folds and the models' randomness."""
    n_jobs: int = option("Workers", "integer", default=-1, ge=-1, in_form=False)
    """How many cores to use; -1 means all. The result does not depend on it."""
    scheduler: str | None = option("Dask scheduler", "text", in_form=False)
    """The address of a Dask cluster to solve the boxes on (needs the dask extra)."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, spec in SPECS.items():
            if getattr(self, name) is not None and not spec.applies_to(self.solver):
                raise InputError(
                    f"`{name}` applies only to the solver {' or '.join(spec.only_for)}, "
                    f"not to {self.solver}. Change the solver, or leave `{name}` out."
                )
        if self.gamma is not None and self.relative_gamma is not None:
            raise InputError("`gamma` and `relative_gamma` both fix gamma. Give only one of them.")
        if self.n_jobs == 0:
            raise InputError("`n_jobs` cannot be 0. Give a number of cores, or -1 for all.")

    def with_solver(self, solver: str) -> Self:
        """Under another solver, without the limits that only the present one has."""
        dropped: Any = {name: None for name, spec in SPECS.items() if not spec.applies_to(solver)}
        return replace(self, solver=solver, **dropped)


SPECS = specs_of(Settings)
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "published": {
        "holdout": 0.5,
        "max_conditions": None,
        "propensity_weight": 0.0,
        "relative_gamma": 2 / 3,
        "adjust": False,
    },
}
PRESET_LABELS = {"default": "Recommended", "published": "As published"}


def make_settings(preset: str = "default", **choices: Any) -> Settings:
    """A preset's settings, with the user's own choices laid over them."""
    require_name(preset, PRESETS, "preset")
    for name in choices:
        require_name(name, SPECS, "setting")
    base = dict(PRESETS[preset])
    if choices.get("gamma") is not None:
        base.pop("relative_gamma", None)
    return Settings(**(base | choices))
