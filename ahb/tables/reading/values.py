"""From columns of text to typed columns. One with an unclear cell stays text, and says so."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ahb.errors import quoted
from ahb.tables.levels import NO_AND_YES
from ahb.tables.notation import as_mask, matching
from ahb.tables.read_options import DECIMAL_MARKS, ReadOptions
from ahb.tables.reading.dates import parse_dates
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.numbers import Numerals, choose_decimal_mark
from ahb.tables.text import (
    MISSING_WORDS,
    SPREADSHEET_ERRORS,
    TextColumn,
    code_numbers,
    is_usual_code,
)

_NumeralsOf = Callable[[TextColumn], Numerals]
_AS_TYPED = ("text", "category")
NUMBER_WAY_OUT = "Correct it, declare it a missing code, or choose another type."


def convert_columns(
    columns: Mapping[str, TextColumn | pd.Series],
    options: ReadOptions,
    separator: str | None,
    notes: Notes,
) -> tuple[pd.DataFrame, ReadOptions]:
    """Columns that are a Series already have their type."""
    texts = {
        name: _as_missing(
            column if options.types.get(name) in _AS_TYPED else column.with_narrow_digits(),
            (*options.missing_in(name), *SPREADSHEET_ERRORS),
            notes.of(name),
        )
        for name, column in columns.items()
        if isinstance(column, TextColumn)
    }
    present = {name: column.without(column.among(MISSING_WORDS)) for name, column in texts.items()}
    numerals = cache(Numerals)  # only a column that may be numbers needs them
    on_mark = notes.about("decimal")
    if options.decimal is None:
        voters = [numerals(c) for c in present.values() if _kind(c, numerals, options) == "number"]
        options = replace(options, decimal=choose_decimal_mark(voters, separator, on_mark))
    else:
        on_mark.say(f"The decimal mark is a {DECIMAL_MARKS[options.decimal]}.")
    typed = {
        name: _convert(texts.pop(name), present.pop(name), numerals, options, notes.of(name))
        if name in texts
        else column
        for name, column in columns.items()
    }
    return pd.DataFrame(typed, copy=False), options


def _kind(column: TextColumn, numerals: _NumeralsOf, options: ReadOptions) -> str:
    """A column that is meant as numbers but cannot be read, such as times of day, stays text."""
    if column.name in options.types:
        return options.types[column.name]
    return "text" if column.kind == "number" and not numerals(column).are_the_rule else column.kind


def _as_missing(column: TextColumn, words: Collection[str], notes: Notes) -> TextColumn:
    if (missing := column.among(words)).any():
        cells = counted(int(column.counts()[missing].sum()), "cell")
        words = quoted(column.values[missing])
        is_usual = all(map(is_usual_code, column.values[missing]))
        sentence = f'In "{column.name}", {words} is missing ({cells}).'
        notes.about("missing").say(sentence, "" if is_usual else words)
    return column.without(missing)


def _convert(
    column: TextColumn,
    present: TextColumn,  # the column less words such as NA
    numerals: _NumeralsOf,
    options: ReadOptions,
    notes: Notes,
) -> pd.Series:
    wanted, mark = options.types.get(column.name), options.decimal or "."
    codes = code_numbers(options.missing_in(column.name))
    if codes and (spellings := numerals(present).spellings_of(codes, mark)):
        column = _as_missing(column, spellings, notes)
        present = column.without(column.among(MISSING_WORDS))
    if wanted in _AS_TYPED:
        text = column.spread(column.values)
        return text.astype("category") if wanted == "category" else text

    kind = _kind(present, numerals, options)
    if kind == "number":
        result = _numbers(numerals(present), mark, wanted is not None, notes)
    elif kind == "date":
        result = _dates(present, options.date_order, wanted is not None, notes)
    elif present.is_all_among(("true", "false")):
        result = present.spread((present.values.str.lower() == "true").astype("boolean"))
        result = result if result.hasnans else result.astype(bool)
    elif present.is_all_among([word for pair in NO_AND_YES for word in pair]):
        result = present.spread(present.values)
    else:
        if len(present.text) < len(column.text):
            words = quoted(column.values[column.among(MISSING_WORDS)])
            way_out = "If it means missing, declare it a missing code."
            notes.about("missing").say(f'In "{column.name}", {words} stays a category. {way_out}')
        return column.spread(column.values)
    if len(present.text) < len(column.text):
        _as_missing(column, MISSING_WORDS, notes)
    return result


def _numbers(numerals: Numerals, mark: str, required: bool, notes: Notes) -> pd.Series:
    column, fits = numerals.column, numerals.fits(mark)
    name, decimal = column.name, f"decimal {DECIMAL_MARKS[mark]}"
    if required and not fits.all():
        column.refuse(~fits, f"which is not a number with a {decimal}. {NUMBER_WAY_OUT}")
    doubt, symbols = "", quoted(numerals.symbols)
    if other_mark := quoted(
        column.text[int(at)] for at in np.flatnonzero(numerals.either & ~fits)[:1]
    ):
        doubt = f"{other_mark} does not use the file's {decimal}."
    elif not numerals.symbols_agree and not required:
        way_out = "Correct them, or set its type to number."
        doubt = f"its numbers do not all have the same unit ({symbols}). {way_out}"
    if doubt:
        notes.caution(f'Column "{name}" stays as typed: {doubt}', other_mark)
        return column.spread(column.values)
    if symbols:
        example = ", so 12% is 12" * ("%" in numerals.symbols)
        notes.precedent.symbols[name] = list(numerals.symbols)
        notes.say(f'Dropped {symbols} from the numbers in "{name}"{example}.')
    text = numerals.plain_text(mark)
    if not fits.all():
        strays = quoted(column.values[~fits], 3)
        notes.say(f'Column "{name}" stays text: it has {strays} among numbers.', strays)
        return column.spread(pd.Series(text, dtype="str"))

    numbers = numerals.numbers(mark)
    if len(text) and (numbers == np.rint(numbers)).all() and _are_integers(text, numerals):
        too_long = bool(np.abs(numbers).max() >= 2**53)
        from_zero = as_mask(pc.starts_with(column.text, "0"))
        if not required and (too_long or matching(column.text, "0[0-9].*", from_zero).any()):
            why = "long whole numbers" if too_long else "leading zeros"
            notes.say(f'Column "{name}" stays as typed, to keep its {why}.')
            return column.spread(pd.Series(text, dtype="str"))
        if not too_long:
            numbers = numbers.astype("int64")
    return column.spread(numbers)


def _are_integers(text: pa.Array, numerals: Numerals) -> bool:
    """As written: 1.0 and 1e3 are not."""
    others = ~numerals.digits_only
    return np.array_equal(matching(text, "[+-]?[0-9]+", others), others)


def _dates(column: TextColumn, order: str | None, required: bool, notes: Notes) -> pd.Series:
    stamps = parse_dates(column.name, column.values, order, notes.about("dates"))
    unread = stamps.isna().to_numpy()
    if not unread.any():
        return column.spread(stamps)
    if required:
        column.refuse(unread, "which is not a clear date. Set the date order, or correct the cell.")
    if unread.all():
        return column.spread(column.values)
    strays = quoted(column.values[unread], 3)
    notes.say(f'Column "{column.name}" stays text: it has {strays} among dates.', strays)
    return column.spread(stamps.astype("str").mask(unread, column.values))
