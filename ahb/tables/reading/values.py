"""From columns of text to typed columns. A column with a cell in doubt stays text, and says so."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ahb.tables.labels import quoted
from ahb.tables.levels import NO_AND_YES
from ahb.tables.notation import WRITTEN_DATE, is_the_rule
from ahb.tables.reading.dates import parse_dates
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.numbers import Numerals, choose_decimal_mark, code_numbers, parse_plain
from ahb.tables.reading.options import DECIMAL_MARKS, ReadOptions
from ahb.tables.reading.text_column import MISSING_WORDS, SPREADSHEET_ERRORS, TextColumn

_AS_TYPED = ("text", "category")
_WAY_OUT = "Correct it, declare it a missing code, or choose another type."


def convert_columns(
    columns: Mapping[str, TextColumn | pd.Series], options: ReadOptions, notes: Notes
) -> tuple[pd.DataFrame, ReadOptions]:
    """Columns that are a Series already have their type."""
    texts = {
        name: _without_codes(column, (*options.missing_in(name), *SPREADSHEET_ERRORS), notes)
        for name, column in columns.items()
        if isinstance(column, TextColumn)
    }
    numerals = {
        name: Numerals(column.without(column.among(MISSING_WORDS)))
        for name, column in texts.items()
    }
    if options.decimal is None:
        voters = [
            each
            for name, each in numerals.items()
            if options.types.get(name, "number" if each.are_the_rule else None) == "number"
        ]
        options = replace(options, decimal=choose_decimal_mark(voters, options.separator, notes))
    else:
        notes.say(f"The decimal mark is a {DECIMAL_MARKS[options.decimal]}.")
    typed = {
        name: _convert(texts.pop(name), numerals.pop(name), options, notes)
        if name in texts
        else column
        for name, column in columns.items()
    }
    return pd.DataFrame(typed, copy=False), options


def _without_codes(column: TextColumn, codes: tuple[str, ...], notes: Notes) -> TextColumn:
    return _as_missing(column, column.among(codes), notes)


def _as_missing(column: TextColumn, missing: np.ndarray, notes: Notes) -> TextColumn:
    if missing.any():
        cells = counted(int(column.counts()[missing].sum()), "cell")
        notes.say(f'In "{column.name}", {quoted(column.values[missing])} is missing ({cells}).')
    return column.without(missing)


def _convert(
    column: TextColumn, numerals: Numerals, options: ReadOptions, notes: Notes
) -> pd.Series:
    wanted, mark = options.types.get(column.name), options.decimal or "."
    if spellings := numerals.spellings_of(code_numbers(options.missing_in(column.name)), mark):
        column = _without_codes(column, spellings, notes)
        numerals = Numerals(column.without(column.among(MISSING_WORDS)))
    if wanted in _AS_TYPED:
        text = column.spread(column.values)
        return text.astype("category") if wanted == "category" else text

    present = numerals.column  # the column less words such as NA
    if wanted == "number" or (wanted is None and numerals.are_the_rule):
        result = _numbers(numerals, mark, wanted is not None, notes)
    elif wanted == "date" or _are_dates(present):
        result = _dates(present, options.date_order, wanted is not None, notes)
    elif present.among(("true", "false")).all():
        result = present.spread((present.values.str.lower() == "true").astype("boolean"))
        result = result if result.hasnans else result.astype(bool)
    elif present.among([word for pair in NO_AND_YES for word in pair]).all():
        result = present.spread(present.values)
    else:
        if len(present.values) < len(column.values):
            words = quoted(column.values[column.among(MISSING_WORDS)])
            notes.say(
                f'In "{column.name}", {words} stays a category. If it means missing, declare it '
                "a missing code."
            )
        return column.spread(column.values)
    if len(present.values) < len(column.values):
        _as_missing(column, column.among(MISSING_WORDS), notes)
    return result


def _numbers(numerals: Numerals, mark: str, required: bool, notes: Notes) -> pd.Series:
    column, fits = numerals.column, numerals.fits[mark]
    name, values = column.name, column.values
    if required and not fits.all():
        column.refuse(
            ~fits, f"which is not a number with a decimal {DECIMAL_MARKS[mark]}. {_WAY_OUT}"
        )
    if (numerals.either & ~fits).any():
        notes.caution(
            f'Column "{name}" stays as typed: "{values[numerals.either & ~fits].iloc[0]}" does not '
            f"use the file's decimal {DECIMAL_MARKS[mark]}."
        )
        return column.spread(values)
    if not numerals.units_agree and not required:
        notes.caution(
            f'Column "{name}" stays as typed: its numbers do not all have the same unit '
            f"({quoted(numerals.units)}). Correct them, or set its type to number."
        )
        return column.spread(values)
    if numerals.units:
        example = ", so 12% is 12" * ("%" in numerals.units)
        notes.say(f'Dropped {quoted(numerals.units)} from the numbers in "{name}"{example}.')
    text = numerals.plain_text(mark)
    if not fits.all():
        notes.say(f'Column "{name}" stays text: it has {quoted(values[~fits], 3)} among numbers.')
        return column.spread(text)
    numbers = parse_plain(text)
    if len(text) and (numbers % 1 == 0).all() and text.str.fullmatch(r"[+-]?[0-9]+").all():
        too_long = bool(numbers.abs().max() >= 2**53)
        if not required and (too_long or values.str.match(r"0[0-9]").any()):
            why = "long whole numbers" if too_long else "leading zeros"
            notes.say(f'Column "{name}" stays as typed, to keep its {why}.')
            return column.spread(text)
        if not too_long:
            numbers = numbers.astype("int64")
    return column.spread(numbers)


def _are_dates(column: TextColumn) -> bool:
    return is_the_rule(column.values.str.fullmatch(WRITTEN_DATE).to_numpy(), column.counts())


def _dates(column: TextColumn, order: str | None, required: bool, notes: Notes) -> pd.Series:
    stamps = parse_dates(column.name, column.values, order, notes)
    unread = stamps.isna().to_numpy()
    if not unread.any():
        return column.spread(stamps)
    if required:
        column.refuse(
            unread,
            "which is not a clear date. Set the date order, or correct the cell.",
        )
    if unread.all():
        return column.spread(column.values)
    notes.say(
        f'Column "{column.name}" stays text: it has {quoted(column.values[unread], 3)} among dates.'
    )
    return column.spread(stamps.astype("str").mask(unread, column.values))
