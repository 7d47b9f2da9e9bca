"""What a user adds to a run, and what travels with it in the `.ahb` file: `Fit.attachments`.

    "name"        the run's name
    "pins"        a list of {"row": a row of the study, "note": text}, each row at most once
    "comparison"  what ahb.baselines.compare.compare returns
    "placebo"     what ahb.diagnostics.placebo.placebo returns
    "stability"   what ahb.diagnostics.stability.stability returns

Every key is optional, and every value is plain JSON. Other keys are kept as they are.
"""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

_NUMBERS_OF_A_METHOD = ("estimate", "low", "high", "units_kept", "effective_size", "worst_smd")


class _Shape(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class _Pin(_Shape):
    row: int
    note: str


class _Estimate(_Shape):
    estimate: float
    se: float
    low: float
    high: float


class _Method(_Shape):
    method: str
    label: str
    units: int
    skipped: str | None
    estimate: float | None
    low: float | None
    high: float | None
    units_kept: int | None
    effective_size: float | None
    worst_smd: float | None

    @model_validator(mode="after")
    def _ran_or_was_skipped(self) -> Self:
        if any((getattr(self, n) is None) == (self.skipped is None) for n in _NUMBERS_OF_A_METHOD):
            raise ValueError("a method has either all its numbers or a reason for being skipped")
        return self


class _Placebo(_Estimate):
    outcome: str
    passed: bool
    dropped: list[str]
    text: str
    notes: list[str]


class _Rerun(_Estimate):
    kind: Literal["reported", "seed", "gamma"]
    label: str
    gamma: float | None

    @model_validator(mode="after")
    def _has_its_gamma(self) -> Self:
        if self.kind == "gamma" and self.gamma is None:
            raise ValueError("a rerun under another gamma names that gamma")
        return self


class _Stability(_Shape):
    runs: list[_Rerun] = Field(min_length=1)
    stable: bool
    text: str
    notes: list[str]


class _Attachments(_Shape):
    name: str = ""
    pins: list[_Pin] = []
    comparison: list[_Method] | None = None
    placebo: _Placebo | None = None
    stability: _Stability | None = None


def check_attachments(attachments: Any, rows: int) -> None:
    """Raises a ValueError that names the first misshapen part. `rows` is the study's length."""
    try:
        pinned = [pin.row for pin in _Attachments.model_validate(attachments).pins]
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, ("attachments", *first["loc"])))
        raise ValueError(f"{place}: {first['msg']}") from None
    if len(set(pinned)) < len(pinned) or not all(0 <= row < rows for row in pinned):
        raise ValueError("attachments.pins: a row is pinned twice, or is not in the study")
