"""The methods of `Result` that hand it on to others. See docs/sharing.md."""

import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ahb.diagnostics.characteristics import checked_medians
from ahb.errors import InputError, require_name
from ahb.exports.catalogue import STYLES
from ahb.exports.registry import save_export
from ahb.fit.fit import Fit
from ahb.fit.unit import unit_match
from ahb.report.briefing.page import refuse_options, save_briefing
from ahb.report.cards import with_card
from ahb.report.effects_table import effects_numbers, effects_table
from ahb.report.page import pinned_notes, save_report, with_saved_notes
from ahb.report.result_cards import mapping_card
from ahb.report.summary import notebook_summary
from ahb.report.table_one import table_one, table_one_numbers
from ahb.storage.annotations import Annotations

_Medians = Iterable[Hashable] | bool | None


class Sharing:
    fit: Fit
    annotations: Annotations

    def _repr_html_(self) -> str:
        return notebook_summary(self.fit)

    @property
    def pins(self) -> dict[Hashable, str]:
        """The pinned units' notes, by ID."""
        notes = self.annotations.notes
        pins = dict(zip(self.fit.unit_ids[list(notes)].tolist(), notes.values(), strict=True))
        return with_card(pins, mapping_card("Pinned units", ("Unit", "Note"), pins))

    def pin(self, unit: Hashable, note: str | None = None) -> None:
        """Keep a unit and a note with the result, for `save` and `report(units=True)`.

        Without a note, a unit that is pinned already keeps its own.
        """
        row = unit_match(self.fit, self.fit.row_of(unit)).row
        self.annotations = self.annotations.with_pin(int(row), None if note is None else str(note))

    def unpin(self, unit: Hashable) -> None:
        self.annotations = self.annotations.without_pin(self.fit.row_of(unit))

    def table_one(self, medians: _Medians = None, *, numbers: bool = False) -> pd.DataFrame:
        """Each covariate in each arm, before and after matching, with nothing withheld.

        The cells are text as a paper prints it, and `attrs["notes"]` explains them.

        Args:
            medians: The numbers to give as median (IQR) and not mean (SD): their names, True for
                all or False for none. By default, those that are skewed.
            numbers: Give raw names and unrounded numbers instead.
        """
        chosen = checked_medians(self.fit, medians)
        if numbers:
            return table_one_numbers(self.fit, chosen)
        return table_one(self.fit, chosen, small_groups=True).frame()

    def effects_table(self, *, numbers: bool = False) -> pd.DataFrame:
        """The headline and each `effect_on`, unmatched and matched. It is like `table_one`."""
        if numbers:
            return effects_numbers(self.fit, self.annotations.outcomes)
        return effects_table(self.fit, self.annotations.outcomes, small_groups=True).frame()

    def report(
        self,
        path: str | os.PathLike[str],
        *,
        style: str = "full",
        units: Mapping[Any, str] | Iterable[Hashable] | bool | None = None,
        groups: bool = False,
        all_units: bool = False,
        compare: bool = False,
        title: str | None = None,
        medians: _Medians = None,
    ) -> None:
        """Write one offline HTML file. Without `units` or `all_units` it holds only aggregates.

        Args:
            style: "full", or "brief" for one or two printed pages without jargon. A briefing
                takes only `title` and up to three `units`, and runs `heterogeneity` if need be.
            units: Whose matches to add: IDs, a mapping of ID to note, or True for the pins.
            groups: Add the records of everyone in those units' boxes too.
            all_units: Add the box map, the unit picker and every analysed record.
            compare: Run the other methods now. An earlier comparison goes in without this.
            title: The heading, if not the run's name or the question.
            medians: As in `table_one`.
        """
        require_name(style, STYLES, "style")
        for name, flag in (("all_units", all_units), ("groups", groups)):
            if not isinstance(flag, bool | np.bool_):
                raise InputError(
                    f"{name} must be True or False, not {flag!r}. For some units, use units=."
                )
        notes = _notes(self.fit, self.annotations, units)
        if style == "brief":
            flags = {"groups": groups, "all_units": all_units, "compare": compare}
            refuse_options(flags | {"medians": medians is not None})
            self.annotations = save_briefing(path, self.fit, self.annotations, notes, title)
            return
        self.annotations = save_report(
            path,
            self.fit,
            self.annotations,
            notes,
            groups=bool(groups),
            all_units=all_units,
            title=title,
            run_comparison=compare,
            medians=checked_medians(self.fit, medians),
        )

    def export(
        self,
        what: str,
        path: str | os.PathLike[str],
        *,
        medians: _Medians = None,
        small_groups: bool = False,
    ) -> None:
        """Write a file, in the format that the path's ending names.

        Args:
            what: For publication, "table-one", "effects-table" (.docx, .xlsx, .csv), or "paper"
                (.docx, .xlsx) for both with the methods. With individual records, "rows",
                "effects", "matches", "boxes" or "groups" (.csv, .xlsx). Or "script" (.py).
            medians: As in `table_one`.
            small_groups: In a publication table, show the figures that rest on a few people.
        """
        options = {"medians": medians, "small_groups": small_groups}
        save_export(self.fit, self.annotations, what, path, **options)


def _notes(fit: Fit, annotations: Annotations, units: Any) -> dict[int, str]:
    if units is None or isinstance(units, bool | np.bool_):
        return pinned_notes(annotations) if units else {}
    if isinstance(units, Mapping):
        return {fit.row_of(unit): _text(note) for unit, note in units.items()}
    ids = [units] if isinstance(units, str) or not isinstance(units, Iterable) else list(units)
    # True would pass for the ID 1, and the wrong people's records would go in.
    if isinstance(units, pd.DataFrame) or any(isinstance(u, bool | np.bool_) for u in ids):
        raise InputError("units must be IDs, not a mask or a table. Give df.index[mask].")
    return with_saved_notes(annotations, [fit.row_of(unit) for unit in ids])


def _text(note: object) -> str:
    return "" if note is None else str(note)
