"""Whether the form's choices can be run, and what the user should know first."""

from typing import Any, NamedTuple

import pandas as pd

from ahb.errors import CellError, InputError, quoted
from ahb.findings import Finding
from ahb.fit.pipeline import check_inputs
from ahb.fit.refusals import check_installed
from ahb.roles import Roles
from ahb.runs.carried import Carried, outcomes_to_carry
from ahb.runs.run import Run
from ahb.runs.upload import Upload
from ahb.settings import Settings
from ahb.study.labels import study_labels
from ahb.study.screening import repeated_rows, screen_covariates
from ahb.study.study import Study
from ahb.tables.reading import ReadOptions
from ahb.tables.reading.notes import counted
from ahb.wording.sentences import clusters_phrase
from ahb.wording.times import time_in
from callbacks.access import open_item
from callbacks.setup.faults import at_its_field, column_fault, rest_fault, time_fault
from callbacks.setup.form import doubtful_codes, doubtful_numbers, to_settings
from callbacks.setup.roles import Question, question_of
from callbacks.setup.table import Source, per_source, profiles, read_source
from layouts.setup.bar import Remark
from layouts.setup.choices import Choices, timing
from layouts.setup.follow_up import time_source_words

_MOST_CELLS_CHECKED_LIVE = 3_000_000
_MOST_FINDINGS_IN_FULL = 3


class Review(NamedTuple):
    remarks: list[Remark]
    request: tuple[ReadOptions, Roles, Settings] | None = None  # if nothing stands in the way


def review(upload: Upload, choices: Choices, to_run: bool) -> Review:
    try:
        source = read_source(upload, choices)
    except InputError as refusal:
        column = refusal.column if isinstance(refusal, CellError) else None
        remark = Remark("error", f"The file could not be read. {refusal}", column=column)
        mendable = not remark.fields and upload.is_raw_file and upload.format()
        return Review([remark._replace(field="reading") if mendable else remark])
    question = question_of(source, choices)
    if fault := column_fault(source, question.roles, to_run):
        return Review([fault])
    if fault := rest_fault(question, choices) or time_fault(question, choices, to_run):
        return Review([fault])
    try:
        roles = question.as_roles(choices["roles"], source.table)
        settings = to_settings(choices["settings"])
        check_installed(settings)
        study_labels(source.table, roles)
    except InputError as refusal:
        return Review([_refused(refusal)])
    if to_run or len(source.table) * len(roles.covariates) <= _MOST_CELLS_CHECKED_LIVE:
        *warnings, summary = _check(source, question.roles, choices["settings"])
    else:
        text = "This table is large, so it is checked when you run the match."
        warnings, summary = [], Remark("info", text)
    if summary.tone == "error":
        return Review([at_its_field(summary, question)])
    warnings = [*_missing_codes(source, roles), *_ignored_cluster(question), *warnings]
    horizon = roles.horizon and choices["roles"].get("horizon")
    warnings += [Remark("warning", text) for text in doubtful_numbers(choices["settings"], horizon)]
    if roles.cluster is None:
        summary = summary._replace(text=f"{summary.text} No cluster is used or looked for.")
    elif choices["answers"].get("safeguards_added"):
        added = "The earlier run was not checked for clusters or missing confounders. This one is."
        summary = summary._replace(text=f"{summary.text} {added}")
    if count := len(carried_outcomes(choices)):
        again = f"The earlier run's {counted(count, 'further outcome')} will be estimated too."
        summary = summary._replace(text=f"{summary.text} {again}")
    before = timing(choices, roles.treatment, "before")
    if unasked := [name for name in roles.covariates if name not in before]:
        return Review([_timing(unasked, to_run), *warnings, summary._replace(tone="info")])
    if warnings:
        summary = summary._replace(tone="info")
    return Review([*warnings, summary], (source.options, roles, settings))


def carried_outcomes(choices: Choices) -> list[Carried]:
    """Those of the run that the form was filled in from, while that is there."""
    try:
        return outcomes_to_carry(open_item(Run, choices["answers"].get("run"), to_change=True))
    except InputError:
        return []


def _refused(refusal: InputError) -> Remark:
    if isinstance(refusal, CellError):
        return Remark("error", str(refusal), "column_missing", refusal.column)
    return Remark("error", str(refusal))


