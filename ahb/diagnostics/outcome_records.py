"""What is kept of the effect on an outcome. It survives `json.dumps`, and holds no row."""

from typing_extensions import TypedDict

from ahb.diagnostics.results import EffectRecord
from ahb.findings import Severity
from ahb.roles import Level


class OutcomeRoles(TypedDict):
    """The fields of `Roles` that describe an outcome."""

    outcome: str
    event: Level | None
    outcome_unit: str | None
    duration: str | None
    horizon: float | None
    time_unit: str | None
    start_date: str | None
    end_date: str | None
    last_contact: str | None


class RestrictedMeanRecord(TypedDict):
    estimate: float
    se: float
    low: float
    high: float
    treated: float
    control: float


class HazardRatioRecord(TypedDict):
    estimate: float
    log_se: float
    low: float
    high: float


class OutcomeFinding(TypedDict):
    code: str
    level: Severity
    text: str


class OutcomeRecord(TypedDict):
    roles: OutcomeRoles
    levels: list[str]  # without the event and with it; none for a quantity
    effect: EffectRecord
    unmatched: EffectRecord
    treated_mean: float  # the two differ by the effect
    control_mean: float
    unmatched_control_mean: float
    spread: float  # the outcome's standard deviation before matching, pooled over the arms
    units: int  # in the average
    units_missing: int  # matched units that lack the outcome
    units_unmatched: int  # those that have it, while none of their matches does
    matches: int  # the rows that serve as matches
    matches_missing: int  # the headline's matches that lack the outcome
    # The fewest rows that an arm's mean rests on: its effective size, or the rows that differ
    # from its commonest value.
    support: float
    rmst: RestrictedMeanRecord | None
    hazard_ratio: HazardRatioRecord | None  # None too if an arm has no event
    findings: list[OutcomeFinding]


def outcome_key(record: OutcomeRecord) -> tuple[str, float | None]:
    """A run keeps one result for each column and horizon."""
    return record["roles"]["outcome"], record["roles"]["horizon"]
