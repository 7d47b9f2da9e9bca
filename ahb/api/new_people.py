"""The methods of `Result` for people who were not in the study. See docs/targeting.md."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ahb.errors import InputError, MatchWarning, require_name
from ahb.exports.people import save_people
from ahb.fit.fit import Fit
from ahb.heterogeneity.analysis import find_heterogeneity
from ahb.heterogeneity.records import Better, HeterogeneityRecord
from ahb.prediction.cutoff import Cutoff
from ahb.prediction.files import read_people
from ahb.prediction.predict import Scored, score
from ahb.prediction.ranking import person_costs
from ahb.progress import Progress, progress_bar
from ahb.report.people_cards import list_card, person_card
from ahb.shown import Card, Shown
from ahb.storage.annotations import Annotations
from ahb.tables.names import require_frame
from ahb.tables.reading import make_read_options
from ahb.wording.checks import failed_text, worded_verdict
from ahb.wording.new_people import OTHER_MODELS, prediction_table, scored_lines, with_case_ids
from ahb.wording.new_person import NewPerson
from ahb.wording.ranking import ASK_BETTER, PeopleList

UnknownLevels = Literal["refuse", "flag"]


@dataclass(frozen=True, repr=False, eq=False)
class Ranking(Shown):
    """New people, best first. It prints with any `caution`, and says where the cut-off falls."""

    _listed: PeopleList

    @property
    def table(self) -> pd.DataFrame:
        """`rank`, `status`, `benefit`, any costs, and the columns of `predict`."""
        table = with_case_ids(self._listed.fit, self._listed.table)
        return table.set_axis(self._listed.people.index[table.index])

    @property
    def caution(self) -> str:
        """Empty unless the run gives no ground to trust the order."""
        return self._listed.caution

    @property
    def card(self) -> Card:
        return list_card(self._listed)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the list beside your own columns, as `.csv` or `.xlsx`."""
        save_people(self._listed, path)


@dataclass(frozen=True, repr=False)
class NewCase(Shown):
    card: Card


class NewPeople:
    fit: Fit
    annotations: Annotations

    def read_people(
        self, path: str | os.PathLike[str], *, id_column: str | None = None, **options: Any
    ) -> pd.DataFrame:
        """Read a file of new people as the run's own file was read, however short it is.

        The options are those of `ahb.read_table`. An ID column, by default the run's, is kept as
        typed and becomes the index.
        """
        reading = read_people(self.fit, path, make_read_options(**options), id_column=id_column)
        for caution in reading.cautions:
            warnings.warn(caution, MatchWarning, stacklevel=2)
        table, name = reading.table, id_column or self.fit.study.roles.id_column
        return table.set_index(name, drop=False) if name in table else table

    def predict(
        self,
        table: pd.DataFrame,
        *,
        unknown_levels: UnknownLevels = "refuse",
        progress: Progress | bool = True,
    ) -> pd.DataFrame:
        """Each row's expected effect `cate`, from `low` to `high`, and the `rule` of its box.

        The table needs only the covariates. Someone unlike anyone in the study is `outside`, and
        has a `reason` in place of numbers. `closest_treated` and `closest_control` are the IDs of
        the nearest past cases, and the other columns are the sum behind `cate`, as in `units`.
        """
        scored = self._scored(table, unknown_levels, progress)
        return prediction_table(self.fit, scored, table.index)

    def rank(
        self,
        table: pd.DataFrame,
        *,
        better: Better | None = None,
        places: int | None = None,
        budget: float | None = None,
        cost: float | None = None,
        cost_column: str | None = None,
        unknown_levels: UnknownLevels = "refuse",
        progress: Progress | bool = True,
    ) -> Ranking:
        """New people by their expected benefit, with a cut-off after `places` or a `budget`.

        `better` is "higher" or "lower", and the result remembers it. A budget needs one `cost` for
        each person, or a `cost_column`. If the run gives no ground to trust the order, that is a
        `MatchWarning`.
        """
        cutoff = Cutoff(places, budget, cost, cost_column)
        if (better := better or self.annotations.better) is None:
            raise InputError(ASK_BETTER)
        require_name(better, ("higher", "lower"), "`better`")
        require_frame(table)
        person_costs(table, cutoff)
        lines = scored_lines(self.fit, self._scored(table, unknown_levels, progress))
        listed = PeopleList(
            self.fit,
            table.copy(),
            lines,
            self._found(progress),
            better,
            cutoff,
            failed=self._failed(),
        )
        self.annotations = self.annotations.changed(better=better)
        if listed.caution:
            warnings.warn(listed.caution, MatchWarning, stacklevel=2)
        return Ranking(listed)

    def new_case(
        self,
        person: Mapping[str, Any] | pd.Series | pd.DataFrame,
        *,
        unknown_levels: UnknownLevels = "refuse",
    ) -> NewCase:
        """One new person's effect, its rule and sum, and the closest past cases, to print or show.

        Give a dictionary of the covariates, or one row of a table.
        """
        table = pd.DataFrame([dict(person)]) if isinstance(person, Mapping | pd.Series) else person
        require_frame(table)
        if len(table) != 1:
            raise InputError(f"Give one person, not {len(table):,}. `predict` takes a list.")
        scored = self._scored(table, unknown_levels, True)
        shown = NewPerson(
            self.fit,
            scored.x[0],
            scored_lines(self.fit, scored).to_dict("records")[0],
            self._failed(),
        )
        return NewCase(person_card(shown, "A new person", self._found(), self.annotations.better))

    def _scored(
        self, table: pd.DataFrame, unknown_levels: str, progress: Progress | bool
    ) -> Scored:
        require_name(unknown_levels, ("refuse", "flag"), "`unknown_levels`")
        with progress_bar(progress) as listener:
            scored = score(self.fit, table, unknown_levels == "flag", listener)
        if not scored.own_models:
            warnings.warn(OTHER_MODELS, MatchWarning, stacklevel=3)
        return scored

    def _failed(self) -> str:
        kept = self.annotations
        return failed_text(worded_verdict(self.fit, kept.placebos, kept.stability))

    def _found(self, progress: Progress | bool = True) -> HeterogeneityRecord:
        with progress_bar(progress) as listener:
            found = self.annotations.heterogeneity or find_heterogeneity(self.fit, listener)
        self.annotations = self.annotations.changed(heterogeneity=found)
        return found
