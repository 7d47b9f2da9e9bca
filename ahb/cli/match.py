"""`ahb match`: a file in, a summary out."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ahb.atomic import check_destination
from ahb.boxes.solve import Progress
from ahb.cli.options import (
    add_reading_flags,
    add_setting_flags,
    chosen_reading,
    chosen_settings,
    comma_list,
)
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.pipeline import run_match
from ahb.fit.storage import save_fit
from ahb.fit.words import summary
from ahb.tables.reading import read_file
from ahb.tables.study import Roles


def add_to(commands: Any) -> None:
    parser = commands.add_parser("match", help="match a file and print the effect")
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("file", type=Path, help="a CSV, TSV, Excel, Stata, SPSS, SAS or Parquet file")
    add("--treatment", required=True, metavar="COLUMN")
    add("--outcome", required=True, metavar="COLUMN")
    add("--covariates", required=True, type=comma_list, action="extend", metavar="A,B,C")
    add("--treated", metavar="LEVEL", help="needed unless the levels are 0/1, true/false or yes/no")
    add("--control", metavar="LEVEL", help="needed where the treatment has more than two levels")
    add("--event", metavar="LEVEL", help="the level of a two-valued outcome that counts as 1")
    add("--id-column", metavar="COLUMN", help="a column that labels the units")
    add("--outcome-unit", metavar="UNIT", help="such as $ or kg")
    add("--training", type=Path, metavar="FILE", help="a separate table to train the models on")
    add("--json", action="store_true", help="print one JSON object in place of the summary")
    add("-o", "--output", type=Path, metavar="RUN.ahb", help="save the result")
    add_setting_flags(parser)
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    settings, options = chosen_settings(arguments), chosen_reading(arguments)
    files = [arguments.file, *filter(None, [arguments.training])]
    readings = [read_file(file, options) for file in files]
    if arguments.output:
        check_destination(arguments.output)
        if arguments.output.exists() and any(map(arguments.output.samefile, files)):
            raise InputError(f'"{arguments.output}" is the data file. Save under another name.')
    roles = Roles(
        treatment=arguments.treatment,
        outcome=arguments.outcome,
        covariates=tuple(arguments.covariates),
        treated=arguments.treated,
        control=arguments.control,
        event=arguments.event,
        id_column=arguments.id_column,
        outcome_unit=arguments.outcome_unit,
    )
    training = readings[1].table if arguments.training else None
    with _progress_bar() as progress:
        fit = run_match(readings[0].table, roles, settings, training=training, progress=progress)
    if arguments.output:
        save_fit(fit, arguments.output)

    cautions = [caution for reading in readings for caution in reading.cautions]
    if arguments.json:
        print(json.dumps(_as_json(fit, cautions)))
        for warning in (*cautions, *fit.warnings):
            print(f"Warning: {warning}", file=sys.stderr)
    else:
        print(*(f"Warning: {caution}" for caution in cautions), summary(fit), sep="\n")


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
        **{name: value for name, value in asdict(fit.effect).items() if value is not None},
        "n_treated": analysed.treated,
        "n_control": analysed.control,
        "steps": {step: effect.estimate for step, effect in fit.averages.steps.items()},
        "share_optimal": float(fit.units["optimal"].mean()),
        "flow": [asdict(count) for count in fit.flow],
        "warnings": [*cautions, *fit.warnings],
    }
