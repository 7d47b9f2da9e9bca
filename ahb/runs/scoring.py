"""The job that scores a browser's list of new people."""

import re
from typing import Any

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.heterogeneity.analysis import find_heterogeneity
from ahb.prediction import predict
from ahb.prediction.files import read_people
from ahb.progress import Progress
from ahb.runs.people import MOST_PEOPLE, PrivateList
from ahb.runs.run import Run
from ahb.runs.tasks import run_fit
from ahb.tables.reading import make_read_options
from ahb.wording.new_people import OTHER_MODELS, scored_lines

_READING, _WORDING = "Reading the list", "Writing the rules"
STAGES = (_READING, *predict.STAGES, _WORDING)
_NAMES_PEOPLE = re.compile(r"(?i:(^|[\W_])(id|name)($|[\W_]))|[a-z](ID|Id)$")


def score_people(
    run: Run,
    progress: Progress,
    key: str,
    name: str,
    reading: dict[str, Any] | None = None,
    id_column: str | None = None,
    unknown_levels: str = "refuse",
) -> None:
    """Without an `id_column` it looks for one. An empty one means that there is none."""
    private, options = PrivateList(run, key), make_read_options(**reading or {})
    private.forget_scores()
    progress(_READING, 0)
    fit = run_fit(run)
    read = read_people(fit, private.source, options, name=name, id_column=id_column or None)
    if len(read.table) > MOST_PEOPLE:
        raise InputError(
            f"The list has {len(read.table):,} people, and this page takes {MOST_PEOPLE:,}. "
            'Download the run, and score the list with the command "ahb predict".'
        )
    own = [each for each in read.table.columns if each not in fit.study.names]
    if id_column is None and (id_column := _likely_id(fit, own)):
        read = read_people(fit, private.source, options, name=name, id_column=id_column)
    scored = predict.score(fit, read.table, unknown_levels == "flag", progress)
    progress(_WORDING, 0)
    lines = scored_lines(fit, scored)
    if run.annotations.heterogeneity is None:  # no ranking is shown without it
        run.annotate("heterogeneity", find_heterogeneity(fit))
    private.save(
        read.table,
        lines,
        columns=own,
        id_column=id_column or None,
        notes=[each for each in read.notes if each not in read.cautions],
        cautions=[*read.cautions, *[OTHER_MODELS] * (not scored.own_models)],
        labels=dict(fit.study.roles.labels),
    )


def _likely_id(fit: Fit, columns: list[str]) -> str | None:
    if (own := fit.study.roles.id_column) in columns:
        return own
    return next(filter(_NAMES_PEOPLE.search, columns), None)
