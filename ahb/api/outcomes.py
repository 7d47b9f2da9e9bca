"""The methods of `Result` for further outcomes. See docs/outcomes.md."""

import warnings
from dataclasses import asdict

import pandas as pd

from ahb.diagnostics.outcomes import further_outcome
from ahb.effects.estimate import Effect
from ahb.errors import MatchWarning
from ahb.fit.fit import Fit
from ahb.progress import Progress, progress_bar
from ahb.roles import Level
from ahb.storage.annotations import Annotations
from ahb.study.further import further_roles, is_own_outcome
from ahb.wording.outcomes import OutcomeLine, outcome_line, outcome_lines


class Outcomes:
    fit: Fit
    annotations: Annotations

    def effect_on(
        self,
        column: str | None = None,
        *,
        event: Level | None = None,
        outcome_unit: str | None = None,
        duration: str | None = None,
        horizon: float | None = None,
        time_unit: str | None = None,
        start_date: str | None = None,
        end_date: str | None = None,
        last_contact: str | None = None,
        progress: Progress | bool = True,
    ) -> Effect:
        """The effect on another column, with the same matches. The result remembers it.

        The options are those of `ahb.match`. For a time to an event, `horizon` alone gives the
        effect on the match's own outcome by another time.

        A unit that lacks the outcome leaves the average, and a match that lacks it gives its weight
        to the unit's other matches. The interval is not adjusted for the number of outcomes.
        """
        fit, own = self.fit, self.fit.study.roles
        roles = further_roles(
            own,
            own.outcome if column is None else column,
            event=event,
            outcome_unit=outcome_unit,
            duration=duration,
            horizon=horizon,
            time_unit=time_unit,
            start_date=start_date,
            end_date=end_date,
            last_contact=last_contact,
        )
        if is_own_outcome(fit.study, fit.table, roles):
            return fit.effect
        with progress_bar(progress) as listener:
            record = further_outcome(fit, roles, listener)
        self.annotations = self.annotations.with_outcome(record)
        line = outcome_line(fit, record)
        for finding in line.findings:
            warnings.warn(finding.text, MatchWarning, stacklevel=2)
        return line.effect

    @property
    def outcomes(self) -> pd.DataFrame:
        """A line for the headline and for every `effect_on`, indexed by column."""
        lines = outcome_lines(self.fit, self.annotations.outcomes)
        table = pd.DataFrame(map(_numbers, lines), pd.Index([line.column for line in lines]))
        return table.rename_axis("outcome").dropna(axis="columns", how="all")

    def remove_outcome(self, column: str, horizon: float | None = None) -> None:
        """Forget a further outcome: at one `horizon`, or at all that it has."""
        self.annotations = self.annotations.without_outcome(str(column), horizon)


def _numbers(line: OutcomeLine) -> dict[str, object]:
    counts = "units", "units_missing", "units_unmatched", "matches", "matches_missing"
    numbers = {name: v for name, v in asdict(line.effect).items() if not name.endswith("_risk")}
    numbers |= {name: getattr(line, name) for name in ("treated_mean", "control_mean", *counts)}
    for name, found in (("rmst", line.rmst), ("hazard_ratio", line.hazard_ratio)):
        if found:
            numbers |= {name: found.estimate, f"{name}_low": found.low, f"{name}_high": found.high}
    return {"horizon": line.horizon, **numbers}
