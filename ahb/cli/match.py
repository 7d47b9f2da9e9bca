"""`ahb match`: a file in, a summary out."""

import argparse
import json
import math
import sys
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from ahb.atomic import check_destination
from ahb.cli.labels import with_flag_labels
from ahb.cli.options import chosen
from ahb.cli.outcomes import with_outcomes
from ahb.cli.verdict import verdict_text
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.pipeline import run_match
from ahb.fit.survival import survival
from ahb.progress import progress_bar
from ahb.storage.annotations import Annotations
from ahb.storage.file import save_file
from ahb.tables.names import column_named
from ahb.tables.reading import read_file
from ahb.tables.reading.record import given
from ahb.wording.checks import worded_findings, worded_verdict
from ahb.wording.options import as_flags
from ahb.wording.outcomes import outcomes_text
from ahb.wording.summary import summary


def run(arguments: argparse.Namespace) -> None:
    roles, settings, options = chosen(arguments)
    files = [arguments.file, *filter(None, [arguments.training])]
    readings = [read_file(file, options) for file in files]
    roles = with_flag_labels(roles, arguments.labels or (), readings[0].table)
    if arguments.output:
        check_destination(arguments.output)
        if arguments.output.exists() and any(map(arguments.output.samefile, files)):
            raise InputError(f'"{arguments.output}" is the data file. Save under another name.')
    for column in arguments.further_outcomes:
        column_named(readings[0].table, column)
    training = readings[1].table if arguments.training else None
    with progress_bar(at_once=True) as progress:
        fit = run_match(readings[0].table, roles, settings, training=training, progress=progress)
    annotations = Annotations()
    try:
        annotations = with_outcomes(fit, annotations, arguments.further_outcomes)
    finally:  # a refused further outcome does not cost the match
        if arguments.output:
            save_file(arguments.output, fit, annotations)

    cautions = [caution for reading in readings for caution in reading.cautions]
    if arguments.json:
        reading = {"corrections": given(options), "notes": readings[0].notes}
        print(json.dumps(_as_json(fit, cautions) | {"reading": reading} | annotations.stored))
        for caution in cautions:
            print(f"Warning: {caution}", file=sys.stderr)
        for finding in worded_findings(fit):
            print(f"{finding.label}: {as_flags(finding.text)}", file=sys.stderr)
    else:
        print(*(f"Warning: {caution}" for caution in cautions), as_flags(summary(fit)), sep="\n")
        if annotations.outcomes:
            print(as_flags(outcomes_text(fit, annotations.outcomes)))
        print(verdict_text(worded_verdict(fit)))


def _as_json(fit: Fit, cautions: list[str]) -> dict[str, Any]:
    analysed = fit.flow[-1]
    return {
        **{name: value for name, value in fit.effect.plain.items() if value is not None},
        "n_treated": analysed.treated,
        "n_control": analysed.control,
        **_survival(fit),
        "steps": {step: effect.estimate for step, effect in fit.steps.items()},
        "share_optimal": float(fit.units["optimal"].mean()),
        "flow": [asdict(count) for count in fit.flow],
        "verdict": worded_verdict(fit),
        "warnings": [*cautions, *(finding.text for finding in worded_findings(fit))],
    }


def _survival(fit: Fit) -> dict[str, Any]:
    """Nothing for another kind of outcome, and only the horizon where there are no curves."""
    roles = fit.study.roles
    if roles.horizon is None:
        return {}
    found: dict[str, Any] = {"horizon": roles.horizon, "time_unit": roles.time_unit}
    with suppress(InputError):
        for name in ("rmst", "hazard_ratio"):
            numbers = asdict(getattr(survival(fit), name))
            found[name] = {key: value for key, value in numbers.items() if math.isfinite(value)}
    return found
