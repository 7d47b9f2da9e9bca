"""Every reading option, with its label and help. The command line and the form derive from it."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from ahb.errors import InputError, require_name
from ahb.options import Options, named, option, specs_of

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
DECIMAL_MARKS = {".": "point", ",": "comma"}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first"}


def _separator(value: object) -> object:
    by_name = {name: mark for mark, name in SEPARATORS.items()} | {r"\t": "\t"}
    return by_name.get(str(value).lower(), value)


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        usual = "Usual ones are utf-8, utf-16 and cp1252."
        raise InputError(f'There is no encoding "{name}". {usual}') from None
    return codecs.lookup(name).name


_SEPARATOR = (
    Annotated[str, Field(pattern='^[^"\r\n]$'), BeforeValidator(_separator)],
    f"one of {', '.join(SEPARATORS.values())}, or a single character",
)
_ENCODING = Annotated[str, AfterValidator(_encoding)], "a name"


@dataclass(frozen=True)
class ReadOptions(Options):
    """How to read a file. None means: work it out."""

    sheet: str | None = option("Sheet", "name", only_for=("workbook", "xport"))
    """The sheet or SAS data set, by name or by number from 1. Empty means the first table."""
    header_row: int | None = option("Header row", "integer", ge=0, only_for=("text", "workbook"))
    """The row that holds the column names, counting from 1. 0 means that there is none."""
    separator: str | None = option(
        "Separator", "text", SEPARATORS, only_for=("text",), rule=_SEPARATOR
    )
    """What stands between cells: comma, semicolon, tab, bar, space or another character."""
    decimal: str | None = option("Decimal mark", "choice", DECIMAL_MARKS)
    """point reads 1,234.5 and comma reads 1.234,5."""
    date_order: str | None = option("Date order", "choice", DATE_ORDERS)
    """Whether 01/02/2024 has the day first (dmy) or the month first (mdy)."""
    encoding: str | None = option(
        "Encoding", "text", only_for=("text", "spss", "sas", "xport"), rule=_ENCODING
    )
    """Set it if letters look wrong: utf-8, cp1252, cp1251, shift_jis and so on."""
    types: Mapping[str, str] = option(
        "Column types", "types", named("number", "category", "date", "text"), default={}
    )
    """A column's type: number, category (also for numeric codes), date, or text as typed."""
    missing: tuple[str, ...] = option("Missing codes", "codes", default=())
    """Values that mean missing in every column, such as -99."""
    column_missing: Mapping[str, tuple[str, ...]] = option(
        "Missing codes by column", "column_codes", default={}
    )
    """Values that mean missing in one column."""

    def missing_in(self, column: str) -> tuple[str, ...]:
        return (*self.missing, *self.column_missing.get(column, ()))


READ_SPECS = specs_of(ReadOptions)


def separator_name(separator: str) -> str:
    return f"{SEPARATORS[separator]}s" if separator in SEPARATORS else f'"{separator}"'


def make_read_options(**choices: Any) -> ReadOptions:
    """As `ReadOptions`, but an unknown name is an `InputError` too."""
    for name in choices:
        require_name(name, READ_SPECS, "reading option")
    return ReadOptions(**choices)
