"""Which column plays which part. `ahb match` has a flag for each role."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass

from ahb.options import Options, option, specs_of

Level = str | int | float | bool
AUTO = "auto"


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
    """A column that labels the units."""
    outcome_unit: str | None = option("Outcome's unit", "text")
    """Such as $ or kg."""
    cluster: str | None = option("Cluster", "column", default=AUTO, empty="independent rows")
    """A column whose rows belong together, such as a school's pupils or a person's visits. auto
    looks for one."""
    labels: Mapping[str, str] = option("Labels", "labels", default={})
    """What to call a column in sentences, figures and tables. COLUMN=LEVEL names an arm, or a
    level of a two-valued outcome."""

    def label(self, column: str) -> str:
        return self.labels.get(column) or column

    def level_label(self, column: str, level: object) -> str | None:
        return self.labels.get(f"{column}={level}") or None

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that has a role but the cluster's, which may name people and be unchosen."""
        single = self.treatment, self.outcome, self.id_column
        return (*(name for name in single if name is not None), *self.covariates)

    @property
    def cluster_column(self) -> str | None:
        return None if self.cluster == AUTO else self.cluster


ROLE_SPECS = specs_of(Roles)
