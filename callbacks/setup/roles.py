"""Offering columns and levels for each role, and suggesting a first choice."""

from typing import Any

import pandas as pd
from dash import Input, Output, State, callback, ctx, no_update
from dash.exceptions import PreventUpdate

from ahb.roles import AUTO, Roles
from ahb.study.suggest import suggest_cluster, suggest_roles
from ahb.tables.profile import levels_of
from callbacks.setup.reading import open_reading
from layouts.setup.roles import cluster_options, left_out, level_options, role_id

TableRead = dict[str, Any] | None
_COLUMN_ROLES = ("treatment", "outcome", "id_column")
_BEAR_ON_CLUSTER = (*_COLUMN_ROLES, "treated", "control", "covariates")


def table_on_show(read: TableRead) -> pd.DataFrame:
    """While the file cannot be read, the user's choices stay as they are."""
    if not read:
        raise PreventUpdate
    return open_reading(read["upload"], read["options"]).table


@callback(
    [Output(role_id(role), "data") for role in _COLUMN_ROLES],
    [Output(role_id(role), "value") for role in _COLUMN_ROLES],
    Input("table-read", "data"),
    [State(role_id(role), "value") for role in _COLUMN_ROLES],
)
def offer_columns(read: TableRead, *chosen: str | None) -> tuple[Any, ...]:
    table = table_on_show(read)
    names = list(table.columns)
    kept = [name if name in names else None for name in chosen]
    if not any(kept):
        suggestion = suggest_roles(table)
        kept = [getattr(suggestion, role) for role in _COLUMN_ROLES]
    return names, names, names, *kept


@callback(
    Output(role_id("treated"), "data"),
    Output(role_id("control"), "data"),
    Output(role_id("treated"), "value"),
    Output(role_id("control"), "value"),
    Output("control-holder", "hidden"),
    Output("levels-of", "data"),
    Input("table-read", "data"),
    Input(role_id("treatment"), "value"),
    State(role_id("treated"), "value"),
    State(role_id("control"), "value"),
    State("levels-of", "data"),
)
def offer_levels(
    read: TableRead, treatment: str | None, treated: Any, control: Any, chosen_for: str | None
) -> tuple[Any, ...]:
    table = table_on_show(read)
    if treatment not in table:
        return [], [], None, None, True, None
    choice = levels_of(table, str(treatment))
    options = level_options(choice)
    valid = [option["value"] for option in options] if chosen_for == treatment else []
    known = None if choice.needs_question else str(choice.treated)
    treated = treated if treated in valid else known
    control = control if control in valid and choice.distinct > 2 else None
    return options, options, treated, control, choice.distinct <= 2, treatment


@callback(
    Output(role_id("event"), "data"),
    Output(role_id("event"), "value"),
    Output(role_id("outcome_unit"), "value"),
    Output("event-holder", "hidden"),
    Output("unit-holder", "hidden"),
    Output("event-of", "data"),
    Input("table-read", "data"),
    Input(role_id("outcome"), "value"),
    State(role_id("event"), "value"),
    State(role_id("outcome_unit"), "value"),
    State("event-of", "data"),
)
def offer_event(
    read: TableRead, outcome: str | None, event: Any, typed_unit: str, chosen_for: str | None
) -> tuple[Any, ...]:
    table = table_on_show(read)
    unit = "" if typed_unit and chosen_for not in (outcome, None) else no_update
    if outcome not in table or _has_many_values(table[outcome]):
        return [], None, unit, True, False, outcome
    choice = levels_of(table, str(outcome))
    if choice.distinct != 2:
        return [], None, unit, True, False, outcome
    options = level_options(choice)
    if chosen_for != outcome or event not in [option["value"] for option in options]:
        event = None if choice.needs_question else str(choice.treated)
    return options, event, "", False, True, outcome


@callback(
    Output(role_id("covariates"), "data"),
    Output(role_id("covariates"), "value"),
    Output("suggested", "data"),
    Output("left-out", "children"),
    Output("wide-table", "hidden"),
    Output("take-all", "children"),
    Input("take-all", "n_clicks"),
    Input("table-read", "data"),
    [Input(role_id(role), "value") for role in (*_COLUMN_ROLES, "treated", "control")],
    State(role_id("covariates"), "value"),
    State("suggested", "data"),
)
def offer_covariates(
    _clicks: int | None,
    read: TableRead,
    treatment: str | None,
    outcome: str | None,
    id_column: str | None,
    treated: str | None,
    control: str | None,
    chosen: list[str],
    suggested_before: list[str] | None,
) -> tuple[Any, ...]:
    """The suggestion follows the other roles, until the user edits it."""
    table = table_on_show(read)
    taken = [name if name in table else None for name in (treatment, outcome, id_column)]
    roles: dict[str, Any] = dict(zip(_COLUMN_ROLES, taken, strict=True))
    suggestion = suggest_roles(table, treated=treated, control=control, **roles)
    free = [name for name in table.columns if name not in taken]
    kept = [name for name in chosen if name in free]
    if chosen == suggested_before or (chosen and not kept):
        kept = suggested_before = list(suggestion.covariates)
    if "take-all.n_clicks" in ctx.triggered_prop_ids:
        kept = list(dict.fromkeys([*kept, *suggestion.withheld]))
    findings = [each for each in suggestion.findings if set(each.columns) & set(free)]
    # The note is about an empty form, so a form that came filled in does not get it.
    explained = suggestion.withheld and suggested_before is not None
    take_all = f"Select all {len(suggestion.withheld):,} anyway"
    return free, kept, suggested_before, left_out(findings), not explained, take_all


@callback(
    Output(role_id("cluster"), "data"),
    Output(role_id("cluster"), "value"),
    Output("suggested-cluster", "data"),
    Input("table-read", "data"),
    [Input(role_id(role), "value") for role in _BEAR_ON_CLUSTER],
    State(role_id("cluster"), "value"),
    State("suggested-cluster", "data"),
)
def offer_cluster(read: TableRead, *values: Any) -> tuple[Any, ...]:
    """The suggestion follows the other roles, until the user edits it."""
    table, (*others, chosen, suggested_before) = table_on_show(read), values
    roles, options = dict(zip(_BEAR_ON_CLUSTER, others, strict=True)), cluster_options(list(table))
    if chosen != suggested_before and (chosen in (None, AUTO) or chosen in table):
        return options, no_update, no_update
    ready = roles["treatment"] in table and roles["outcome"] in table
    found = suggest_cluster(table, Roles(**roles)) if ready else None
    suggested = found if found in table else AUTO
    return options, no_update if suggested == chosen else suggested, suggested


def _has_many_values(cells: pd.Series) -> bool:
    """A quick look, since listing the levels of a million distinct numbers is slow."""
    return cells.dtype.kind in "iuf" and cells.head(1_000).nunique() > 2
