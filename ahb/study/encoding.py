"""From a table and its roles to a study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ahb.errors import InputError
from ahb.roles import AUTO, Roles
from ahb.study.arms import Arms, split_arms, with_levels_in
from ahb.study.cluster_search import find_cluster
from ahb.study.clusters import cluster_cells, cluster_codes, numbered
from ahb.study.durations import check_reach, time_unit
from ahb.study.estimand import ATT, Estimand
from ahb.study.outcome import read_outcome
from ahb.study.response import response_is_selective
from ahb.study.sampling import ZERO_WEIGHT, read_weights
from ahb.study.screening import copied_rows, row_contents
from ahb.study.study import RowCount, Study
from ahb.tables.columns import Column
from ahb.tables.covariate import encode_covariate
from ahb.tables.limits import check_shape
from ahb.tables.names import columns_named, require_frame

OTHER_LEVEL = "other treatment level"


def build_study(table: pd.DataFrame, roles: Roles, estimand: Estimand = ATT) -> Study:
    """Encode the rows that have an arm and an outcome. The table is left as it is."""
    return _encode(table, _checked(roles), estimand, None)


def whole_study(study: Study, table: pd.DataFrame) -> Study:
    """A study's table again, with the rows that were held out or lack a confounder."""
    return _encode(table, study.roles, study.estimand, study)


def encode_like(study: Study, training_table: pd.DataFrame) -> Study:
    """Another table under the study's roles and levels. A level new to the study is missing."""
    require_frame(training_table)
    cluster = study.roles.cluster if study.roles.cluster in set(map(str, training_table)) else None
    # The models use no sampling weights, so the table needs none.
    roles = replace(study.roles, cluster=cluster, sample_weight=None)
    try:
        return _encode(training_table, with_levels_in(training_table, roles), study.estimand, study)
    except InputError as error:
        raise InputError(f"In the training table: {error}") from None


def _checked(roles: Roles) -> Roles:
    treatment, outcome = roles.treatment, roles.outcome
    covariates = tuple(dict.fromkeys(roles.covariates))
    if treatment == outcome:
        raise InputError(f'"{outcome}" cannot be both treatment and outcome. Choose two columns.')
    for role, name in (("treatment", treatment), ("outcome", outcome)):
        if name in covariates:
            raise InputError(f'"{name}" is the {role}. Remove it from the covariates.')
        if name == roles.cluster_column:
            raise InputError(f'"{name}" is the {role}, so it cannot be the cluster too.')
    if not covariates:
        raise InputError("There are no covariates. Choose at least one column to match on.")
    return replace(roles, covariates=covariates)


def _encode(table: pd.DataFrame, roles: Roles, estimand: Estimand, like: Study | None) -> Study:
    require_frame(table)
    names = sorted(roles.covariates)
    columns = columns_named(table, (roles.treatment, roles.outcome, *names))
    if not len(table):
        raise InputError("The table has no rows. Check the file, or the filter that made it.")
    check_shape(len(table), len(names))

    arms = split_arms(Column(columns[roles.treatment]), roles.treated, roles.control)
    in_arms = np.flatnonzero(arms.treated | arms.control)
    outcome = read_outcome(table, roles, in_arms, like.outcome if like else None)
    has_outcome = ~np.isnan(outcome.values)
    if not has_outcome.any():
        raise InputError(
            f'Outcome column "{roles.outcome}" is empty in all {len(in_arms):,} treated and '
            "control rows. Choose another outcome."
        )
    positions, outcome, weightless = in_arms[has_outcome], outcome.take(has_outcome), in_arms[:0]
    if roles.sample_weight is not None:
        weights = read_weights(table, roles, positions)
        positions, weightless = positions[weights > 0], positions[weights == 0]
        outcome = replace(outcome, sampling=weights).take(weights > 0)
    t, y = arms.treated[positions], outcome.values
    if outcome.follow_up:
        check_reach(table, roles, positions, outcome.follow_up, t)

    covariates, values = [], []
    for name in names:
        known = None if like is None else like.covariate(name)
        covariate, encoded = encode_covariate(Column(columns[name], positions), known)
        covariates.append(covariate)
        values.append(encoded)
    cluster, codes = _clusters(table, roles, positions, t, y)
    followed = (outcome.follow_up.durations, outcome.follow_up.events) if outcome.follow_up else ()
    keys = (*values, t, y, *followed, outcome.sampling, codes)
    order = _content_order([key for key in keys if key is not None])
    x = np.empty((len(order), len(names)))
    for position, encoded in enumerate(values):
        x[:, position] = encoded[order]

    if like is None:
        roles = replace(
            roles,
            treated=arms.treated_level,
            control=arms.control_level,
            event=outcome.event,
            time_unit=time_unit(table, roles),
        )
    focal = estimand.is_focal(arms.treated[in_arms])
    among_focal = (Column(columns[name], in_arms[focal]) for name in names)
    selective = response_is_selective(among_focal, has_outcome[focal])
    study = Study(
        replace(roles, cluster=cluster),
        estimand,
        tuple(covariates),
        x,
        t[order],
        outcome.take(order),
        positions[order],
        _left_out(arms, in_arms[~has_outcome], selective, weightless),
    )
    if codes is not None:
        return _clustered(study, numbered(codes[order]))
    if roles.cluster == AUTO and copied_rows(study):
        copies = pd.factorize(row_contents(study, study.outcome.values))[0]
        return _clustered(replace(study, roles=roles), copies)
    return study


def _clusters(
    table: pd.DataFrame, roles: Roles, positions: np.ndarray, t: np.ndarray, y: np.ndarray
) -> tuple[str | None, np.ndarray | None]:
    """The cluster's column, and its codes for the rows at `positions`."""
    name = roles.cluster
    if name == AUTO:
        found = find_cluster(
            table,
            positions,
            t,
            y,
            skip=(roles.treatment, roles.outcome, roles.sample_weight, *roles.time_columns),
            covariates=roles.covariates,
            id_column=roles.id_column,
        )
        return (found.name, found.codes) if found else (None, None)
    if name is None:
        return None, None
    codes = cluster_codes(cluster_cells(table, name), positions)
    if (codes < 0).all():
        raise InputError(f'Cluster column "{name}" is empty. Choose another, or none.')
    return name, codes


def _clustered(study: Study, clusters: np.ndarray) -> Study:
    return replace(study, outcome=replace(study.outcome, clusters=clusters))


def _content_order(keys: list[np.ndarray]) -> np.ndarray:
    # Arrow looks at a later key only to break a tie, where numpy's lexsort sorts by every key.
    table = pa.table({str(position): key for position, key in enumerate(keys)})
    order = pc.sort_indices(table, sort_keys=[(name, "ascending") for name in table.column_names])
    return order.to_numpy().astype(np.intp)


def _left_out(
    arms: Arms, without_outcome: np.ndarray, selective: bool, weightless: np.ndarray
) -> tuple[RowCount, ...]:
    def by_arm(positions: np.ndarray) -> tuple[int, int]:
        return int(arms.treated[positions].sum()), int(arms.control[positions].sum())

    other_level = ~(arms.treated | arms.control | arms.missing)
    counts = (
        RowCount("missing treatment", 0, 0, int(arms.missing.sum())),
        RowCount(OTHER_LEVEL, 0, 0, int(other_level.sum())),
        RowCount("missing outcome", *by_arm(without_outcome), 0, selective),
        RowCount(ZERO_WEIGHT, *by_arm(weightless)),
    )
    return tuple(count for count in counts if count.total)
