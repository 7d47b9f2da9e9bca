"""What the user chose in the form. Only the browser changes it, in assets/setup/choices.js."""

import secrets
from dataclasses import asdict
from typing import Any, TypedDict

from ahb.roles import AUTO
from ahb.runs.run import Run
from ahb.runs.upload import DRAFT_PARTS, Upload
from ahb.settings import PRESETS, Settings
from layouts.setup.reading import typed_options

LEVEL_ROLES = ("treated", "control", "event")


class Choices(TypedDict):
    """A part lacks the key of a field that the user has left alone.

    Such a field shows a default or a suggestion. Nothing here need be valid.
    """

    upload: str
    page: str  # tells one visit to the form from the next
    revision: int  # counts the changes in that visit
    reading: dict[str, Any]
    roles: dict[str, Any]
    settings: dict[str, Any]
    # "timing": for each treatment, the covariates that the user says came "before" it, those that
    #   are left out as "after" it, and those "ticked" but not yet confirmed.
    # "removed": the suggested covariates that the user took out. Where it is present, any other
    #   suggestion joins their list, as does a wide table's once they "took_all".
    # "kept": the levels, unit and settings of earlier columns and presets.
    # "name": that of the run which the form was filled in from.
    # "safeguards_added": that run had no `cluster` or `incomplete`, so the form has their defaults.
    answers: dict[str, Any]


def draft_from_run(upload: Upload, run: Run) -> None:
    asked = asdict(run.request_as_matched)
    roles, settings = asked["roles"], asked["settings"]
    fitting = [name for name, part in PRESETS.items() if part.items() <= settings.items()]
    before = roles["covariates"] if run.record.timing_confirmed else ()
    answers: dict[str, Any] = {"name": run.name}
    answers["timing"] = {roles["treatment"]: {"before": before}}
    if run.predates_safeguards:  # nobody chose to do without them
        roles["cluster"], settings["incomplete"] = AUTO, Settings.incomplete
        answers["safeguards_added"] = True
    parts = asked | {"settings": settings | {"preset": fitting[-1]}, "answers": answers}
    for part in DRAFT_PARTS:
        upload.save_draft(part, parts[part])


def drafted_choices(upload: Upload) -> Choices:
    roles = upload.draft("roles")
    roles |= {name: str(roles[name]) for name in LEVEL_ROLES if roles.get(name) is not None}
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


def timing(choices: Choices, treatment: str | None, side: str) -> set[str]:
    """The columns that are said to be "before" or "after" this treatment."""
    return set(choices["answers"].get("timing", {}).get(treatment, {}).get(side, ()))
