"""The fields that describe a further outcome. Each shows only where it applies."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.roles import ROLE_SPECS
from ahb.tables.profile import levels_of
from ahb.wording.text import column_label, isolated
from layouts.check_job import argument_id
from layouts.diagnostics.reruns import event_choices
from layouts.parts import searchable
from layouts.view import id_maker

field_id = id_maker("outcome-field", "name")
_TIMINGS = {
    "none": ("No: only whether it happened", ()),
    "duration": ("Yes, from a column of times", ("duration", "horizon", "time_unit")),
    "dates": (
        "Yes, from dates",
        ("start_date", "end_date", "last_contact", "horizon", "time_unit"),
    ),
}


def outcome_fields(fit: Fit) -> list[html.Div]:
    roles = fit.study.roles
    taken = {roles.treatment, roles.id_column, roles.sample_weight, roles.cluster_column}
    free = [name for name in dict.fromkeys(map(str, fit.table.columns)) if name not in taken]
    later = [name for name in free if name not in roles.covariates]
    # The run's own outcome can only be asked for by another time.
    outcomes = [name for name in later if name != roles.outcome or fit.outcome.binary]

    def field(name: str, make: Any, label: str | None = None, **options: Any) -> html.Div:
        title = label or ROLE_SPECS[name].label
        control = make(id=argument_id("outcome", name), label=title, **options)
        return html.Div(control, id=field_id(name), hidden=name != "outcome")

    def column(name: str, names: list[str], label: str | None = None) -> html.Div:
        choices = [{"value": each, "label": column_label(fit, each)} for each in names]
        options = {"data": choices, "placeholder": "Choose a column", **searchable(len(names))}
        return field(name, dmc.Select, label, allowDeselect=name != "outcome", **options)

    timings = [{"value": value, "label": label} for value, (label, _) in _TIMINGS.items()]
    return [
        column("outcome", outcomes, "Further outcome"),
        field("event", dmc.Select, "Value that counts as the event", allowDeselect=False),
        field("outcome_unit", dmc.TextInput, placeholder="Optional, such as $ or days"),
        field(
            "timing",
            dmc.Select,
            "Does it have a time?",
            data=timings,
            value="none",
            allowDeselect=False,
        ),
        column("duration", later),
        column("start_date", free),
        column("end_date", later),
        column("last_contact", later),
        field("horizon", dmc.NumberInput, hideControls=True),
        field("time_unit", dmc.TextInput, placeholder="Such as days"),
    ]


def fields_in_use(fit: Fit, column: str | None, timing: str | None) -> set[str]:
    if not column:
        return {"outcome"}
    is_own = column == fit.outcome.name
    if is_own and fit.outcome.follow_up:
        return {"outcome", "horizon"}
    try:
        is_yes_or_no = levels_of(fit.table, column).distinct <= 2
    except InputError:
        return {"outcome"}  # the job says what is wrong with the column
    if not is_yes_or_no:
        return {"outcome", "outcome_unit"}
    asked = ["event"] if not is_own and event_choices(fit, column) else []
    return {"outcome", "timing", *asked, *_TIMINGS.get(str(timing), _TIMINGS["none"])[1]}


def horizon_hint(fit: Fit, column: str | None) -> str:
    """The run's own event keeps its unit of time, for which there is then no field."""
    unit = fit.study.roles.time_unit
    return f"In {isolated(unit)}" if unit and column == fit.outcome.name else ""


def outcome_arguments(fit: Fit, typed: dict[str, Any]) -> dict[str, Any]:
    """For the job. What is left in a hidden field does not count."""
    if not typed["outcome"]:
        raise InputError("Choose a column first.")
    used = fields_in_use(fit, typed["outcome"], typed["timing"])
    given = {
        name: typed[name] for name in sorted(used - {"timing"}) if typed[name] not in (None, "")
    }
    if used & {"duration", "start_date"} and not given.keys() & {"duration", "start_date"}:
        raise InputError(
            f"Choose a column as `{'duration' if 'duration' in used else 'start_date'}`."
        )
    return given
