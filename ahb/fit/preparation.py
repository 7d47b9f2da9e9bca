"""From a table to the study that is matched, with a finding for each thing decided on the way."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ahb.errors import InputError, likely_meant, quoted
from ahb.findings import Finding
from ahb.fit.codes import as_categories, coded_covariates
from ahb.fit.incomplete import judge_gaps
from ahb.roles import AUTO, Roles
from ahb.settings import Settings
from ahb.study.checks import check_study
from ahb.study.clusters import cluster_cells, cluster_codes, count_clusters
from ahb.study.durations import unseen_findings
from ahb.study.encoding import build_study
from ahb.study.estimand import ESTIMANDS
from ahb.study.study import Study


class Prepared(NamedTuple):
    study: Study
    decisions: list[Finding]


def prepare_study(table: pd.DataFrame, roles: Roles, settings: Settings) -> Prepared:
    study = build_study(table, roles, ESTIMANDS[settings.estimand])
    check_study(study, fewest_per_arm=1)
    for name in settings.quantities:
        if name not in study.names:
            way_out = likely_meant(name, study.names) or "Add it to the covariates, or unlist it."
            raise InputError(
                f'There is no covariate "{name}", but it is listed under `quantities`. {way_out}'
            )
    # An exact match needs no type, and a largest width says that it is a quantity.
    settled = {*settings.quantities, *settings.exact_on, *(settings.max_width or ())}
    with threadpool_limits(1, "blas"):
        codes = coded_covariates(study, settled)
        study, for_gaps = without_incomplete(as_categories(study, codes), settings)
    findings = [*for_gaps, *(_codes_finding(study, name) for name in codes)]
    if roles.cluster == AUTO and study.clusters is not None:
        findings.append(_cluster_finding(study))
    findings += unseen_findings(table, study.roles, study.positions, study.outcome.follow_up)
    return Prepared(study, [*findings, *_blank_clusters(table, study)])


def without_incomplete(study: Study, settings: Settings) -> Prepared:
    names, meaning_none = judge_gaps(study) if settings.incomplete == AUTO else ([], [])
    notes = [_blank_finding(name) for name in meaning_none]
    if not names:
        return Prepared(study, notes)
    rows = np.any([np.isnan(study.values(name)) for name in names], axis=0)
    lacking = (
        f"{rows.sum():,} of {len(study):,} rows lack {'one of ' * (len(names) > 1)}{quoted(names)}"
    )
    way_out = (
        "If whoever chose the treatment did not know the value either, or a blank means none, "
        'set `incomplete` to "keep".'
    )
    complete = study.without(rows, "missing confounder", selective=True)
    if complete.t.all() or not complete.t.any():
        raise InputError(f"{lacking}, and those that remain are all of one arm. {way_out}")
    text = (
        f"{lacking}, which bear{'s' * (len(names) == 1)} on both treatment and outcome. They "
        f"would bias the estimate, so they are left out, and the effect is for the rest. {way_out}"
    )
    return Prepared(complete, [Finding("data.incomplete", "caution", text, tuple(names)), *notes])


def _blank_finding(name: str) -> Finding:
    text = (
        f'"{name}" is blank in most rows, and a blank is matched as a level that means none. If it '
        "means unknown, those rows stay confounded by it. To check, match only the other rows."
    )
    return Finding("data.blank_level", "note", text, (name,))


def _codes_finding(study: Study, name: str) -> Finding:
    text = (
        f'"{name}" is matched as a category of {len(study.covariate(name).levels):,} levels: its '
        "whole numbers act as codes, since neighbouring ones are no more alike than distant ones. "
        "To keep it a number, list it under `quantities`."
    )
    return Finding("data.codes", "note", text, (name,))


def _cluster_finding(study: Study) -> Finding:
    name, count = study.roles.cluster_column, count_clusters(study.clusters)
    rows = f'Rows with the same "{name}" belong' if name else "Identical rows are taken to belong"
    text = (
        f"{rows} together, so the intervals count {count:,} clusters and not {len(study):,} "
        "separate rows. If the rows are independent, set `cluster` to none."
    )
    return Finding("data.clusters", "note", text, (name,) if name else ())


def _blank_clusters(table: pd.DataFrame, study: Study) -> list[Finding]:
    if (name := study.roles.cluster_column) is None:
        return []
    blanks = (cluster_codes(cluster_cells(table, name), study.positions) < 0).sum()
    text = f'{blanks:,} rows have no "{name}", and each counts as a cluster of its own.'
    return [Finding("data.blank_cluster", "caution", text, (name,))] if blanks else []
