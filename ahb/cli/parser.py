"""The commands and their flags.

Each names the function that runs it and imports none, so help never waits for a numerical library.
"""

import argparse
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ahb.cli.options import add_flags, add_group, comma_list
from ahb.exports.catalogue import EXPORTS, STYLES
from ahb.prediction.cutoff import Cutoff
from ahb.roles import OUTCOME_ROLES, ROLE_SPECS
from ahb.tables.read_options import ReadOptions
from ahb.wording.options import flag_of

_BETTER = ("higher", "lower")


def command_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ahb", description="Adaptive Hyper-Box matching.")
    parser.add_argument("--version", action="version", version=version("ahb"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("serve", help="start the dashboard")
    _add_match(commands)
    _add_outcomes(commands)
    _add_heterogeneity(commands)
    _add_predict(commands)
    _add_report(commands)
    _add_export(commands)
    return parser


def _add_match(commands: Any) -> None:
    parser = commands.add_parser("match", help="match a file and print the effect")
    parser.set_defaults(run="ahb.cli.match:run")
    add = parser.add_argument
    add("file", type=Path, help="a CSV, TSV, Excel, Stata, SPSS, SAS or Parquet file")
    add("--training", type=Path, metavar="FILE", help="a separate table to train the models on")
    add("--json", action="store_true", help="print one JSON object in place of the summary")
    add("-o", "--output", type=Path, metavar="RUN.ahb", help="save the result")
    further = "more columns to estimate the effect on, with the same matches; see ahb outcomes"
    add("--further-outcomes", type=comma_list, default=[], metavar="A,B", help=further)
    add_flags(parser)


def _add_outcomes(commands: Any) -> None:
    parser = commands.add_parser(
        "outcomes",
        help="add further outcomes to a run, on the same matches, and print them all",
        description="The run is saved with what is added or removed. For a time to an event, "
        "--horizon alone gives the run's own outcome by another time.",
    )
    parser.set_defaults(run="ahb.cli.outcomes:run")
    add = parser.add_argument
    add("file", type=Path, metavar="RUN.ahb")
    add("columns", nargs="*", metavar="COLUMN", help="the outcomes to add")
    add("--remove", action="store_true", help="remove them; with --horizon, only at that time")
    add("--json", action="store_true", help="print a JSON list in place of the text")
    add("-o", "--output", type=Path, metavar="RUN.ahb", help="save there, not over the run")
    group = parser.add_argument_group("what is said of each column that is added")
    for name in OUTCOME_ROLES:
        spec = ROLE_SPECS[name]
        metavar = "X" if spec.kind == "number" else spec.kind.upper()
        kind = float if spec.kind == "number" else str
        group.add_argument(flag_of(name), type=kind, metavar=metavar, help=spec.help)


def _add_heterogeneity(commands: Any) -> None:
    parser = commands.add_parser(
        "heterogeneity",
        help="say whether a run's effects differ by more than chance, and for whom",
        description="Prints the test, the modifiers, the segments and the gain from targeting. "
        "The run's file changes only if -o names it.",
    )
    parser.set_defaults(run="ahb.cli.heterogeneity:run")
    add = parser.add_argument
    add("file", type=Path, metavar="RUN.ahb")
    add("--better", choices=_BETTER, help="which way of the outcome is the good one")
    add("--json", action="store_true", help="print every number as JSON in place of the text")
    add("-o", "--output", type=Path, metavar="RUN.ahb", help="save the run with what was found")


def _add_predict(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="give new people an expected effect, and rank them",
        description="The file is read as the run's own was. The run is not changed.",
    )
    parser.set_defaults(run="ahb.cli.predict:run")
    add = parser.add_argument
    add("saved", type=Path, metavar="RUN.ahb")
    add("file", type=Path, metavar="FILE", help="the new people, with the run's covariates")
    add("-o", "--output", type=Path, metavar="LIST", help="write everyone, as .csv or .xlsx")
    add("--id-column", metavar="COLUMN", help="what names each person; by default, the run's")
    add(
        "--unknown-levels",
        choices=("refuse", "flag"),
        default="refuse",
        help="for a level that the study lacks: refuse the file, or give that person no number",
    )
    add_group(parser, Cutoff, "ranking").add_argument(
        "--better",
        choices=_BETTER,
        help="which outcome is the good one, if the run does not say; nobody is ranked without it",
    )
    add_group(parser, ReadOptions, "reading the file")


def _add_report(commands: Any) -> None:
    report = commands.add_parser("report", help="write a run's report, as one offline HTML file")
    report.set_defaults(run="ahb.cli.share:run_report")
    add = report.add_argument
    add("file", type=Path, metavar="RUN.ahb")
    add("-o", "--output", type=Path, metavar="REPORT.html", help="by default, beside the run")
    add(
        "--style",
        choices=STYLES,
        default="full",
        help="brief: one or two printed pages without jargon, with up to three --units",
    )
    add(
        "--better",
        choices=_BETTER,
        help="which way of the outcome is good, in place of what the run says",
    )
    add(
        "--units",
        type=comma_list,
        nargs="?",
        const=True,
        metavar="A,B",
        help="add these units' matches, which are people's records; alone, the pinned units'",
    )
    add("--groups", action="store_true", help="with --units, add everyone in their boxes too")
    add("--all-units", action="store_true", help="add the box map and every analysed record")
    add("--compare", action="store_true", help="run the other matching methods and add them")
    add("--title", help="the heading, if not the run's name")
    _add_medians(report)
    _add_forest(report)


def _add_export(commands: Any) -> None:
    export = commands.add_parser(
        "export",
        help="write a run's tables for Word, Excel or CSV, or a script that reproduces it",
        epilog="\n".join(f"{what:<16}{export.help}" for what, export in EXPORTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    export.set_defaults(run="ahb.cli.share:run_export")
    add = export.add_argument
    add("file", type=Path, metavar="RUN.ahb")
    add("what", metavar="WHAT", help="one of the exports below")
    add(
        "-o", "--output", type=Path, required=True, metavar="FILE", help=".docx, .xlsx, .csv or .py"
    )
    _add_medians(export)
    _add_forest(export)
    add(
        "--small-groups",
        action="store_true",
        help="in a publication table, show the figures that rest on a few people",
    )


def _add_medians(command: argparse.ArgumentParser) -> None:
    choice = command.add_mutually_exclusive_group()
    choice.add_argument(
        "--medians",
        type=comma_list,
        nargs="?",
        const=True,
        metavar="A,B",
        help="in Table 1, give medians for these numbers and not for the skewed; alone, for all",
    )
    choice.add_argument(
        "--means", dest="medians", action="store_const", const=False, help="give means for all"
    )


def _add_forest(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--forest",
        action="append",
        metavar="COLUMNS",
        help='subgroups to show, in place of those that the run keeps: A,B or "age=35, 50" or '
        '"age=3 bands"; repeat it for more',
    )
