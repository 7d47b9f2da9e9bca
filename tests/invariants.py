"""What must hold of every fit, recomputed slowly from the user's own table with pandas."""

import warnings

import numpy as np
import pandas as pd
import pytest

import ahb


def checked_match(*arguments, **options):
    """`ahb.match`, with the invariants checked. Its warnings are still in `result.warnings`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ahb.MatchWarning)
        result = ahb.match(*arguments, **options)
    check_invariants(result)
    return result


def rows_inside(rows, box, tight=True):
    inside = np.ones(len(rows), bool)
    for name, condition in box.items():
        column = rows.iloc[:, [str(c) for c in rows.columns].index(name)]
        missing = column.isna()
        if condition.levels is not None:
            keys = column.astype(str).str.strip().str.casefold()
            missing |= keys == ""
            meets = keys.isin([str(level).strip().casefold() for level in condition.levels])
        elif condition.low is None:
            meets = pd.Series(False, rows.index)
        else:
            is_date = isinstance(condition.low, pd.Timestamp)
            values = (
                pd.to_datetime(column).dt.tz_localize(None)
                if is_date
                else pd.to_numeric(column).astype(float)
            )
            meets = values.between(condition.low, condition.high)
            ends = values[meets].min(), values[meets].max()
            assert not tight or ends == (condition.low, condition.high)
        inside &= np.where(missing, condition.missing, meets)
    return inside


def check_matches(result, label, others_in_box, close):
    fit, settings, unit = result.fit, result.settings, result.unit(label)
    matches, labels = result.matches(label), fit.unit_ids
    assert matches.index.is_unique and matches.index.isin(others_in_box).all()
    assert (matches.weight > 0).all() and matches.weight.sum() == pytest.approx(1)
    assert matches.weight.is_monotonic_decreasing and (matches.distance >= 0).all()
    wanted = min(settings.n_matches, len(others_in_box)) if settings.adjust else len(others_in_box)
    assert len(matches) >= wanted > (matches.distance < matches.distance.max() - 1e-8).sum()

    i, j = labels.get_loc(label), labels.get_indexer(matches.index)
    y, sign = fit.outcome.values, 1 if fit.study.t[i] else -1
    unseen = result.predictions["f0" if sign == 1 else "f1"].to_numpy()[fit.study.positions]
    outcome = matches.weight @ y[j]
    adjustment = sign * (matches.weight @ unseen[j] - unseen[i]) * settings.adjust
    assert unit.matched_outcome == pytest.approx(outcome, **close)
    assert unit.adjustment == pytest.approx(adjustment, **close)
    assert unit.difference == pytest.approx(sign * (y[i] - outcome) + adjustment, **close)


def check_invariants(result, most_units=12):
    fit, settings, units = result.fit, result.settings, result.units
    rows = fit.table.iloc[fit.study.positions]
    t, y = fit.study.t, fit.outcome.values
    f0, f1, logit = result.predictions.iloc[fit.study.positions].to_numpy().T
    close = {"rel": 1e-7, "abs": 1e-8 * y.std()}
    name = fit.study.roles.sample_weight
    sampling = np.ones(len(y)) if name is None else pd.to_numeric(rows[name]).to_numpy(float)
    of_units = sampling[rows.index.get_indexer(units.index)]

    def mean(values, among):
        return np.average(values[among], weights=sampling[among])

    assert np.isfinite(units.to_numpy(float)).all()
    assert (units.gap >= 0).all() and (units.optimal == (units.gap == 0)).all()

    for label in units.index[:: -(-len(units) // most_units)]:
        unit, i, box = units.loc[label], rows.index.get_loc(label), result.box(label)
        inside = rows_inside(rows, box)
        assert inside[i]
        assert set(result.group(label).index) == set(rows.index[inside])
        rule = {name: condition for name, condition in box.items() if condition.binding}
        assert (rows_inside(rows, rule) == inside).all()
        assert len(box.rule) == len(rule)
        counted = set(rule) - {*settings.exact_on, *(settings.max_width or ())}
        assert len(counted) <= (settings.max_conditions or len(box))
        assert (inside & (t != t[i])).sum() >= settings.min_matches
        if fit.has_matches:
            check_matches(result, label, rows.index[inside & (t != t[i])], close)
        treated, controls = inside & t, inside & ~t
        assert (unit.n_treated, unit.n_control) == (treated.sum(), controls.sum())
        for name in settings.exact_on:
            assert len(np.unique(fit.study.values(name)[inside])) == 1

        raw = mean(y, treated) - mean(y, controls)
        correction = (f1[i] - mean(f1, treated)) - (f0[i] - mean(f0, controls))
        cate = raw + correction * settings.adjust
        assert unit.cate_raw == pytest.approx(raw, **close)
        assert unit.cate == pytest.approx(
            np.clip(cate, -1, 1) if fit.outcome.binary else cate, **close
        )
        assert unit.low <= unit.cate <= unit.high
        d = abs(f0 - f0[i]) + abs(f1 - f1[i]) + fit.scale.logit_factor * abs(logit - logit[i])
        assert unit.objective == pytest.approx((d - unit.gamma)[inside].sum(), **close)

    weights = result.weights.iloc[fit.study.positions].to_numpy()
    focal = rows.index.isin(units.index)
    assert (weights >= 0).all() and result.weights.sum() == pytest.approx(weights.sum())
    assert weights[t].sum() == pytest.approx(len(units)) == weights[~t].sum()
    modelled, left = 0, y
    if settings.adjust:
        modelled, left = mean(f1 - f0, focal), y - np.where(t, f1, f0)
    difference = np.average(left[t], weights=weights[t]) - np.average(left[~t], weights=weights[~t])
    assert result.effect.estimate == pytest.approx(modelled + difference, **close)
    if fit.has_matches:
        average = np.average(units.difference, weights=of_units)
        assert result.effect.estimate == pytest.approx(average, **close)
        if len(units) <= 200:
            shares = dict(zip(units.index, of_units / of_units.mean(), strict=True))
            as_match = pd.concat([result.matches(unit).weight * s for unit, s in shares.items()])
            totals = np.bincount(rows.index.get_indexer(as_match.index), as_match, len(rows))
            assert weights == pytest.approx(totals + focal * sampling / of_units.mean())

    sign = np.where(t[rows.index.get_indexer(units.index)], 1, -1)
    matches = np.where(sign == 1, units.mean_y_control, units.mean_y_treated)
    in_boxes = np.average(
        sign * (y[rows.index.get_indexer(units.index)] - matches), weights=of_units
    )
    assert result.steps.estimate["boxes"] == pytest.approx(in_boxes, **close)
    assert result.flow.loc["read"].sum() == len(fit.table)
