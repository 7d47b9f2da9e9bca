import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import ahb
from ahb.baselines import nearest
from ahb.baselines.compare import compare
from ahb.baselines.methods import METHODS, run_baseline
from ahb.models.models import Predictions
from ahb.roles import Roles
from ahb.study.encoding import build_study
from ahb.study.estimand import ESTIMANDS
from tests.diagnostics.studies import CITY, VARIANTS, messy_table, quick_match, variant

MATCHING = [method for method in METHODS if method != "naive"]


@pytest.mark.parametrize("name", VARIANTS)
def test_unit_effects_and_weights_both_give_the_estimate(name):
    fit, heard = variant(name).fit, []
    records = compare(fit, progress=lambda stage, share: heard.append(share))
    assert json.loads(json.dumps(records, allow_nan=False)) == records
    assert heard == sorted(heard) and heard[-1] == 1
    assert records[0]["estimate"] == fit.effect.estimate
    t, y = fit.study.t, fit.outcome.values
    for record in (record for record in records[1:] if not record["skipped"]):
        found = run_baseline(fit, record["method"])
        means = [np.average(y[arm], weights=found.weights[arm]) for arm in (t, ~t)]
        assert record["estimate"] == pytest.approx(means[0] - means[1])
        assert record["estimate"] == pytest.approx(np.nanmean(found.unit_effects))
        assert record["units_kept"] == np.isfinite(found.unit_effects).sum() <= record["units"]
    assert {record["method"] for record in records if record["skipped"]} <= {"cem"}


@pytest.mark.parametrize("estimand", ["ATT", "ATC", "ATE"])
def test_tied_rows_share_the_match_whatever_their_order(estimand):
    table = messy_table(300).assign(age=lambda rows: rows.age // 10)
    table = table.assign(f0=2 * table.age, f1=2 * table.age + 1)
    cells = table.groupby(["age", "t"]).y.mean().unstack()
    focal = table[table.t.isin({"ATT": [1], "ATC": [0], "ATE": [0, 1]}[estimand])]
    exact = focal.age.map(cells[1] - cells[0]).mean()
    results = [quick_match(rows, ["age"], estimand=estimand) for rows in (table, table[::-1])]
    pd.testing.assert_frame_equal(*(result.compare() for result in results))
    estimates = results[0].compare().estimate
    for method in ("prognostic", "cem", "mahalanobis", "propensity"):
        assert estimates[method] == pytest.approx(exact)
    assert estimates["full"] == pytest.approx(exact, abs=0.1)
    weights = results[0].baseline_units("full").weight
    assert (weights.groupby([table.age, table.t]).nunique() == 1).all()


def test_equally_near_cells_share_the_match():
    links = nearest.nearest_on_score(np.array([2.0, 1, 3, 3, 9]), np.arange(5) == 0)
    assert links.shares.toarray()[0][links.pool_cells] == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0])
    star = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])
    links = nearest.nearest(star, np.arange(7), np.arange(7) == 0)
    assert links.shares.toarray()[0] == pytest.approx([1 / 6] * 6)


@pytest.mark.parametrize("estimand", ["ATT", "ATE"])
def test_intervals_cover_where_matches_are_reused_and_a_plain_one_does_not(estimand):
    rng, draws = np.random.default_rng(0), 100
    covered, plain = dict.fromkeys(MATCHING, 0), 0
    for _ in range(draws):
        x = rng.uniform(-1, 1, 300)
        t = rng.random(300) < expit(1.5 + x)
        table = pd.DataFrame({"x": x, "t": t, "y": x + t + rng.normal(size=300)})
        study = build_study(table, Roles("t", "y", ("x",)), ESTIMANDS[estimand])
        x = study.values("x")
        predictions = Predictions(x, x + 1, 1.5 + x)
        for method in MATCHING:
            found = METHODS[method][1](study, predictions, 0)
            covered[method] += found.effect.low <= 1 <= found.effect.high
        effects = pd.Series(found.unit_effects).dropna()
        plain += abs(effects.mean() - 1) <= 1.96 * effects.sem()
    assert min(covered.values()) >= 0.88 * draws and plain < 0.75 * draws


def test_two_pairs_that_agree_by_chance_do_not_give_a_point_interval():
    site = ["a", "b", *"ccccc", "a", "b", *"ddddd"]
    table = pd.DataFrame({"site": site, "t": [1] * 7 + [0] * 7, "y": [0, 0, 1, 0, 1, 0, 1] * 2})
    cem = quick_match(table.assign(f0=0.4, f1=0.4), ["site"]).compare("cem").loc["cem"]
    assert cem.estimand == "effect among 2 of 7 treated" and cem.low < -0.5 < 0.5 < cem.high


def test_a_method_that_cannot_run_is_skipped_with_its_reason(monkeypatch):
    monkeypatch.setattr(nearest, "MOST_PAIRS", 1000)
    table = variant("ATT").compare()
    assert "the limit is 1,000 pairs" in table.skipped["mahalanobis"]
    assert np.isnan(table.estimate["mahalanobis"]) and np.isfinite(table.estimate["propensity"])
    with pytest.raises(ahb.InputError, match='Choose from "naive"'):
        variant("ATT").compare(["genetic"])


@pytest.mark.parametrize("arm", [0, 1])
def test_one_units_matches_side_by_side(arm):
    result = variant("ATT")
    table = result.fit.table
    unit = table.index[(table.t == arm) & table.dose.notna() & table[CITY].notna()][0]
    found, others = result.compare_unit(unit), table[table.t != arm]
    in_box = result.group(unit).index.intersection(others.index)
    assert set(found.values.loc["AHB"].index) <= set(in_box) and found.box_matches == len(in_box)
    score = table[f"f{1 - arm}"]
    closest = (score[others.index] - score[unit]).abs().nsmallest(3).index
    assert found.values.loc["Prognostic score"].index.tolist() == closest.tolist()
    shown = table.loc[found.values.index.get_level_values("unit")]
    assert found.values["day"].tolist() == shown.day.tolist()
    assert found.differs[CITY].tolist() == (shown[CITY] != table[CITY][unit]).tolist()
    near = (shown.dose - table.dose[unit]).abs() <= table.dose.std(ddof=0) / 4
    assert found.differs["dose"].tolist() == (~near).tolist()
    assert repr(found).count("*") == found.differs.to_numpy().sum() + 1
