"""What a list of runs says about each, read without loading any of their tables."""

import json
import zipfile
from dataclasses import dataclass
from typing import Any

from ahb.errors import InputError
from ahb.fit.storage import FORMAT
from ahb.fit.words import Amounts, effect_amounts
from ahb.runs.records import require_readable
from ahb.runs.run import Run
from ahb.settings import SPECS

_MOST_NAMES = 4


@dataclass(frozen=True)
class Summary:
    run: Run
    question: tuple[str, str]  # the treatment and the outcome; runs that share them share an axis
    estimate: float
    low: float
    high: float
    show: Amounts
    covariates: tuple[str, ...]
    table: int  # a checksum
    choices: dict[str, str]  # by label


def summarise(run: Run) -> Summary:
    require_readable(run.record)
    try:
        with zipfile.ZipFile(run.fit_path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            table = archive.getinfo("table.parquet").CRC
        if manifest["format"] <= FORMAT:
            return _summary(run, manifest, table)
    except Exception as error:  # whatever is wrong with one file, the other runs must be listed
        raise InputError(f'The file of "{run.name}" is damaged.') from error
    raise InputError(f'"{run.name}" was saved by a newer version of AHB. Upgrade to open it.')


def differences(summary: Summary, first: Summary) -> list[str]:
    """How a run departs from the first of its kind."""
    changed = [
        f"{label}: {value}"
        for label, value in summary.choices.items()
        if value != first.choices.get(label)
    ]
    # The ID column is stored as the table's index, so another one changes the checksum too.
    if summary.table != first.table and summary.choices["ID column"] == first.choices["ID column"]:
        changed.insert(0, "Other data")
    for word, these, those in (("Without", first, summary), ("With", summary, first)):
        if names := [name for name in these.covariates if name not in those.covariates]:
            more = f" and {len(names) - _MOST_NAMES:,} more" * (len(names) > _MOST_NAMES)
            changed.insert(0, f"{word} {', '.join(names[:_MOST_NAMES])}{more}")
    return changed


def value_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        return ", ".join(f"{name} {width:g}" for name, width in value.items())
    if isinstance(value, tuple | list):
        return ", ".join(value) or "none"
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _summary(run: Run, manifest: dict[str, Any], table: int) -> Summary:
    roles, settings, provenance = manifest["roles"], manifest["settings"], manifest["provenance"]
    effect = manifest["steps"]["balanced" if settings["adjust"] else "boxes"]
    outcome = roles["outcome"]
    choices = {
        "Treated against control": f"{roles['treated']} against {roles['control']}",
        **{spec.label: value_words(settings.get(n)) for n, spec in SPECS.items() if spec.in_form},
        SPECS["outcome_model"].label: provenance["outcome_model"],
        "Separate training table": value_words(provenance["training"] == "separate table"),
        "ID column": value_words(roles["id_column"]),
        "Rows analysed": f"{run.study_rows():,}",
        **{f"Version of {name}": version for name, version in provenance["versions"].items()},
    }
    if manifest["binary"]:
        outcome = f"the risk of {outcome} = {roles['event']}"
    size = effect["se"] or abs(effect["estimate"]) / 100 or 1
    return Summary(
        run,
        (roles["treatment"], outcome),
        estimate=float(effect["estimate"]),
        low=float(effect["low"]),
        high=float(effect["high"]),
        show=effect_amounts(size, manifest["binary"], roles["outcome_unit"]),
        covariates=tuple(roles["covariates"]),
        table=table,
        choices=choices,
    )
