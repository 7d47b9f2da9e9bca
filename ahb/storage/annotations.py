"""What a user adds to a run: its name, its pins, later labels, further outcomes and slow checks."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from typing_extensions import TypedDict

from ahb.diagnostics.outcome_records import OutcomeRecord, outcome_key
from ahb.diagnostics.results import Comparison, ForestColumn, Placebo, Stability
from ahb.errors import InputError, quoted
from ahb.fit.relabelling import Relabelling
from ahb.heterogeneity.records import Better, HeterogeneityRecord
from ahb.storage.heterogeneity import check_heterogeneity
from ahb.tables.covariate import Covariate

MOST_PINS = 100  # as many as a report sets out
# Gives the study's covariates. Few annotations need them, so they are read only then.
Covariates = Callable[[], Sequence[Covariate]]


class Pin(TypedDict):
    row: int
    note: str


class Annotations(BaseModel):
    """Every value is plain JSON. Keys that this version does not know are kept as they are."""

    model_config = ConfigDict(
        frozen=True, strict=True, extra="allow", allow_inf_nan=False, defer_build=True
    )

    name: str = ""
    pins: list[Pin] = []
    labels: Relabelling | None = None  # only in a workspace: a file has them in its roles
    outcomes: list[OutcomeRecord] = []  # further ones; one for each column and horizon
    comparison: Comparison | None = None
    placebos: list[Placebo] = []  # one for each column that was tried
    stability: Stability | None = None
    forest: list[ForestColumn] = []  # the subgroups that go into the report
    heterogeneity: HeterogeneityRecord | None = None
    better: Better | None = None  # which way of the outcome is good, once the user has said

    @model_validator(mode="before")
    @classmethod
    def _list_the_single_placebo(cls, stored: Any) -> Any:
        """Earlier releases kept only the latest, under "placebo"."""
        if not isinstance(stored, dict) or "placebo" not in stored:
            return stored
        single, listed = stored["placebo"], stored.get("placebos", [])
        if single is not None and isinstance(listed, list):
            listed = [*listed, single]
        return {key: stored[key] for key in stored if key != "placebo"} | {"placebos": listed}

    @classmethod
    def checked(cls, stored: object, rows: int, covariates: Covariates) -> Self:
        """Raises a ValueError that names the first misshapen part. `rows` is the study's length."""
        try:
            found = cls.model_validate(stored)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, ("attachments", *first["loc"])))
            raise ValueError(f"{place}: {first['msg']}") from None
        if len(found.notes) < len(found.pins) or not all(0 <= row < rows for row in found.notes):
            raise ValueError("attachments.pins: a row is pinned twice, or is not in the study")
        runs = found.stability["runs"] if found.stability else None
        if runs == [] or any(run["kind"] == "gamma" and run["gamma"] is None for run in runs or ()):
            raise ValueError("attachments.stability: it needs runs, each with the gamma it varied")
        if not all(each["spread"] > 0 and each["effect"]["se"] >= 0 for each in found.outcomes):
            raise ValueError("attachments.outcomes: a spread or a standard error is not positive")
        names = {each["column"] for each in found.forest}
        if len(names) < len(found.forest) or any(not 2 <= e["bands"] <= 50 for e in found.forest):
            raise ValueError("attachments.forest: a column comes twice, or has no 2 to 50 bands")
        if found.heterogeneity:
            check_heterogeneity(found.heterogeneity, covariates())
        return found.with_placebos() if found.placebos else found

    @property
    def stored(self) -> dict[str, object]:
        return {key: value for key, value in self if key in self.model_fields_set}

    @property
    def notes(self) -> dict[int, str]:
        """The pins' notes, by row."""
        return {pin["row"]: pin["note"] for pin in self.pins}

    def changed(self, **changes: object) -> Self:
        return self.model_copy(update=deepcopy(changes))

    def updated(self, later: "Annotations") -> Self:
        """What `later` sets replaces what is here, except that its placebos join these."""
        changes = later.stored
        if "placebos" in changes:
            changes["placebos"] = self.with_placebos(*later.placebos).placebos
        return self.changed(**changes)

    def check(self, kind: str) -> Any:
        """What a job of this kind, such as "placebo" or "stability", has found so far."""
        return getattr(self, f"{kind}s" if kind in ("outcome", "placebo") else kind)

    def with_placebos(self, *found: Placebo) -> Self:
        """Each replaces only an earlier result on its own column, so a pass hides no failure."""
        by_column = {each["outcome"]: each for each in (*self.placebos, *found)}
        return self.changed(placebos=list(by_column.values()))

    def with_outcome(self, found: OutcomeRecord) -> Self:
        """It takes the place of an earlier result for its column and horizon."""
        by_key = {outcome_key(each): each for each in (*self.outcomes, found)}
        return self.changed(outcomes=list(by_key.values()))

    def without_outcome(self, column: str, horizon: float | None = None) -> Self:
        """Without a `horizon`, every result for the column goes."""
        keys = list(map(outcome_key, self.outcomes))
        gone = [key for key in keys if key[0] == column and horizon in (None, key[1])]
        if not gone:
            at = "" if horizon is None else f" at the `horizon` {horizon:g}"
            has = quoted(dict.fromkeys(name for name, _ in keys)) or "none"
            raise InputError(f'"{column}"{at} is not a further outcome. This run has {has}.')
        return self.changed(outcomes=[e for e in self.outcomes if outcome_key(e) not in gone])

    def with_pin(self, row: int, note: str | None) -> Self:
        """A pinned row keeps its place, and its note unless another is given."""
        notes = self.notes
        if row not in notes and len(notes) >= MOST_PINS:
            raise InputError(f"A run keeps at most {MOST_PINS} pins. Unpin a unit first.")
        notes[row] = notes.get(row, "") if note is None else note
        return self.changed(pins=[Pin(row=pinned, note=text) for pinned, text in notes.items()])

    def without_pin(self, row: int) -> Self:
        return self.changed(pins=[pin for pin in self.pins if pin["row"] != row])
