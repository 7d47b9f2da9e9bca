"""`ahb match`: a file in, a summary out."""

import argparse
import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ahb.atomic import check_destination
from ahb.cli.labels import with_flag_labels
from ahb.cli.options import add_flags, chosen
from ahb.cli.verdict import verdict_text
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.pipeline import run_match
from ahb.fit.survival import survival
from ahb.progress import Progress
from ahb.storage.annotations import Annotations
from ahb.storage.file import save_file
from ahb.tables.reading import read_file
from ahb.tables.reading.record import given
from ahb.wording.checks import worded_findings, worded_verdict
from ahb.wording.options import as_flags
from ahb.wording.summary import summary


def add_to(commands: Any) -> None:
    parser = commands.add_parser("match", help="match a file and print the effect")
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("file", type=Path, help="a CSV, TSV, Excel, Stata, SPSS, SAS or Parquet file")
    add("--training", type=Path, metavar="FILE", help="a separate table to train the models on")
    add("--json", action="store_true", help="print one JSON object in place of the summary")
    add("-o", "--output", type=Path, metavar="RUN.ahb", help="save the result")
    add_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    roles, settings, options = chosen(arguments)
    files = [arguments.file, *filter(None, [arguments.training])]
    readings = [read_file(file, options) for file in files]
    roles = with_flag_labels(roles, arguments.labels or (), readings[0].table)
    if arguments.output:
        check_destination(arguments.output)
        if arguments.output.exists() and any(map(arguments.output.samefile, files)):
            raise InputError(f'"{arguments.output}" is the data file. Save under another name.')
    training = readings[1].table if arguments.training else None
    with _progress_bar() as progress:
        fit = run_match(readings[0].table, roles, settings, training=training, progress=progress)
    if arguments.output:
        save_file(arguments.output, fit, Annotations())

    cautions = [caution for reading in readings for caution in reading.cautions]
    if arguments.json:
        reading = {"corrections": given(options), "notes": readings[0].notes}
        print(json.dumps(_as_json(fit, cautions) | {"reading": reading}))
        for caution in cautions:
            print(f"Warning: {caution}", file=sys.stderr)
        for finding in worded_findings(fit):
            print(f"{finding.label}: {as_flags(finding.text)}", file=sys.stderr)
    else:
        print(*(f"Warning: {caution}" for caution in cautions), as_flags(summary(fit)), sep="\n")
        print(verdict_text(worded_verdict(fit)))


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """Drawn only where standard error is a terminal."""
    shape = "{desc:<22} {percentage:3.0f}% {bar} {elapsed}"
    with tqdm(total=1.0, bar_format=shape, leave=False, disable=None) as bar:

        def show(stage: str, share: float) -> None:
            bar.n = share
            bar.set_description_str(stage)

        yield show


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
