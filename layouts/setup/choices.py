"""What the user chose in the form. Only the browser changes it, in assets/setup/choices.js."""

import secrets
from dataclasses import asdict
from typing import Any, TypedDict

from ahb.roles import AUTO
from ahb.runs.run import Run
from ahb.runs.upload import DRAFT_PARTS, Upload
from ahb.settings import PRESETS, Settings
from layouts.setup.follow_up import TIME_SOURCES
from layouts.setup.reading import typed_options
from layouts.setup.settings import as_typed


class Choices(TypedDict):
    """A part lacks the key of a field that the user has left alone.

    Such a field shows a default or a suggestion. Nothing here need be valid.
    """

    upload: str
    page: str  # tells one visit to the form from the next
    revision: int  # counts the changes in that visit
    reading: dict[str, Any]
    # Beside the fields of `Roles`: "time_source", one of `TIME_SOURCES`, and "against_rest".
    roles: dict[str, Any]
    settings: dict[str, Any]
    # "timing": for each treatment, the covariates that the user says came "before" it, those that
    #   are left out as "after" it, and those "ticked" but not yet confirmed.
    # "removed": the suggested covariates that the user took out. Where it is present, any other
    #   suggestion joins their list, as does a wide table's once they "took_all".
    # "also_covariates": a start date or a weight that the user wants to match on too.
    # "kept": the levels, unit, times and settings of earlier columns and presets.
    # "run", "name": the id and the name of the run which the form was filled in from.
    # "safeguards_added": that run had no `cluster` or `incomplete`, so the form has their defaults.
    answers: dict[str, Any]


def draft_from_run(upload: Upload, run: Run) -> None:
    asked = asdict(run.request_as_matched)
    roles, settings = asked["roles"], asked["settings"]
    fitting = [name for name, part in PRESETS.items() if part.items() <= settings.items()]
    before = roles["covariates"] if run.record.timing_confirmed else ()
    answers: dict[str, Any] = {"run": run.id, "name": run.name}
    answers["timing"] = {roles["treatment"]: {"before": before}}
    twice = {roles["start_date"], roles["sample_weight"]}.intersection(roles["covariates"])
    answers["also_covariates"] = sorted(twice)
    if run.predates_safeguards:  # nobody chose to do without them
        roles["cluster"], settings["incomplete"] = AUTO, Settings.incomplete
        answers["safeguards_added"] = True
    parts = asked | {"settings": settings | {"preset": fitting[-1]}, "answers": answers}
    for part in DRAFT_PARTS:
        upload.save_draft(part, parts[part])


def drafted_choices(upload: Upload) -> Choices:
    roles = _typed_roles(upload.draft("roles"))
    settings, answers = upload.draft("settings"), upload.draft("answers")
    if upload.example:
        own = upload.example.roles
        said = answers.setdefault("timing", {}).setdefault(own.treatment, {})
        said["before"] = list(dict.fromkeys([*said.get("before", ()), *own.covariates]))
    return Choices(
        upload=upload.id,
        page=secrets.token_hex(8),
        revision=0,
        reading=typed_options(upload.draft("reading")),
        roles=roles,
        # A draft may be older than one of its preset's settings.
        settings=PRESETS.get(settings.get("preset", "default"), {}) | settings,
        answers=answers,
    )


def _typed_roles(roles: dict[str, Any]) -> dict[str, Any]:
    """A draft that came from a run has numbers where the fields have text."""
    for name in ("treated", "control", "event"):
        if (chosen := roles.get(name)) is not None:
            roles[name] = list(map(str, chosen)) if isinstance(chosen, list) else str(chosen)
    if roles.get("horizon") is not None:
        roles["horizon"] = as_typed(roles["horizon"])
    for source, names in TIME_SOURCES.items():
        if any(roles.get(name) for name in names):
            roles.setdefault("time_source", source)
    return roles


def timing(choices: Choices, treatment: str | None, side: str) -> set[str]:
    """The columns that are said to be "before" or "after" this treatment."""
    return set(choices["answers"].get("timing", {}).get(treatment, {}).get(side, ()))
