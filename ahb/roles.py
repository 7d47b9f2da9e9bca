"""Which column plays which part. `ahb match` has a flag for each role."""

import re
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, replace
from typing import Any

from ahb.frozen import FrozenDict
from ahb.options import Options, option, specs_of
from ahb.pool import Arm, Pool, as_arm, either
from ahb.pool import Level as Level

AUTO = "auto"
FOLLOW_UP_ROLES = ("duration", "horizon", "time_unit", "start_date", "end_date", "last_contact")
OUTCOME_ROLES = ("event", "outcome_unit", *FOLLOW_UP_ROLES)
LONGEST_LABEL = 80  # as in Stata
# Control characters, halves of a character, and marks that would reorder the text around a label.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def one_line(label: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", label).split())


def key_of_level(column: str, level: object) -> str:
    return f"{column}={level.key if isinstance(level, Pool) else level}"


@dataclass(frozen=True)
class Roles(Options):
    """As the user chose them. Names are the columns' `str`."""

    treatment: str = option("Treatment", "column", default=MISSING)
    """The column of the arms."""
    outcome: str = option("Outcome", "column", default=MISSING)
    """The column of the outcome."""
    covariates: tuple[str, ...] = option("Covariates", "columns", default=MISSING)
    """What to match on, all from before treatment."""
    treated: Arm | None = option("Treated level", "levels")
    """A level, or several to pool. Needed unless the levels are 0/1, true/false or yes/no."""
    control: Arm | None = option("Control level", "levels")
    """A level, or several to pool. Needed where the treatment has more than two levels."""
    event: Level | None = option("Event", "level")
    """The level of a two-valued outcome that counts as 1."""
    id_column: str | None = option("ID column", "column")
    """A column whose values name the units."""
    outcome_unit: str | None = option("Outcome's unit", "text")
    """Such as $ or kg."""
    cluster: str | None = option("Cluster", "column", default=AUTO, empty="independent rows")
    """A column whose rows belong together, such as a school's pupils or a person's visits. auto
    looks for one."""
    sample_weight: str | None = option("Sampling weight", "column")
    """A column that says how many people each row stands for. A row with 0 is left out."""
    duration: str | None = option("Time to the event", "column")
    """A column of the time until the event, or until last seen without it. The outcome then marks
    the event."""
    horizon: float | None = option("Horizon", "number", gt=0)
    """The time by which the risk of the event is compared."""
    time_unit: str | None = option("Unit of time", "text")
    """Such as days or months. Between dates it is days."""
    start_date: str | None = option("Start date", "column")
    """In place of a duration: the column of the date on which follow-up starts."""
    end_date: str | None = option("End date", "column")
    """The column of the event's date. Without a last contact, also of the others' last date."""
    last_contact: str | None = option("Last contact", "column")
    """The column of the date on which a unit was last seen without the event."""
    labels: Mapping[str, str] = option("Labels", "labels", default={})
    """What to call a column in sentences, figures and tables. COLUMN=LEVEL names an arm, or a
    level of a two-valued outcome. COLUMN=treated and COLUMN=control name a pooled arm."""

    def __post_init__(self) -> None:
        super().__post_init__()
        tidy = FrozenDict({key: one_line(label) for key, label in self.labels.items()})
        object.__setattr__(self, "labels", tidy)
        for name in ("treated", "control"):
            object.__setattr__(self, name, as_arm(name, getattr(self, name)))

    def label(self, column: str) -> str:
        return self.labels.get(column) or column

    def level_labels(self, column: str, levels: tuple[str, ...]) -> tuple[str, ...]:
        """A level without a label stands for itself."""
        return tuple(self.level_label(column, level) or level for level in levels)

    def level_label(self, column: str, level: object) -> str | None:
        """A pooled arm without a label of its own goes by those of its levels."""
        label = self.labels.get(key_of_level(column, level)) or None
        if label is None and isinstance(level, Pool):
            parts = {each: self.level_label(column, each) for each in level}
            if any(parts.values()):
                return either(part or each for each, part in parts.items())
        return label

    def arm(self, treated: bool) -> Arm | None:
        return self.treated if treated else self.control

    def arm_words(self, treated: bool) -> str:
        """An arm's label, or else its levels."""
        return self.level_label(self.treatment, self.arm(treated)) or str(self.arm(treated))

    @property
    def pools_levels(self) -> bool:
        return isinstance(self.treated, Pool) or isinstance(self.control, Pool)

    def with_outcome(self, outcome: str) -> "Roles":
        """Without what was said of this outcome's unit, levels and follow-up."""
        of_levels = key_of_level(self.outcome, "")
        labels = {key: text for key, text in self.labels.items() if not key.startswith(of_levels)}
        cleared: dict[str, Any] = dict.fromkeys(OUTCOME_ROLES)
        return replace(self, outcome=outcome, labels=labels, **cleared)

    def without_other_labels(self) -> "Roles":
        """Less the labels of the columns outside the analysis, for those who may not see them."""
        used = {*self.columns, self.cluster_column}
        of_levels = key_of_level(self.treatment, ""), key_of_level(self.outcome, "")
        kept = {k: text for k, text in self.labels.items() if k in used or k.startswith(of_levels)}
        return replace(self, labels=kept)

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that has a role but the cluster's, which may name people and be unchosen."""
        single = self.treatment, self.outcome, self.id_column, self.sample_weight
        named = (name for name in (*single, *self.time_columns) if name is not None)
        return tuple(dict.fromkeys((*named, *self.covariates)))

    @property
    def time_columns(self) -> tuple[str, ...]:
        """Those that give the follow-up. There are none unless the outcome is a time to event."""
        names = self.duration, self.start_date, self.end_date, self.last_contact
        return tuple(name for name in names if name is not None)

    @property
    def cluster_column(self) -> str | None:
        return None if self.cluster == AUTO else self.cluster


ROLE_SPECS = specs_of(Roles)
