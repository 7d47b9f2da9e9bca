"""`ahb report` and `ahb export`: a saved run in, a file out."""

import argparse
from pathlib import Path
from typing import Any

from ahb.baselines.compare import comparison_notes
from ahb.cli.forest import add_forest, with_forest
from ahb.cli.options import comma_list
from ahb.cli.verdict import verdict_text
from ahb.diagnostics.characteristics import checked_medians
from ahb.errors import InputError
from ahb.exports.registry import EXPORTS, save_export
from ahb.report.briefing.page import STYLES, refuse_options, save_briefing
from ahb.report.page import pinned_notes, save_report, with_saved_notes
from ahb.storage.file import load_file
from ahb.wording.better import ANSWERS
from ahb.wording.checks import worded_verdict
from ahb.wording.names import match_named
from ahb.wording.options import flag_of


def add_to(commands: Any) -> None:
    report = commands.add_parser("report", help="write a run's report, as one offline HTML file")
    report.set_defaults(run=run_report)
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
        choices=list(ANSWERS),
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
    add_forest(report)

    export = commands.add_parser(
        "export",
        help="write a run's tables for Word, Excel or CSV, or a script that reproduces it",
        epilog="\n".join(f"{what:<16}{export.help}" for what, export in EXPORTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    export.set_defaults(run=run_export)
    add = export.add_argument
    add("file", type=Path, metavar="RUN.ahb")
    add("what", metavar="WHAT", help="one of the exports below")
    add(
        "-o", "--output", type=Path, required=True, metavar="FILE", help=".docx, .xlsx, .csv or .py"
    )
    _add_medians(export)
    add_forest(export)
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


def run_report(arguments: argparse.Namespace) -> None:
    fit, annotations = load_file(arguments.file)
    is_brief = arguments.style == "brief"
    # A name of its own, or it would write over the full report.
    beside = arguments.file.with_name(f"{arguments.file.stem}{'-brief' * is_brief}.html")
    path = arguments.output or beside
    annotations = annotations.changed(better=arguments.better or annotations.better)
    annotations = with_forest(fit, annotations, arguments.forest)
    if arguments.units is True:
        notes = pinned_notes(annotations)
    else:
        rows = [match_named(fit, name).row for name in arguments.units or ()]
        notes = with_saved_notes(annotations, rows)
    if is_brief:
        flags = {name: getattr(arguments, name) for name in ("groups", "all_units", "compare")}
        flags |= {"medians": bool(arguments.medians), "means": arguments.medians is False}
        refuse_options(flags | {"forest": bool(arguments.forest)}, flag_of)
        annotations = save_briefing(path, fit, annotations, notes, arguments.title)
    else:
        annotations = save_report(
            path,
            fit,
            annotations,
            notes,
            groups=arguments.groups,
            all_units=arguments.all_units,
            title=arguments.title,
            run_comparison=arguments.compare,
            medians=checked_medians(fit, arguments.medians),
        )
    holds = "individual records" if notes or arguments.all_units else "aggregates only"
    print(verdict_text(worded_verdict(fit, annotations.placebos, annotations.stability)))
    for note in comparison_notes(fit, annotations.comparison or []):
        print(f"On the other methods: {note}")
    print(f"Wrote {path}. It holds {holds}.")


def run_export(arguments: argparse.Namespace) -> None:
    options = {"medians": arguments.medians, "small_groups": arguments.small_groups}
    if arguments.forest and arguments.what != "paper":
        raise InputError('Only the export "paper" has a place for `forest`.')
    fit, annotations = load_file(arguments.file)
    annotations = with_forest(fit, annotations, arguments.forest)
    save_export(fit, annotations, arguments.what, arguments.output, **options)
    care = " It shows small groups, which may identify people." * arguments.small_groups
    print(f"Wrote {arguments.output}.{care}")
