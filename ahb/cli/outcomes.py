"""`ahb outcomes`: add further outcomes to a saved run, remove them, and print them all."""

import argparse
import json
from typing import Any

from ahb.atomic import check_destination
from ahb.diagnostics.outcomes import checked_outcome, further_outcome, own_outcome
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.progress import progress_bar
from ahb.roles import OUTCOME_ROLES
from ahb.storage.annotations import Annotations
from ahb.storage.file import load_file, save_file
from ahb.study.further import further_roles, is_own_outcome
from ahb.wording.options import as_flags
from ahb.wording.outcomes import outcomes_text


def run(arguments: argparse.Namespace) -> None:
    fit, saved = load_file(arguments.file)
    given = {name: getattr(arguments, name) for name in OUTCOME_ROLES}
    given = {name: value for name, value in given.items() if value is not None}
    columns = arguments.columns or [fit.outcome.name] * bool(given)
    path, annotations = arguments.output or arguments.file, saved
    if arguments.output and path.suffix.lower() != ".ahb":
        raise InputError(f'The run is saved as "{path}", so that name must end in .ahb.')
    if columns:
        check_destination(path)
    if not arguments.remove:
        annotations = with_outcomes(fit, annotations, columns, **given)
    elif not columns:
        raise InputError("Name the outcomes to remove.")
    else:
        for column in columns:
            annotations = annotations.without_outcome(column, arguments.horizon)
    if annotations is not saved or arguments.output:
        save_file(path, fit, annotations)
    if arguments.json:
        print(json.dumps([own_outcome(fit), *annotations.outcomes]))
    else:
        print(as_flags(outcomes_text(fit, annotations.outcomes)))


def with_outcomes(
    fit: Fit, annotations: Annotations, columns: list[str], **given: Any
) -> Annotations:
    """Every column is checked before the first is estimated."""
    asked = [further_roles(fit.study.roles, column, **given) for column in columns]
    further = [roles for roles in asked if not is_own_outcome(fit.study, fit.table, roles)]
    for roles in further:
        checked_outcome(fit, roles)
    with progress_bar(at_once=True) as progress:
        for roles in further:
            annotations = annotations.with_outcome(further_outcome(fit, roles, progress))
    return annotations
