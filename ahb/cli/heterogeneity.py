"""`ahb heterogeneity`: whether a saved run's effects differ, and for whom."""

import argparse
import json
from pathlib import Path
from typing import Any

from ahb.api.result import Result
from ahb.atomic import check_destination
from ahb.cli.progress import progress_bar
from ahb.errors import InputError
from ahb.storage.file import load_file
from ahb.wording.better import ANSWERS


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "heterogeneity",
        help="say whether a run's effects differ by more than chance, and for whom",
        description="Prints the test, the modifiers, the segments and the gain from targeting. "
        "The run's file changes only if -o names it.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("file", type=Path, metavar="RUN.ahb")
    add("--better", choices=list(ANSWERS), help="which way of the outcome is the good one")
    add("--json", action="store_true", help="print every number as JSON in place of the text")
    add("-o", "--output", type=Path, metavar="RUN.ahb", help="save the run with what was found")


def run(arguments: argparse.Namespace) -> None:
    result = Result(*load_file(arguments.file))
    if path := arguments.output:
        if path.suffix.lower() != ".ahb":
            raise InputError(f'The run is saved as "{path}", so that name must end in .ahb.')
        check_destination(path)
    with progress_bar() as progress:
        found = result.heterogeneity(better=arguments.better, progress=progress)
    if path:
        result.save(path)
    print(json.dumps(result.annotations.heterogeneity) if arguments.json else found)
