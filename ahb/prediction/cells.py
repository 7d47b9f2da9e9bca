"""One covariate in a file of new people, under the type and the conventions of the run's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ahb.errors import CellError, InputError, quoted
from ahb.fit.fit import Fit
from ahb.prediction.encoding import time_zone
from ahb.roles import Level, key_of_level
from ahb.tables.covariate import Covariate
from ahb.tables.labels import column_labels
from ahb.tables.levels import is_no, is_yes, level_key, plain
from ahb.tables.notation import GAP, PLAIN_NUMBER
from ahb.tables.reading import Cells, ReadOptions
from ahb.tables.reading.dates import has_zone
from ahb.tables.reading.notes import Notes
from ahb.tables.reading.numbers import Numerals
from ahb.tables.reading.record import ReadingRecord
from ahb.tables.reading.values import NUMBER_WAY_OUT, convert_columns
from ahb.tables.text import MISSING_WORDS, TextColumn

_UNLIKELY = 0.01  # the chance of a column of gaps, at the study's own rate


def stored_type(fit: Fit, name: str, record: ReadingRecord) -> str | None:
    """Whether a Stata or SPSS column should give its codes or its labels."""
    covariate = fit.study.covariate(name)
    if covariate.kind == "date":
        return None
    has_codes = all(map(_is_number, covariate.levels)) and name not in record.value_labels
    return "number" if has_codes else "category"


def is_indicator(fit: Fit, name: str) -> bool:
    values = fit.study.values(name)
    is_number = fit.study.covariate(name).kind == "number"
    return is_number and bool(np.isin(values[~np.isnan(values)], (0, 1)).all())


def code_labels(fit: Fit, name: str) -> dict[Level, str]:
    """The value labels of a column that kept its codes in the run."""
    opening, labels = key_of_level(name, ""), column_labels(fit.table)
    codes = {k.removeprefix(opening): text for k, text in labels.items() if k.startswith(opening)}
    return {plain(float(code)): text for code, text in codes.items() if _is_number(code)}


@dataclass(frozen=True)
class CovariateReader:
    fit: Fit
    name: str  # in the study
    column: str  # in the file
    cells: Cells
    options: ReadOptions
    record: ReadingRecord  # of the run's file

    @property
    def covariate(self) -> Covariate:
        return self.fit.study.covariate(self.name)

    @property
    def notes(self) -> Notes:
        return self.cells.notes.about("type").of(self.column)

    def read(self) -> pd.Series:
        held = self.cells.columns[self.column]
        if isinstance(held, TextColumn):
            by_kind = {"number": self._numbers, "date": self._dates, "category": self._levels}
            values = by_kind[self.covariate.kind](held)
        elif held.dtype == "category" and self.covariate.kind == "category":
            values = self._levels(self._as_text(held))
        else:
            values = self._by_their_labels(held)
        if values.dtype.kind in "iuf":
            for low, high in self.record.precedent.missing_ranges(self.name):
                if (declared := values.between(low, high)).any():
                    listed = quoted(map(plain, values[declared].unique()))
                    self.notes.say(f'In "{self.column}", {listed} is missing, as in the run.')
                    values = values.mask(declared)
            if self._looks_like_shares(held, values):
                self.notes.caution(
                    f'The run\'s "{self.name}" was in percent, so that 12% is 12, but the list has '
                    "nothing over 1. If those are shares, write them as percentages."
                )
        usual = np.isnan(self.fit.study.values(self.name)).mean()
        if values.isna().all() and usual ** len(values) < _UNLIKELY:
            self.notes.caution(f'Column "{self.column}" has no value for anyone. Check the file.')
        return values

    def _looks_like_shares(self, held: TextColumn | pd.Series, values: pd.Series) -> bool:
        """A spreadsheet shows 12% and holds 0.12."""
        if "%" not in self.record.precedent.symbols.get(self.name, ()):
            return False
        has_sign = isinstance(held, TextColumn) and held.values.str.contains("%").any()
        return not has_sign and bool(0 < values.abs().max() <= 1)

    def _numbers(self, text: TextColumn) -> pd.Series:
        codes = {level_key(label): code for code, label in code_labels(self.fit, self.name).items()}
        codes = {label: code for label, code in codes.items() if not _is_number(label)}
        if is_indicator(self.fit, self.name):
            answers = (level_key(each) for each in text.values if is_yes(each) or is_no(each))
            codes = {key: int(is_yes(key)) for key in answers} | codes
        text, symbols = (
            self._replaced(text, codes),
            self.record.precedent.symbols.get(self.name, []),
        )
        if words := [re.escape(each) for each in symbols if each[:1].isalpha() or each[:1] == "°"]:
            bare = text.values.str.replace(f"{GAP}?({'|'.join(words)})$", "", regex=True)
            text = self._as_text(text.spread(bare), text)
        found = Numerals(text.without(text.among((*MISSING_WORDS, *self._missing_codes))))
        other = sorted(set(found.symbols) - set(symbols))
        if (other and symbols) or not found.symbols_agree:
            expected = f"the run's were in {quoted(symbols)}" if symbols else "they must agree"
            raise CellError(
                f'Column "{self.column}" has numbers in {quoted(found.symbols)}, but {expected}. '
                "Write them all in the study's unit.",
                self.column,
            )
        if other:
            self.notes.caution(
                f'The numbers in "{self.column}" are in {quoted(other)}, which was dropped. The '
                "run's had no unit, so check that they are on the same scale."
            )
        return self._converted(text, "number")

    def _dates(self, text: TextColumn) -> pd.Series:
        present = text.without(text.among((*MISSING_WORDS, *self._missing_codes)))
        if len(present.values) and present.numbers is not None:  # as 20240131
            return self._converted(text, "number")
        earlier = self.record.precedent.date_order(self.name) or self.record.corrections.date_order
        dotted = present.values.str.match(r"[0-9]{1,2}\.[0-9]").any()
        if dotted and earlier == "mdy" and not self.options.date_order:
            raise CellError(
                f'Column "{self.column}" has dates with points, which usually put the day first, '
                "but the run's had the month first. Set `date_order`.",
                self.column,
            )
        dates = self._converted(text, "date", self.options.date_order or earlier)
        if (zone := time_zone(self.fit, self.name)) is None:
            return dates
        # The reader gives a time with a zone in UTC.
        local = dates.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
        return dates.mask(text.spread(has_zone(text.values)).eq(True), local)

    def _levels(self, text: TextColumn) -> pd.Series:
        levels = self.covariate.levels
        known = set(map(level_key, levels))
        gaps = text.among(MISSING_WORDS - known) & ~text.among(self._missing_codes)
        if gaps.any():
            plainly = all(_is_number(each) or is_yes(each) or is_no(each) for each in levels)
            (self.notes.say if plainly else self.notes.caution)(
                f'In "{self.column}", {quoted(text.values[gaps])} is missing, as it is no level of '
                "the study's."
            )
        text = self._replaced(text.without(gaps), self._other_spellings(text, known))
        are_numbers = not any(isinstance(each, str | bool) for each in levels)
        if are_numbers and Numerals(text).either.all():
            return self._converted(text, "number")
        return self._converted(text, "text")

    def _other_spellings(self, text: TextColumn, known: set[str]) -> dict[str, Level]:
        """Labels where the run has codes, and codes where it has labels. A level is itself."""
        spellings: dict[str, Level] = {
            level_key(label): code for code, label in code_labels(self.fit, self.name).items()
        }
        labels = self.record.value_labels.get(self.name, {})
        typed = set(map(level_key, text.values))
        if self.column not in self.cells.value_labels:
            for key in filter(_is_number, typed):
                if (label := labels.get(str(plain(float(key))))) is not None:
                    spellings[key] = label
        both = sorted(k for k in typed & known if level_key(spellings.get(k, k)) != k)
        if both and typed & spellings.keys() - known:
            return spellings  # some can only be the other spelling, so all are
        if both:
            self.notes.caution(
                f'In "{self.column}", {quoted(both, 3)} could be a code or a label. It was taken '
                "for the study's level of that name."
            )
        return {key: level for key, level in spellings.items() if key not in known}

    def _by_their_labels(self, codes: pd.Series) -> pd.Series:
        """Another Stata or SPSS file may number the same labels otherwise."""
        if codes.dtype.kind not in "iuf":
            return codes
        ours = {level_key(label): code for code, label in code_labels(self.fit, self.name).items()}
        levels, changes = self.covariate.levels, {}
        is_yes_or_no = is_indicator(self.fit, self.name) or (
            bool(levels) and all(is_yes(each) or is_no(each) for each in levels)
        )
        for code in codes.dropna().unique().tolist() if self.cells.labels else ():
            label = level_key(self.cells.labels.get(key_of_level(self.column, plain(code)), ""))
            if label in ours:
                changes[code] = ours[label]
            elif is_yes_or_no and label in ("yes", "no"):
                changes[code] = int(label == "yes")
        if all(old == new for old, new in changes.items()):
            return codes
        self.notes.say(f'The codes of "{self.column}" were changed to the run\'s, by their labels.')
        return codes.replace(changes)

    @property
    def _missing_codes(self) -> tuple[str, ...]:
        return self.options.missing_in(self.column) + self.options.column_missing.get(self.name, ())

    def _converted(self, text: TextColumn, kind: str, date_order: str | None = None) -> pd.Series:
        options = ReadOptions(
            decimal=self.options.decimal or ".",
            date_order=date_order,
            types={self.column: kind},
            missing=self._missing_codes,
        )
        notes = Notes(subject="type")
        try:
            table, _ = convert_columns({self.column: text}, options, None, notes)
        except InputError as refusal:  # the type is the run's, and cannot be chosen
            way_out = "Correct it, declare it a missing code, or set `decimal`."
            raise CellError(str(refusal).replace(NUMBER_WAY_OUT, way_out), self.column) from None
        self.notes.findings.extend(each for each in notes.findings if each.columns)
        return table[self.column]

    def _replaced(self, text: TextColumn, by_key: Mapping[str, Level]) -> TextColumn:
        if not by_key:
            return text
        is_gap = text.among(self._missing_codes)
        values = text.values.map(lambda each: str(by_key.get(level_key(each), each)))
        return self._as_text(text.spread(text.values.where(is_gap, values)), text)

    def _as_text(self, cells: pd.Series, like: TextColumn | None = None) -> TextColumn:
        chunks = pa.chunked_array(pa.array(cells.astype("str")))
        return TextColumn.of(self.column, chunks, like.exact if like else ())


def _is_number(level: Level) -> bool:
    return isinstance(level, bool) or re.fullmatch(PLAIN_NUMBER, str(level)) is not None