@per_source
def _check(source: Source, roles: dict[str, Any], settings: dict[str, Any]) -> list[Remark]:
    """Warnings, and last a refusal or the study in a sentence."""
    try:
        study, decisions = check_inputs(source.table, Roles(**roles), to_settings(settings))
    except InputError as refusal:
        return [_refused(refusal)]
    screened = screen_covariates(study)
    texts = [finding.text for finding in screened[:_MOST_FINDINGS_IN_FULL]]
    if others := [name for each in screened[_MOST_FINDINGS_IN_FULL:] for name in each.columns]:
        texts.append(f"Also in doubt: {', '.join(others)}.")
    texts += [finding.text for finding in repeated_rows(study)]
    texts += [finding.text for finding in decisions if finding.level != "note"]
    if (follow_up := study.outcome.follow_up) and not study.roles.time_unit:
        texts.append(
            'Give the `time_unit`, such as "days", or every result will say "by '
            f'{time_in(None, follow_up.horizon)}".'
        )
    summary = Remark("good", _summary(source.table, study, decisions))
    return [*(Remark("warning", text) for text in texts), summary]


def _summary(table: pd.DataFrame, study: Study, decisions: list[Finding]) -> str:
    roles, treated = study.roles, int(study.t.sum())
    text = (
        f"{treated:,} treated ({roles.treatment} = {roles.treated}) and {len(study) - treated:,} "
        f"controls ({roles.control}), on {len(study.covariates):,} "
        f"covariate{'s' * (len(study.covariates) > 1)}."
    )
    if follow_up := study.outcome.follow_up:
        events, censored = int(follow_up.had_event.sum()), int(follow_up.censored.sum())
        text += (
            f" It compares the risk that {roles.outcome} = {roles.event} by "
            f"{time_in(roles.time_unit, follow_up.horizon)}, timed by "
            f"{time_source_words(roles)}: {events:,} event{'s' * (events != 1)}, and "
            f"{f'{censored:,}' if censored else 'none'} censored before then."
        )
    if roles.sample_weight is not None:
        text += f' Rows are weighted by "{roles.sample_weight}".'
    if clusters := clusters_phrase(study):
        text += f" They lie in {clusters}."
    if codes := [each.columns[0] for each in decisions if each.code == "data.codes"]:
        text += f" Matched as categories: {', '.join(codes)}."
    if study.left_out:
        counts = [f"{c.total:,} {c.stage}" for c in study.left_out]
        text += f" Left out of {len(table):,} rows: {', '.join(counts)}."
    return text


def _missing_codes(source: Source, roles: Roles) -> list[Remark]:
    """Likely ones that are not declared, and declared ones that may be lists."""
    found = {
        each.name: each.finding
        for each in profiles(source)
        if each.finding and each.finding.code == "data.missing_code"
    }
    used = roles.outcome, *roles.time_columns, roles.sample_weight, *roles.covariates
    names = [name for name in dict.fromkeys(used) if name is not None and name in found]
    field = "column_missing" if source.upload.is_raw_file else None
    in_full, others = names[:_MOST_FINDINGS_IN_FULL], names[_MOST_FINDINGS_IN_FULL:]
    remarks = [Remark("warning", found[name].text, field, name) for name in in_full]
    if others:
        text = f"There may be undeclared missing codes in {quoted(others)} too."
        remarks.append(Remark("warning", text, field, others[0]))
    for code, column in doubtful_codes(source.options):
        text = f'"{code}" is taken as one missing code. For several, press Enter after each.'
        remarks.append(Remark("warning", text, "column_missing" if column else "missing", column))
    return remarks


def _ignored_cluster(question: Question) -> list[Remark]:
    if question.roles["cluster"] is not None or question.found_cluster is None:
        return []
    text = (
        f'`cluster` is none, but rows with the same "{question.found_cluster}" seem to belong '
        "together. If they do, the intervals will be too narrow."
    )
    return [Remark("warning", text)]


def _timing(unasked: list[str], to_run: bool) -> Remark:
    which = (
        f'whether "{unasked[0]}" was'
        if len(unasked) == 1
        else f"which of {len(unasked):,} covariates were"
    )
    text = f"Before you run it, say {which} measured before the treatment."
    return Remark("error" if to_run else "warning", text, "timing")
