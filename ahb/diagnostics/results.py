"""The checks' results. They are plain dictionaries, which survive `json.dumps`."""

from typing import Literal, NotRequired, cast

from typing_extensions import TypedDict

from ahb.effects.estimate import Effect
from ahb.findings import Severity


class Estimated(TypedDict):
    estimate: float
    se: float
    low: float
    high: float


class EffectRecord(Estimated):
    """The fields of an `Effect`."""

    estimand: str
    treated_risk: float | None
    control_risk: float | None
    risk_ratio: float | None
    ratio_low: NotRequired[float | None]  # formats 1 and 2 lack these two
    ratio_high: NotRequired[float | None]  # None where the interval has no upper end


class Placebo(EffectRecord):
    outcome: str
    unmatched: EffectRecord
    standardised: float  # the estimate, in standard deviations of the outcome
    passed: bool
    units: int
    dropped: list[str]
    text: str
    notes: list[str]


class Rerun(Estimated):
    kind: Literal["reported", "seed", "gamma"]
    label: str
    seed: int
    gamma: float | None
    units: int
    worst_smd: float


class Stability(TypedDict):
    runs: list[Rerun]
    seed_sd: float | None
    largest_shift: float
    stable: bool
    text: str
    notes: list[str]


class BiasBound(TypedDict):
    outcome_share: float
    treatment_share: float
    bias: float
    low: float
    high: float
    erases_estimate: bool
    erases_interval: bool


class Benchmark(BiasBound):
    covariate: str


class EValues(TypedDict):
    risk_ratio: float
    low: float
    high: float
    estimate: float
    interval: float


class Sensitivity(TypedDict):
    estimate: float
    low: float
    high: float
    scale: float
    robustness_value: float
    robustness_value_interval: float
    benchmarks: list[Benchmark]
    e_value: EValues | None
    notes: list[str]
    text: str


class Subgroup(TypedDict):
    """Where `reason` says why there are only counts, the other numbers are None."""

    units: int
    share: float  # of all matched units, by sampling weight
    n_treated: int
    n_control: int
    estimate: float | None
    se: float | None
    low: float | None
    high: float | None
    treated_risk: float | None
    control_risk: float | None
    risk_ratio: float | None
    ratio_low: float | None
    ratio_high: float | None  # None too where the interval has no upper end
    effective_size: float | None
    worst_smd: float | None
    reason: str | None
    note: str | None


class ForestColumn(TypedDict):
    """How a forest plot splits one column. Its effects are worked out when they are shown."""

    column: str
    bands: int  # for a number or a date without `cuts`
    cuts: list[float]  # in the values of `Study.x`


class MethodResult(Estimated):
    method: str
    label: str
    estimand: str
    units: int
    units_kept: int
    n_treated: int
    n_control: int
    effective_size: float
    worst_smd: float
    worst_term: str | None
    skipped: None
    note: NotRequired[str | None]  # on sampling weights and censoring; formats 1 to 3 lack it


class SkippedMethod(TypedDict):
    """It also has the other keys of a `MethodResult`, as None."""

    method: str
    label: str
    units: int
    skipped: str  # why it did not run


Comparison = list[MethodResult | SkippedMethod]


class FindingRecord(TypedDict):
    level: Severity
    topic: str
    code: str
    text: str


class Verdict(TypedDict):
    level: Severity
    headline: str
    findings: list[FindingRecord]


def estimated(effect: Effect) -> Estimated:
    return Estimated(estimate=effect.estimate, se=effect.se, low=effect.low, high=effect.high)


def effect_record(effect: Effect) -> EffectRecord:
    return cast(EffectRecord, effect.plain)
