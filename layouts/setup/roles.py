"""The fields that give columns their roles. Their names are those of `Roles`.

They start empty. The browser fills them in from the user's choices and the server's offers.
"""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from ahb.findings import Finding
from ahb.tables.profile import LevelChoice
from layouts.parts import aria, caption, data, div, folded, notice, searchable
from layouts.setup.follow_up import follow_up_fields
from layouts.setup.parts import fold_of_fields, of_columns, optional_column, role_id, role_select
from layouts.view import id_maker

_MOST_REASONS_UNFOLDED = 4
_WIDE_LIST = {"width": 320, "position": "bottom-start"}  # room for a label beside each name
# A treatment of more than two levels has these in place of the one select.
pool_id = id_maker("pool", "name")
role_flag_id = id_maker("role-flag", "name")


def role_fields() -> html.Fieldset:
    treatment = [
        role_select("treatment", "Treatment", comboboxProps=_WIDE_LIST, **of_columns()),
        html.Div(role_select("treated", "Treated level"), id="treated-holder"),
    ]
    unit = dmc.TextInput(
        id=role_id("outcome_unit"), label="Its unit (optional)", placeholder="Such as $ or kg"
    )
    outcome = [
        role_select("outcome", "Outcome", comboboxProps=_WIDE_LIST, **of_columns()),
        html.Div(unit, id="unit-holder"),
        html.Div(role_select("event", "Level that counts as 1"), id="event-holder", hidden=True),
    ]
    fields = [
        html.Div(treatment, className="pair"),
        html.Div(_pooled_arms(), id="pools", hidden=True),
        html.Div(outcome, className="pair"),
        follow_up_fields(),
        dmc.MultiSelect(
            id=role_id("covariates"),
            label="Covariates",
            description="What to match on. Use only what was fixed before the treatment.",
            value=[],
            clearable=True,
            hidePickedOptions=True,
            className="covariates",
            clearButtonProps={"aria-label": "Remove all covariates"},
            **of_columns(),
        ),
        html.Div(_wide_table_note(), id="wide-table", hidden=True),
        _timing_question(),
        html.Div(id="left-out"),
        optional_column(
            "id_column",
            "ID column (optional)",
            "Use no ID column",
            description="Names the units. Without one they are numbered from 0, in file order.",
        ),
        optional_column(
            "cluster",
            "Cluster",
            "Use no cluster",
            description="Rows that belong together: a school's pupils, a person's visits.",
            placeholder="None: the rows are independent",
            className="cluster",
        ),
        optional_column(
            "sample_weight",
            "Sampling weight (optional)",
            "Use no sampling weight",
            description="In a survey: how many people each row stands for.",
        ),
        fold_of_fields(
            "Labels",
            "labels",
            caption("What sentences, figures and tables call these. Exported rows keep raw names."),
            html.Div(id="labels"),
        ),
    ]
    return html.Fieldset(fields, id="question", className="question", disabled=True)


def _pooled_arms() -> html.Div:
    def levels(name: str, label: str, **options: Any) -> dmc.MultiSelect:
        return dmc.MultiSelect(
            id=pool_id(name), label=label, data=[], value=[], **searchable() | options
        )

    return div(
        "question",
        levels("treated", "Treated levels", description="Pick one, or several to pool."),
        levels("control", "Control levels", description="Rows of any other level are left out."),
        dmc.Checkbox(
            id=role_flag_id("against_rest"),
            label="Against all the rest",
            checked=False,
            radius="sm",
        ),
    )


def _timing_question() -> html.Div:
    tick_all = _button("tick-all", "Tick all", variant="default")
    return div(
        "timing",
        html.H3("Which of these were measured before the treatment?", id="timing-title"),
        caption("Matching on anything that the treatment could have changed biases the effect."),
        html.Div(id="ticks", className="ticks", disable_n_clicks=True),
        div("spread", tick_all, _button("confirm-timing", "Confirm")),
        id="timing",
        role="group",
        hidden=True,
        **aria(labelledby="timing-title"),
    )


def _wide_table_note() -> html.Div:
    why = html.P(
        "No outcome or covariates are preselected. A table this wide often has columns measured "
        "after the treatment, and matching on those biases the effect."
    )
    return notice("info", why, _button("take-all", "Select all", variant="default", mt=8))


def _button(action: str, text: str, **options: Any) -> dmc.Button:
    return dmc.Button(text, id=action, size="compact-sm", **data(setup=action), **options)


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
