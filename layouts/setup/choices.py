"""What the user chose in the form. Only the browser changes it, in assets/setup/choices.js."""

import secrets
from typing import Any, TypedDict

from ahb.runs.upload import Upload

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
    # "before": the covariates that the user says were measured before treatment. "ticked": those
    # not yet confirmed. "kept": the levels, unit and settings of earlier columns and presets.
    answers: dict[str, Any]


def drafted_choices(upload: Upload) -> Choices:
    roles = upload.draft("roles")
    roles |= {name: str(roles[name]) for name in LEVEL_ROLES if roles.get(name) is not None}
    return Choices(
        upload=upload.id,
        page=secrets.token_hex(8),
        revision=0,
        reading=upload.draft("reading"),
        roles=roles,
        settings=upload.draft("settings"),
        answers=upload.draft("answers"),
    )
