"""From columns of text to typed columns. One with an unclear cell stays text, and says so."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd

from ahb.errors import quoted
from ahb.tables.levels import NO_AND_YES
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
    parse_plain,
)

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
    numerals = {name: Numerals(c.without(c.among(MISSING_WORDS))) for name, c in texts.items()}
    on_mark = notes.about("decimal")
    if options.decimal is None:
        voters = [each for each in numerals.values() if _kind(each, options) == "number"]
        options = replace(options, decimal=choose_decimal_mark(voters, separator, on_mark))
    else:
        on_mark.say(f"The decimal mark is a {DECIMAL_MARKS[options.decimal]}.")
    typed = {
        name: _convert(texts.pop(name), numerals.pop(name), options, notes.of(name))
        if name in texts
        else column
        for name, column in columns.items()
    }
    return pd.DataFrame(typed, copy=False), options


def _kind(numerals: Numerals, options: ReadOptions) -> str:
    """A column that is meant as numbers but cannot be read, such as times of day, stays text."""
    found = numerals.column.kind
    unreadable = found == "number" and not numerals.are_the_rule
    return options.types.get(numerals.column.name, "text" if unreadable else found)


def _as_missing(column: TextColumn, words: Collection[str], notes: Notes) -> TextColumn:
    if (missing := column.among(words)).any():
        cells = counted(int(column.counts()[missing].sum()), "cell")
        words = quoted(column.values[missing])
        is_usual = all(map(is_usual_code, column.values[missing]))
        sentence = f'In "{column.name}", {words} is missing ({cells}).'
        notes.about("missing").say(sentence, "" if is_usual else words)
    return column.without(missing)


def _convert(
    column: TextColumn, numerals: Numerals, options: ReadOptions, notes: Notes
) -> pd.Series:
    wanted, mark = options.types.get(column.name), options.decimal or "."
    if spellings := numerals.spellings_of(code_numbers(options.missing_in(column.name)), mark):
        column = _as_missing(column, spellings, notes)
        numerals = Numerals(column.without(column.among(MISSING_WORDS)))
    if wanted in _AS_TYPED:
        text = column.spread(column.values)
        return text.astype("category") if wanted == "category" else text

    present, kind = numerals.column, _kind(numerals, options)  # the column less words such as NA
    if kind == "number":
        result = _numbers(numerals, mark, wanted is not None, notes)
    elif kind == "date":
        result = _dates(present, options.date_order, wanted is not None, notes)
    elif present.among(("true", "false")).all():
        result = present.spread((present.values.str.lower() == "true").astype("boolean"))
        result = result if result.hasnans else result.astype(bool)
    elif present.among([word for pair in NO_AND_YES for word in pair]).all():
        result = present.spread(present.values)
    else:
        if len(present.values) < len(column.values):
            words = quoted(column.values[column.among(MISSING_WORDS)])
            way_out = "If it means missing, declare it a missing code."
            notes.about("missing").say(f'In "{column.name}", {words} stays a category. {way_out}')
        return column.spread(column.values)
    if len(present.values) < len(column.values):
        _as_missing(column, MISSING_WORDS, notes)
    return result


def _numbers(numerals: Numerals, mark: str, required: bool, notes: Notes) -> pd.Series:
    column, fits = numerals.column, numerals.fits(mark)
    name, values, decimal = column.name, column.values, f"decimal {DECIMAL_MARKS[mark]}"
    if required and not fits.all():
        column.refuse(~fits, f"which is not a number with a {decimal}. {NUMBER_WAY_OUT}")
    doubt, symbols = "", quoted(numerals.symbols)
    if other_mark := quoted(values[numerals.either & ~fits][:1]):
        doubt = f"{other_mark} does not use the file's {decimal}."
    elif not numerals.symbols_agree and not required:
        way_out = "Correct them, or set its type to number."
        doubt = f"its numbers do not all have the same unit ({symbols}). {way_out}"
    if doubt:
        notes.caution(f'Column "{name}" stays as typed: {doubt}', other_mark)
        return column.spread(values)
    if symbols:
        example = ", so 12% is 12" * ("%" in numerals.symbols)
        notes.precedent.symbols[name] = list(numerals.symbols)
        notes.say(f'Dropped {symbols} from the numbers in "{name}"{example}.')
    text = numerals.plain_text(mark)
    if not fits.all():
        strays = quoted(values[~fits], 3)
        notes.say(f'Column "{name}" stays text: it has {strays} among numbers.', strays)
        return column.spread(text)

    numbers = pd.Series(parse_plain(text))
    if len(text) and (numbers % 1 == 0).all() and text.str.fullmatch(r"[+-]?[0-9]+").all():
        too_long = bool(numbers.abs().max() >= 2**53)
        if not required and (too_long or values.str.match(r"0[0-9]").any()):
            why = "long whole numbers" if too_long else "leading zeros"
            notes.say(f'Column "{name}" stays as typed, to keep its {why}.')
            return column.spread(text)
        if not too_long:
            numbers = numbers.astype("int64")
    return column.spread(numbers)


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
