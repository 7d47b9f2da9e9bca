"""Which column plays which part. `ahb match` has a flag for each role."""

import re
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, replace

from ahb.frozen import FrozenDict
from ahb.options import Options, option, specs_of

Level = str | int | float | bool
AUTO = "auto"
LONGEST_LABEL = 80  # as in Stata
# Control characters, halves of a character, and marks that would reorder the text around a label.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def one_line(label: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", label).split())


def key_of_level(column: str, level: object) -> str:
    return f"{column}={level}"


@dataclass(frozen=True)
class Roles(Options):
    """As the user chose them. Names are the columns' `str`."""

    treatment: str = option("Treatment", "column", default=MISSING)
    """The column of the arms."""
    outcome: str = option("Outcome", "column", default=MISSING)
    """The column of the outcome."""
    covariates: tuple[str, ...] = option("Covariates", "columns", default=MISSING)
    """What to match on, all from before treatment."""
    treated: Level | None = option("Treated level", "level")
    """Needed unless the levels are 0/1, true/false or yes/no."""
    control: Level | None = option("Control level", "level")
    """Needed where the treatment has more than two levels."""
    event: Level | None = option("Event", "level")
    """The level of a two-valued outcome that counts as 1."""
    id_column: str | None = option("ID column", "column")
    """A column whose values name the units."""
    outcome_unit: str | None = option("Outcome's unit", "text")
    """Such as $ or kg."""
    cluster: str | None = option("Cluster", "column", default=AUTO, empty="independent rows")
    """A column whose rows belong together, such as a school's pupils or a person's visits. auto
    looks for one."""
    labels: Mapping[str, str] = option("Labels", "labels", default={})
    """What to call a column in sentences, figures and tables. COLUMN=LEVEL names an arm, or a
    level of a two-valued outcome."""

    def __post_init__(self) -> None:
        super().__post_init__()
        tidy = FrozenDict({key: one_line(label) for key, label in self.labels.items()})
        object.__setattr__(self, "labels", tidy)

    def label(self, column: str) -> str:
        return self.labels.get(column) or column

    def level_labels(self, column: str, levels: tuple[str, ...]) -> tuple[str, ...]:
        """A level without a label stands for itself."""
        return tuple(self.level_label(column, level) or level for level in levels)

    def level_label(self, column: str, level: object) -> str | None:
        return self.labels.get(key_of_level(column, level)) or None

    def with_outcome(self, outcome: str) -> "Roles":
        """Without what was said of this outcome's unit and levels."""
        of_levels = key_of_level(self.outcome, "")
        labels = {key: text for key, text in self.labels.items() if not key.startswith(of_levels)}
        return replace(self, outcome=outcome, event=None, outcome_unit=None, labels=labels)

    def without_other_labels(self) -> "Roles":
        """Less the labels of the columns outside the analysis, for those who may not see them."""
        used = {*self.columns, self.cluster_column}
        of_levels = key_of_level(self.treatment, ""), key_of_level(self.outcome, "")
        kept = {k: text for k, text in self.labels.items() if k in used or k.startswith(of_levels)}
        return replace(self, labels=kept)

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that has a role but the cluster's, which may name people and be unchosen."""
        single = self.treatment, self.outcome, self.id_column
        return (*(name for name in single if name is not None), *self.covariates)

    @property
    def cluster_column(self) -> str | None:
        return None if self.cluster == AUTO else self.cluster


ROLE_SPECS = specs_of(Roles)
