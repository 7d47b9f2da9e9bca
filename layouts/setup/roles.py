"""The fields that give columns their roles. Their names are those of `Roles`."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.findings import Finding
from ahb.roles import AUTO
from ahb.tables.profile import LevelChoice
from layouts.parts import folded, notice, searchable
from layouts.view import id_maker

_MOST_REASONS_UNFOLDED = 4
role_id = id_maker("role", "name")


def role_fields(draft: dict[str, Any]) -> list[Any]:
    def select(name: str, label: str, **options: Any) -> dmc.Select:
        value = None if draft.get(name) is None else str(draft[name])
        defaults: dict[str, Any] = {"placeholder": "Choose", "allowDeselect": False}
        data = [] if value is None else [value]
        return dmc.Select(
            id=role_id(name), label=label, value=value, data=data, **defaults | options
        )

    covariates = list(draft.get("covariates", ()))
    treatment = [
        select("treatment", "Treatment", **searchable()),
        select("treated", "Treated level"),
        html.Div(select("control", "Control level"), id="control-holder", hidden=True),
    ]
    unit = dmc.TextInput(
        id=role_id("outcome_unit"),
        label="Its unit (optional)",
        placeholder="Such as $ or kg",
        value=draft.get("outcome_unit") or "",
    )
    event = select("event", "Level that counts as 1", clearable=True)
    outcome = [
        select("outcome", "Outcome", **searchable()),
        html.Div(unit, id="unit-holder"),
        html.Div(event, id="event-holder", hidden=True),
    ]
    return [
        # What the dependent fields were filled in for, so that they do not outlive it.
        dcc.Store("levels-of", data=draft.get("treatment")),
        dcc.Store("event-of", data=draft.get("outcome")),
        dcc.Store("suggested", data=None if covariates else []),
        html.Div(treatment, className="pair"),
        html.Div(outcome, className="pair"),
        dmc.MultiSelect(
            id=role_id("covariates"),
            label="Covariates",
            description="What to match on. Use only what was fixed before the treatment.",
            value=covariates,
            data=covariates,
            clearable=True,
            hidePickedOptions=True,
            className="covariates",
            clearButtonProps={"aria-label": "Remove all covariates"},
            **searchable(),
        ),
        html.Div(_wide_table_note(), id="wide-table", hidden=True),
        html.Div(id="left-out"),
        select(
            "id_column",
            "ID column (optional)",
            description="Names the units. Without one they are numbered from 0, in file order.",
            placeholder="None",
            clearable=True,
            **searchable(),
        ),
        # The suggestion that the field holds. A form that came filled in holds a choice instead.
        dcc.Store("suggested-cluster", data=AUTO),
        dmc.Select(
            id=role_id("cluster"),
            label="Cluster",
            description="Rows that belong together: a school's pupils, a person's visits.",
            placeholder="None: the rows are independent",
            value=(cluster := draft.get("cluster", AUTO)),
            data=cluster_options([] if cluster is None else [cluster]),
            clearable=True,
            allowDeselect=False,
            clearButtonProps={"aria-label": "Use no cluster"},
            **searchable(),
        ),
    ]


def cluster_options(names: list[str]) -> list[Any]:
    columns = [{"value": name, "label": name} for name in names if name != AUTO]
    return [{"value": AUTO, "label": "Look for one"}, *columns]


def _wide_table_note() -> html.Div:
    why = html.P(
        "No outcome or covariates are preselected. A table this wide often has columns measured "
        "after the treatment, and matching on those biases the effect."
    )
    take_all = dmc.Button(id="take-all", variant="default", size="compact-sm", mt=8)
    return notice("info", why, take_all)


def level_options(choice: LevelChoice | None) -> list[dict[str, str]]:
    levels = choice.levels if choice else ()
    return [{"value": str(level), "label": f"{level} ({count:,} rows)"} for level, count in levels]


def left_out(findings: list[Finding]) -> Any:
    if not findings:
        return None
    reasons = html.Ul([html.Li(finding.text) for finding in findings], className="notes")
    count = sum(len(finding.columns) for finding in findings)
    title = f"Why {count:,} column{' is' if count == 1 else 's are'} not suggested"
    return folded(title, reasons, open=count <= _MOST_REASONS_UNFOLDED)
