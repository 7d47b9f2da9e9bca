"""Checking the form as it changes, and starting the run."""

from typing import Any

import pandas as pd
from dash import Input, Output, State, callback, clientside_callback, ctx, no_update, set_props

from ahb.errors import InputError
from ahb.findings import Finding
from ahb.fit.pipeline import check_inputs
from ahb.roles import Roles
from ahb.runs.upload import Upload
from ahb.study.screening import repeated_rows, screen_covariates
from ahb.study.study import Study
from ahb.tables.reading import make_read_options
from ahb.wording.sentences import clusters_phrase
from callbacks.access import add_own_run, open_item
from callbacks.browser import go_to
from callbacks.setup.form import FIELDS, form_values, still_to_choose, to_settings, typed_settings
from callbacks.setup.roles import TableRead, table_on_show
from layouts.addresses import run_address
from layouts.parts import notice

_MOST_CELLS_CHECKED_LIVE = 3_000_000
_MOST_FINDINGS_IN_FULL = 3

# The button is busy from a click until the answer, so a double click starts one run.
clientside_callback("clicks => Boolean(clicks)", Output("run", "loading"), Input("run", "n_clicks"))


@callback(
    Output("checks", "children"),
    Input("run", "n_clicks"),
    Input("table-read", "data"),
    Input("preset", "value"),
    *(Input(*field) for field in FIELDS),
    State("upload-id", "data"),
)
def check_or_run(_clicks: int, read: TableRead, preset: str, *fields_and_upload: Any) -> Any:
    """One callback does both, so that a run waits for any field that is still being filled in."""
    set_props("run", {"loading": False})
    if read is None:
        return no_update
    if not read:
        return notice("error", "The file could not be read. Correct that first.")
    upload = open_item(Upload, fields_and_upload[-1], to_change=True)
    chosen_roles, chosen_settings = form_values("role"), typed_settings()
    upload.save_draft("roles", chosen_roles)
    upload.save_draft("settings", chosen_settings | {"preset": preset})
    asked_to_run = "run.n_clicks" in ctx.triggered_prop_ids
    if lacking := still_to_choose(chosen_roles):
        return notice("error" if asked_to_run else "info", f"Choose {lacking}.")
    try:
        roles, settings = Roles(**chosen_roles), to_settings(chosen_settings)
        table = table_on_show(read)
        if not asked_to_run and len(table) * len(roles.covariates) > _MOST_CELLS_CHECKED_LIVE:
            return notice("info", "This table is large, so it is checked when you run the match.")
        prepared = check_inputs(table, roles, settings)
    except InputError as refusal:
        return notice("error", str(refusal))
    if not asked_to_run:
        return _readiness(table, *prepared)
    run = add_own_run(upload, make_read_options(**read["options"]), roles, settings)
    run.job().start()
    set_props("run", {"loading": True})
    go_to(run_address(run))
    return no_update


def _readiness(table: pd.DataFrame, study: Study, decisions: list[Finding]) -> list[Any]:
    roles, treated = study.roles, int(study.t.sum())
    text = (
        f"{treated:,} treated ({roles.treatment} = {roles.treated}) and {len(study) - treated:,} "
        f"controls ({roles.control}), on {len(study.covariates):,} "
        f"covariate{'s' * (len(study.covariates) > 1)}."
    )
    if clusters := clusters_phrase(study):
        text += f" They lie in {clusters}."
    if codes := [each.columns[0] for each in decisions if each.code == "data.codes"]:
        text += f" Matched as categories: {', '.join(codes)}."
    if study.left_out:
        counts = [f"{c.total:,} {c.stage}" for c in study.left_out]
        text += f" Left out of {len(table):,} rows: {', '.join(counts)}."
    screened = screen_covariates(study)
    texts = [finding.text for finding in screened[:_MOST_FINDINGS_IN_FULL]]
    if others := [name for each in screened[_MOST_FINDINGS_IN_FULL:] for name in each.columns]:
        texts.append(f"Also in doubt: {', '.join(others)}.")
    texts += [finding.text for finding in repeated_rows(study)]
    texts += [finding.text for finding in decisions if finding.level != "note"]
    return [*(notice("warning", each) for each in texts), notice("good", text)]
