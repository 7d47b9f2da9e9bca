"""What roles, settings and reading options share. Flags and form fields derive from a `Spec`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Annotated, Any

import pydantic
from pydantic import BeforeValidator, Field, TypeAdapter

from ahb.errors import InputError
from ahb.frozen import FrozenDict

_BETWEEN_CODES = re.compile(r"\s*;\s*|\s*,\s+|\s*[,\s](?=-)")
_NEVER_BLANK = ("column", "level", "levels")
_NUMERIC_CODE = re.compile(r"-?[0-9]+([.,][0-9]+)?")


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool) or getattr(value, "dtype", None) == "bool":
        raise ValueError("True is no number")
    return value


def _several(value: object) -> list[object]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _codes(value: object) -> tuple[str, ...]:
    codes = (code for each in _several(value) for code in _listed(str(each).strip()))
    return () if value is None else tuple(filter(None, codes))


def _listed(code: str) -> list[str]:
    """Only numbers are split, as in "-99, -98". "No, never" is one code, and so is "9,9"."""
    parts = _BETWEEN_CODES.split(code.rstrip(",;"))
    return parts if all(map(_NUMERIC_CODE.fullmatch, parts)) else [code]


def _names(value: object) -> object:
    return _several(value) if isinstance(value, Iterable) else value


_Name = Annotated[str, BeforeValidator(str)]
_Codes = Annotated[tuple[str, ...], BeforeValidator(_codes)]
_Names = Annotated[tuple[_Name, ...], BeforeValidator(_names)]


@dataclass(frozen=True)
class Spec:
    """How one option is shown and checked."""

    label: str
    kind: str  # one of the rules in `_validator`
    choices: Mapping[str, str] = FrozenDict()  # each value, and its name, which also works
    ge: float | None = None
    gt: float | None = None
    le: float | None = None
    only_for: tuple[str, ...] = ()  # the solvers or file formats that have it, if not all
    empty: object = None  # what is used where it is left empty
    help: str = ""  # the field's docstring
    in_form: bool = True  # false for what concerns the machine, not the analysis
    rule: tuple[Any, str] | None = None  # a pydantic type and its words, in place of the kind's

    def applies_to(self, solver_or_format: str) -> bool:
        return not self.only_for or solver_or_format in self.only_for

    def checked(self, name: str, value: object) -> Any:
        """The value as a plain Python object, or a refusal."""
        adapter, expected = self._validator
        try:
            valid = adapter.validate_python(value)
        except pydantic.ValidationError as error:
            if isinstance(refusal := error.errors()[0].get("ctx", {}).get("error"), InputError):
                raise refusal from None
            if self.kind == "widths" and (fault := error.errors()[0])["loc"]:
                raise InputError(
                    f'`{name}` of "{fault["loc"][0]}" must be a number of 0 or more, '
                    f"not {fault['input']!r}."
                ) from None
            raise InputError(f"`{name}` must be {expected}, not {value!r}.") from None
        return FrozenDict(valid) if isinstance(valid, dict) else valid

    def choice_named(self, value: object) -> str:
        for choice, name in self.choices.items():
            if str(value).lower() in (choice.lower(), name):
                return choice
        raise ValueError("no such choice")

    @cached_property
    def _validator(self) -> tuple[TypeAdapter[Any], str]:
        limits = Field(ge=self.ge, gt=self.gt, le=self.le), BeforeValidator(_not_a_flag)
        number = Annotated[float, Field(allow_inf_nan=False), *limits]
        choice = Annotated[str, BeforeValidator(self.choice_named)]
        words = (choice if choice.isalpha() else name for choice, name in self.choices.items())
        one_of = f"one of {', '.join(words)}"
        within = f"from {self.ge:,} to {self.le:,}" if self.le else f"of {self.ge} or more"
        within = within if self.gt is None else f"above {self.gt}"
        rules: dict[str, tuple[Any, str]] = {
            "choice": (choice, one_of),
            "integer": (Annotated[int, *limits], f"a whole number {within}"),
            "number": (number, f"a number {within}"),
            "flag": (bool, "True or False"),
            "text": (Annotated[_Name, pydantic.AfterValidator(str.strip)], "text"),
            "name": (_Name, "a name"),  # as typed, spaces included
            "level": (Any, "a level"),
            "levels": (Any, "a level, or a list of levels"),
            "column": (_Name, "a column name"),
            "columns": (_Names, "a list of column names"),
            "widths": (
                dict[_Name, number],
                f'a mapping such as {{"age": 5}}, with widths {within}',
            ),
            "labels": (dict[_Name, str], 'a mapping such as {"re78": "Earnings in 1978"}'),
            "codes": (_Codes, "a list of codes"),
            "types": (dict[_Name, choice], f"a mapping from each column to {one_of}"),
            "column_codes": (dict[_Name, _Codes], "a mapping from each column to its codes"),
        }
        annotation, expected = self.rule or rules[self.kind]
        return TypeAdapter(annotation), expected


def option(*spec: Any, default: Any = None, **more: Any) -> Any:
    """A field of `Options`. It takes the arguments of `Spec`."""
    how: Any = {"default_factory": FrozenDict} if default == {} else {"default": default}
    return field(**how, metadata={"spec": Spec(*spec, **more)})


def named(*choices: str) -> dict[str, str]:
    """Choices that are their own names."""
    return {choice: choice for choice in choices}


@cache
def specs_of(options: type["Options"]) -> dict[str, Spec]:
    described, specs = TypeAdapter(options).json_schema()["properties"], {}
    for each in fields(options):
        spec, words = each.metadata["spec"], described[each.name]["description"].split()
        empty = f" Empty means {spec.empty}." * (spec.empty is not None)
        specs[each.name] = replace(spec, help=" ".join(words) + empty)
    return specs


@dataclass(frozen=True)
class Options:
    """Building one checks each field. None means the default, where that is empty."""

    __pydantic_config__ = pydantic.ConfigDict(
        use_attribute_docstrings=True, coerce_numbers_to_str=True
    )

    def __post_init__(self) -> None:
        for each in fields(self):
            value, spec = getattr(self, each.name), each.metadata["spec"]
            # An empty name is still a name: an unset variable must not pass for "no choice".
            blank = spec.kind not in _NEVER_BLANK and isinstance(value, str | dict)
            is_empty = value is None or (blank and not value)
            default = each.default_factory() if callable(each.default_factory) else each.default
            if is_empty and default in (None, (), {}):
                value = default
            elif is_empty and spec.empty is not None:
                value = None
            else:
                value = spec.checked(each.name, value)
            object.__setattr__(self, each.name, value)
