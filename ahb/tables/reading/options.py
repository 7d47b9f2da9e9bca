"""Every reading option, with its label and help. The command line and the form derive from it."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from numbers import Integral
from typing import Any, Literal

from ahb.errors import InputError
from ahb.tables.labels import require_name

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
DECIMAL_MARKS = {".": "point", ",": "comma"}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first"}
COLUMN_TYPES = {name: name for name in ("number", "category", "date", "text")}


@dataclass(frozen=True)
class ReadSpec:
    """How one option is shown. `choices` maps each usual value to its name, which also works.

    `codes` is a list of texts. `types` maps columns to one of the choices, and `column_codes`
    maps columns to lists of texts. `applies_to` lists the formats that have the option.
    """

    label: str
    help: str
    kind: Literal["text", "integer", "choice", "codes", "types", "column_codes"]
    choices: Mapping[str, str] = field(default_factory=dict)
    applies_to: tuple[str, ...] = ("text", "workbook", "stata", "spss", "sas", "parquet")


def _spec(*spec: Any, **options: Any) -> dict[str, ReadSpec]:
    return {"spec": ReadSpec(*spec, **options)}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means: work it out. `ReadOptions(**options.to_dict())` copies it."""

    sheet: str | None = field(
        default=None,
        metadata=_spec(
            "Sheet",
            "The sheet's name, or its number from 1. Empty means the first that holds a table.",
            "text",
            applies_to=("workbook",),
        ),
    )
    header_row: int | None = field(
        default=None,
        metadata=_spec(
            "Header row",
            "The row that holds the column names, counting from 1. 0 means that there is none.",
            "integer",
            applies_to=("text", "workbook"),
        ),
    )
    separator: str | None = field(
        default=None,
        metadata=_spec(
            "Separator",
            "What stands between cells: comma, semicolon, tab, bar, space or another character.",
            "choice",
            SEPARATORS,
            applies_to=("text",),
        ),
    )
    decimal: str | None = field(
        default=None,
        metadata=_spec(
            "Decimal mark",
            "point reads 1,234.5 and comma reads 1.234,5.",
            "choice",
            DECIMAL_MARKS,
        ),
    )
    date_order: str | None = field(
        default=None,
        metadata=_spec(
            "Date order",
            "Whether 01/02/2024 has the day first (dmy) or the month first (mdy).",
            "choice",
            DATE_ORDERS,
        ),
    )
    encoding: str | None = field(
        default=None,
        metadata=_spec(
            "Encoding",
            "Set it if letters look wrong: utf-8, cp1252, cp1251, shift_jis and so on.",
            "text",
            applies_to=("text", "spss", "sas"),
        ),
    )
    types: Mapping[str, str] = field(
        default_factory=dict,
        metadata=_spec(
            "Column types",
            "A column's type: number, category (also for numeric codes), date, or text as typed.",
            "types",
            COLUMN_TYPES,
        ),
    )
    missing: tuple[str, ...] = field(
        default=(),
        metadata=_spec(
            "Missing codes", "Values that mean missing in every column, such as -99.", "codes"
        ),
    )
    column_missing: Mapping[str, tuple[str, ...]] = field(
        default_factory=dict,
        metadata=_spec(
            "Missing codes by column", "Values that mean missing in one column.", "column_codes"
        ),
    )

    def __post_init__(self) -> None:
        for name in READ_SPECS:
            object.__setattr__(self, name, _checked(name, getattr(self, name)))

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        return asdict(self)

    def missing_in(self, column: str) -> tuple[str, ...]:
        return (*self.missing, *self.column_missing.get(column, ()))


READ_SPECS: dict[str, ReadSpec] = {each.name: each.metadata["spec"] for each in fields(ReadOptions)}


def separator_name(separator: str) -> str:
    return f"{SEPARATORS[separator]}s" if separator in SEPARATORS else f'"{separator}"'


def make_read_options(**choices: Any) -> ReadOptions:
    """As `ReadOptions`, but an unknown name is an `InputError` too."""
    for name in choices:
        require_name(name, list(READ_SPECS), "reading option")
    return ReadOptions(**choices)


def _checked(name: str, value: Any) -> Any:
    spec = READ_SPECS[name]
    if spec.kind == "codes":
        return _codes(value)
    if spec.kind in ("types", "column_codes"):
        if not isinstance(value, Mapping | None):
            raise InputError(f"{name} must map column names to their settings, not be {value!r}.")
        return {
            str(column): _choice(name, each) if spec.kind == "types" else _codes(each)
            for column, each in (value or {}).items()
        }
    if value is None or value == "":
        return None
    if spec.kind == "choice":
        return _choice(name, value)
    if spec.kind == "integer":
        if isinstance(value, Integral | str) and str(value).strip().isdecimal():
            return int(value)
        raise InputError(f"{name} must be a whole number of 0 or more, not {value!r}.")
    return _encoding(str(value)) if name == "encoding" else str(value)


def _choice(name: str, value: Any) -> str:
    choices = READ_SPECS[name].choices
    text = "\t" if value == r"\t" else str(value)
    for choice, label in choices.items():
        if text.lower() in (choice, label):
            return choice
    if name == "separator" and len(text) == 1 and text not in '"\r\n':
        return text
    allowed = choices if name == "date_order" else choices.values()
    other = ", or a single character" * (name == "separator")
    raise InputError(f"{name} must be one of {', '.join(allowed)}{other}, not {value!r}.")


def _codes(value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    several = isinstance(value, Iterable) and not isinstance(value, str)
    codes = (str(code).strip() for code in (value if several else [value]))
    return tuple(code for code in codes if code)


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f'There is no encoding "{name}". Usual ones are utf-8, utf-16 and cp1252.'
        ) from None
    return codecs.lookup(name).name
