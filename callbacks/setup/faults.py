"""What is amiss with the form's roles, and the field in which to mend it."""

from typing import Any

from ahb.errors import InputError, quoted
from ahb.tables.limits import MAX_LEVELS
from ahb.tables.reading import ReadOptions
from ahb.wording.options import options_named
from callbacks.setup.form import to_horizon
from callbacks.setup.roles import COLUMN_ROLES, TIME_AND_WEIGHT, Question, time_roles
from callbacks.setup.table import Source
from layouts.parts import Tone
from layouts.setup.bar import Remark
from layouts.setup.choices import Choices

_NOUNS = {"treatment": "treatment", "outcome": "outcome", "id_column": "ID column"}


def column_fault(source: Source, roles: dict[str, Any], to_run: bool) -> Remark | None:
    """The form keeps a choice that does not fit, so that undoing the cause restores it."""
    chosen = {role: [roles[role]] for role in COLUMN_ROLES} | {"covariates": roles["covariates"]}
    absent = {
        name: role
        for role, names in chosen.items()
        for name in names
        if name is not None and name not in source.table
    }
    if absent:
        text = f"As the file is now read, it has no column {quoted(absent, most=4)}. "
        if source.options == ReadOptions():
            return Remark("error", f"{text}Choose again.", next(iter(absent.values())))
        return Remark("error", f"{text}Undo the last correction, or choose again.", "reading")
    if lacking := [role for role in ("treatment", "outcome", "covariates") if not roles[role]]:
        names = [f"the {role}" for role in lacking]
        text = f"Choose {' and '.join(filter(None, [', '.join(names[:-1]), names[-1]]))}."
        return Remark("error" if to_run else "info", text, lacking[0])
    if roles["treatment"] == roles["outcome"]:
        return None  # the study's own refusal comes first
    for role, noun in _NOUNS.items():
        if (name := roles[role]) in roles["covariates"]:
            text = (
                f'"{name}" is both the {noun} and a covariate. Remove it from the covariates, or '
                f"choose another {noun}."
            )
            return Remark("error", text, "covariates")
    return None


def time_fault(question: Question, choices: Choices, to_run: bool) -> Remark | None:
    """A field that is still empty is no error until the user asks to run."""
    if not (asked := time_roles(choices)):
        return None
    roles, (first, *ends) = question.roles, asked
    tone: Tone = "error" if to_run else "info"
    if not roles[first]:
        return Remark(tone, f"Choose the column for `{first}`.")
    if ends and not any(roles[name] for name in ends):
        return Remark(tone, "Choose the column for `end_date`, for `last_contact`, or for both.")
    try:
        horizon = to_horizon(choices["roles"].get("horizon"))
    except InputError as refusal:
        return Remark("error", str(refusal))
    if horizon is None:
        return Remark(tone, "Give the `horizon`: the time by which the risks are compared.")
    return None


def rest_fault(question: Question, choices: Choices) -> Remark | None:
    arms = question.arms
    if not choices["roles"].get("against_rest") or not arms or arms.distinct <= MAX_LEVELS:
        return None
    text = (
        f'"{question.roles["treatment"]}" has {arms.distinct:,} values, which is too many to pool. '
        "Choose the control levels, or another treatment."
    )
    return Remark("error", text, "against_rest")


def at_its_field(remark: Remark, question: Question) -> Remark:
    """Find the field of a refusal that names no option, by the column that it quotes first."""
    roles, text = question.roles, remark.text
    places = {role: text.find(f'"{roles[role]}"') for role in TIME_AND_WEIGHT if roles[role]}
    about = min(
        (role for role in places if places[role] >= 0), key=places.__getitem__, default=None
    )
    if about and remark.column in (None, roles[about]) and not options_named(text):
        # A faulty cell may be mended where the column is read, or by choosing another column.
        return remark._replace(text=f"For `{about}`: {text}")
    if remark.fields:
        return remark
    is_timed = any(roles[role] for role in ("duration", "start_date"))
    if is_timed and not question.events and f'"{roles["outcome"]}"' in text:
        return remark._replace(field="outcome")
    asked = {
        "treated": True,
        "control": question.arms and question.arms.distinct > 2,
        "event": question.events,
    }
    unanswered = [role for role, is_asked in asked.items() if is_asked and roles[role] is None]
    return remark._replace(field=unanswered[0]) if unanswered else remark
