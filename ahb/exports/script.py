"""A Python script that runs the analysis again and compares its numbers with this run's."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from importlib.resources import files
from string import Template

from ahb.fit.fit import Fit
from ahb.settings import SPECS
from ahb.tables.read_options import ReadOptions
from ahb.tables.reading.record import given, record_of


def script_text(fit: Fit, run_file: str) -> str:
    """Users' text enters only as literals, never in a comment or a name. No row enters at all."""
    settings = {name: v for name, v in asdict(fit.settings).items() if SPECS[name].in_form}
    record, used = record_of(fit.table), fit.study.roles.columns
    reading = record.corrections if record else ReadOptions()
    training = (record and record.training) or reading
    notes = record.of_columns(used).notes if record else ()
    source = {
        "outcome_model": fit.provenance.outcome_model,
        "built_in": fit.provenance.built_in_model,
        "has_matches": fit.has_matches,
        "training_table": fit.provenance.separate_training,
        "edited": bool(record and record.changed(used)),
    }
    expected = {name: getattr(fit.effect, name) for name in ("estimate", "se", "low", "high")}
    template = files("ahb.exports").joinpath("reproduce.py.txt").read_text("utf-8")
    return Template(template).substitute(
        run_file=repr(run_file),
        roles=_literal(asdict(fit.study.roles.without_other_labels())),
        settings=_literal(settings),
        reading=_literal(given(reading)),
        training_reading=_literal(given(training) if fit.provenance.separate_training else {}),
        notes="[\n" + "".join(f"    {note.public!r},\n" for note in notes) + "]" if notes else "[]",
        source=_literal(source),
        expected=_literal(expected | {"units": len(fit.units)}),
        versions=_literal(fit.provenance.versions),
    )


def _literal(mapping: Mapping[str, object]) -> str:
    if not (plain := json.loads(json.dumps(mapping))):
        return "{}"
    return "{\n" + "".join(f"    {key!r}: {value!r},\n" for key, value in plain.items()) + "}"
