"""Saving the user's choices, and answering with what the fields can offer.

No reply sets a field's value, since the user may have changed it while the reply was on its way.
The browser lays the choices over the offers, in assets/setup/fields.js.
"""

from typing import Any

import numpy as np
from dash import ALL, Input, Output, State, callback

from ahb.errors import InputError
from ahb.settings import SPECS, Settings
from ahb.study.durations import time_unit
from ahb.study.so_far import study_so_far
from ahb.tables.labels import column_labels
from ahb.wording.times import time_in
from callbacks.browser import in_browser
from callbacks.setup.roles import COLUMN_ROLES, TIME_AND_WEIGHT, Question, question_of, roles_so_far
from callbacks.setup.table import Source, open_upload, per_source, profiles, read_source
from layouts.label_fields import label_fields, label_id
from layouts.setup.choices import Choices
from layouts.setup.follow_up import reach_table, time_source_words
from layouts.setup.parts import role_id
from layouts.setup.reading import column_id, corrections_set, option_id
from layouts.setup.roles import left_out, level_options, pool_id, role_flag_id
from layouts.setup.settings import flag_id, setting_id, settings_set, width_fields, width_id

_FIELDS = [
    *(
        (kind(ALL), "value")
        for kind in (role_id, pool_id, setting_id, option_id, column_id, width_id, label_id)
    ),
    *((kind(ALL), "checked") for kind in (flag_id, role_flag_id)),
]

in_browser(
    "setup.start",
    Output("run", "disabled"),
    Input("preset-values", "data"),
    State("choices", "data"),
    *(State(*field) for field in _FIELDS),
    at_once=True,
)
in_browser(
    "setup.fieldsChanged",
    *(Input(*field) for field in _FIELDS),
    State("choices", "data", allow_optional=True),  # a finished run has label fields too
)
in_browser("setup.offered", Input("offers", "data"))


@callback(
    Output("offers", "data"),
    Output("left-out", "children"),
    Output("reading-set", "children"),
    Output("more-set", "children"),
    Output("labels-set", "children"),
    Output("follow-up-set", "children"),
    Output("reach", "children"),
    Input("choices", "data"),
)
def offer(choices: Choices) -> tuple[Any, ...]:
    upload, chosen = open_upload(choices), choices["roles"]
    if choices["revision"]:
        upload.save_revision(choices["page"], choices["revision"], choices)
    solver = choices["settings"].get("solver", Settings.solver)
    offers: dict[str, Any] = {
        "revision": choices["revision"],
        "disabled": {n: not spec.applies_to(solver) for n, spec in SPECS.items() if spec.only_for},
    }
    folded = (
        " · ".join(corrections_set(choices["reading"])),
        " · ".join(settings_set(choices["settings"])),
    )
    try:
        source = read_source(upload, choices)
    except InputError:
        return offers | {"sheets": upload.sheets()}, None, *folded, None, None, None
    question = question_of(source, choices)
    offers |= _of_the_table(source, question, choices)
    taken = {question.roles[role] for role in COLUMN_ROLES}
    findings = [each for each in question.suggestion.findings if set(each.columns) - taken]
    labels = column_labels(source.table) | (chosen.get("labels") or {})
    keys = [*_labelled_columns(source, question), *(each.key for each in question.named_levels)]
    count = sum(bool(labels.get(key)) for key in keys)
    labels_set = f"{count:,} of {len(keys):,} set" * bool(count)
    follow_up = _follow_up(source, question.roles | {"covariates": []})
    return offers, left_out(findings), *folded, labels_set, *follow_up


@per_source
def _follow_up(source: Source, chosen: dict[str, Any]) -> tuple[str, Any]:
    """What the fold's title says is set, and how far the follow-up reaches."""
    roles = roles_so_far(chosen)
    if not roles.time_columns:
        return "", None
    try:
        unit = time_unit(source.table, roles)
    except InputError:
        unit = None
    words = [time_source_words(roles)]
    words += [f"by {time_in(unit, roles.horizon)}"] if roles.horizon else []
    _, t, _, follow_up = study_so_far(source.table, roles)
    if roles.treated is None:  # the arms may be the wrong way round
        t = np.zeros_like(t)
    return " · ".join(words), reach_table(follow_up, t, unit) if follow_up and len(t) else None


def _of_the_table(source: Source, question: Question, choices: Choices) -> dict[str, Any]:
    categories = {each.name for each in profiles(source) if each.kind == "category"}
    ordered = [name for name in question.roles["covariates"] if name not in categories]
    # A width that no longer applies stays in sight, to be taken out.
    with_width = dict.fromkeys([*ordered, *(choices["settings"].get("max_width") or ())])
    return {
        "sheets": list(source.reading.sheets),
        "columns": list(source.table.columns),
        "categories": sorted(categories),
        "labels": column_labels(source.table),
        "roles": question.roles,
        "arms": level_options(question.arms),
        "armCount": question.arms.distinct if question.arms else 0,
        "events": level_options(question.events),
        "withheld": list(question.suggestion.withheld),
        "widthFields": width_fields(list(with_width)),
        "labelFields": _label_fields(_labelled_columns(source, question), question),
    }


def _label_fields(columns: list[str], question: Question) -> Any:
    """The levels come right after the treatment and the outcome, above any number of covariates."""
    fields = label_fields(columns[:2], {}, question.named_levels)
    fields.children += label_fields(columns[2:], {}).children
    return fields


def _labelled_columns(source: Source, question: Question) -> list[str]:
    roles = question.roles
    others = (roles[role] for role in ("cluster", *TIME_AND_WEIGHT))
    names = roles["treatment"], roles["outcome"], *roles["covariates"], *others
    return [name for name in dict.fromkeys(names) if name in source.table]
