"""`ahb report` and `ahb export`: a saved run in, a file out."""

import argparse

from ahb.baselines.compare import comparison_notes
from ahb.cli.forest import with_forest
from ahb.cli.verdict import verdict_text
from ahb.diagnostics.characteristics import checked_medians
from ahb.errors import InputError
from ahb.exports.registry import save_export
from ahb.report.briefing.page import refuse_options, save_briefing
from ahb.report.page import pinned_notes, save_report, with_saved_notes
from ahb.storage.file import load_file
from ahb.wording.checks import worded_verdict
from ahb.wording.names import match_named
from ahb.wording.options import flag_of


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
