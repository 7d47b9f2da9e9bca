from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import ahb
from ahb.heterogeneity.ranking import Ranking, rank_by_effect
from ahb.heterogeneity.scores import Scores
from ahb.heterogeneity.segments import find_segments, held_out_half, segment_rows
from ahb.heterogeneity.targeting import targeting
from ahb.models.folds import assign_folds
from tests.studies import patients, schools

X = ["x1", "x2", "x3"]


def match(table, covariates=X, **options):
    """The true untreated outcome stands in for both models, so they know of no modifier."""
    known = table["true_y0"], table["true_y0"] + table["true_effect"].mean()
    return ahb.match(table, "t", "y", covariates, predictions=known, solver="fast", **options)


@pytest.fixture(scope="module")
def sloped():
    """The effect rises with x1, which `copy` follows loosely."""
    table = ahb.simulate("linear", 1000, seed=3)
    table["copy"] = table.x1 + np.random.default_rng(0).normal(0, 0.2, len(table))
    return match(table, [*X, "copy"])


def test_the_modifier_comes_first_and_its_stand_in_adds_nothing(sloped):
    found = sloped.heterogeneity()
    first, second, *_ = found.modifiers.itertuples()
    assert found.p_value < 1e-6 and (first.Index, second.Index) == ("x1", "copy")
    assert first.trend == 1 and first.spread == pytest.approx(3 / 12**0.5, rel=0.25)
    assert second.p_value < 0.001 and first.p_beyond < 0.001 and second.p_beyond > 0.05
    assert found.modifiers.loc["x3", "p_value"] > 0.05


def test_segments_hold_every_unit_once_and_cover_their_own_effects(sloped):
    found, fit = sloped.heterogeneity(), sloped.fit
    masks = [
        segment_rows(fit.study, e["splits"]) for e in sloped.annotations.heterogeneity["segments"]
    ]
    assert (np.sum(masks, axis=0) == 1).all() and found.segments.units.sum() == len(sloped.units)
    truth = fit.table.true_effect.to_numpy()[fit.study.positions]
    for rows, line in zip(masks, found.segments.itertuples(), strict=True):
        assert line.units_held_out == (rows & held_out_half(fit))[fit.focal].sum()
        assert abs(line.estimate - truth[rows & fit.study.t].mean()) < 3 * line.se
    assert found.segments.estimate.is_monotonic_decreasing and found.segments_p_value < 0.001


def test_one_half_chooses_the_segments_and_the_other_estimates_them(sloped):
    fit, held = sloped.fit, held_out_half(sloped.fit)
    scores = Scores.of(fit)
    found = find_segments(fit, scores)
    assert (
        find_segments(fit, replace(scores, outcome=np.where(held, -scores.outcome, scores.outcome)))
        == found
    )
    other = ahb.match(
        fit.table.assign(
            y=fit.table.y + 50 * fit.table.index.isin(fit.unit_ids[~held & ~fit.study.t])
        ),
        "t",
        "y",
        fit.study.names,
        predictions=sloped.predictions[["f0", "f1"]].to_numpy().T,
        solver="fast",
    )
    assert other.effect.estimate < fit.effect.estimate - 10
    for ours, theirs in zip(found, find_segments(other.fit, scores), strict=True):
        assert theirs["held_out"]["estimate"] == pytest.approx(
            ours["held_out"]["estimate"], abs=0.3
        )


def test_a_fold_is_ranked_without_its_own_or_later_outcomes(sloped):
    fit, scores = sloped.fit, Scores.of(sloped.fit)
    folds = assign_folds(fit.study, fit.settings.seed)
    flipped = replace(scores, outcome=np.where(folds >= 2, -3 * scores.outcome, scores.outcome))
    ours, theirs = (rank_by_effect(fit, each, lambda share: None) for each in (scores, flipped))
    assert (ours.rows == (folds > 0)).all()
    assert (ours.height == theirs.height)[folds <= 2].all()
    assert np.corrcoef(ours.height[folds == 4], theirs.height[folds == 4])[0, 1] < 0


def test_the_targeting_curve_is_near_the_true_gain_from_either_end(sloped):
    effects = sloped.fit.table.query("t == 1").true_effect.sort_values().to_numpy()
    for better, benefits in (("higher", effects[::-1]), ("lower", -effects)):
        found = sloped.heterogeneity(better=better)
        assert found.targeting_p_value < 1e-6 and len(found.targeting) == 17
        for point in found.targeting.itertuples():
            best = benefits[: round(point.share * len(benefits))].mean() - benefits.mean()
            assert 0 < point.low < point.gain and abs(point.gain - best) < point.high - point.low


def test_a_ranking_of_nothing_but_ties_gains_nothing(sloped):
    n = len(sloped.fit.study)
    found = targeting(sloped.fit, Ranking(np.ones(n, bool), np.zeros(n), np.ones(n)))
    assert found["p_value"] == 0.5
    assert [point["gain"] for point in found["higher"]] == pytest.approx([0] * 17, abs=1e-9)


def test_a_level_and_a_gap_can_be_segments():
    table = ahb.simulate("linear", 800, effect_scale=0)
    rng = np.random.default_rng(1)
    table["site"] = rng.choice(list("ABCDE"), len(table))
    table["test"] = np.where(rng.random(len(table)) < 0.4, np.nan, rng.normal(size=len(table)))
    in_sites = table.site.isin(["B", "D"])
    table["y"] += table.t * (4 * in_sites + 2 * table.test.isna())
    found = match(table, [*X, "site", "test"], incomplete="keep").heterogeneity()
    assert found.modifiers.index[:2].tolist() == ["site", "test"]
    assert found.modifiers.trend.tolist() == [0] * 5
    assert found.segments.estimate.to_numpy() == pytest.approx([6, 4, 2, 0], abs=0.9)
    assert "B or D" in found.segments.rule[0] and "test is missing" in found.segments.rule[0]


def test_the_ranking_finds_a_pattern_that_no_covariate_shows_alone():
    table = ahb.simulate("linear", 800, effect_scale=0, confounding=0)
    table["y"] += table.t * 12 * (table.x1 - 0.5) * (table.x2 - 0.5)
    found = match(table).heterogeneity()
    assert found.p_value < 0.001 < found.modifiers.p_value.min()


@pytest.mark.parametrize("clustered", [False, True])
def test_the_score_test_keeps_its_level(clustered):
    """With skewed noise that grows with the contrast, or that whole schools share."""
    rng, n, z = np.random.default_rng(0), 400, []
    school = np.arange(n) // 10 if clustered else np.arange(n)
    for _ in range(500):
        x, shared = rng.random(n)[school], rng.exponential(size=n)[school] - 1
        treatment = (rng.random(n)[school] < 0.3) - 0.3
        outcome = 2 * treatment + (0.2 + 2 * x) * shared + 0.3 * rng.normal(size=n)
        scores = Scores(outcome, treatment, np.ones(n), np.ones(n), school if clustered else None)
        z.append(scores.slopes(x[:, None]).z[0])
    assert 0.02 < np.mean(np.abs(z) > norm.ppf(0.975)) < 0.085


def test_one_effect_for_all_is_not_called_a_difference():
    table = ahb.simulate("friedman", 600, effect_scale=0)
    found = match(table.assign(y=table.y + 2 * table.t)).heterogeneity()
    assert found.p_value > 0.05 and found.modifiers.spread.isna().all()
    assert "no clear sign" in repr(found) and "not clearly better" in repr(found)


def test_the_order_of_rows_and_saving_change_nothing(sloped, tmp_path):
    sloped.heterogeneity()
    sloped.save(tmp_path / "run.ahb")
    shuffled = match(sloped.fit.table.sample(frac=1, random_state=0), ["copy", *X])
    shuffled.heterogeneity()
    for other in (shuffled, ahb.load(tmp_path / "run.ahb")):
        ours, theirs = sloped.heterogeneity(better="lower"), other.heterogeneity(better="lower")
        for part in ("modifiers", "segments", "targeting"):
            pd.testing.assert_frame_equal(getattr(ours, part), getattr(theirs, part))


@pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
def test_clusters_stay_whole_and_small_or_weighted_studies_get_an_answer():
    clustered = ahb.match(schools(), "t", "y", ["x"], solver="fast")
    assert (
        pd.Series(held_out_half(clustered.fit)).groupby(clustered.fit.study.clusters).nunique() == 1
    ).all()
    roles = {"duration": "months", "horizon": 24, "sample_weight": "sampling", "estimand": "ATE"}
    followed = ahb.match(patients(), "t", "died", ["age", "severity"], solver="fast", **roles)
    assert clustered.heterogeneity().p_value > 0.05 and len(followed.heterogeneity().targeting) > 5
    few = ahb.match(schools(count=6), "t", "y", ["x"], cluster="school_id", solver="fast")
    assert "With only 6 clusters" in repr(few.heterogeneity())
    tiny = match(ahb.simulate("linear", 16, seed=1)).heterogeneity()
    assert tiny.p_value > 0.05 and tiny.segments.empty and tiny.targeting.empty


@pytest.mark.slow
def test_many_covariates_do_not_bring_second_conditions_of_noise():
    rng, n = np.random.default_rng(0), 600
    table = pd.DataFrame(rng.integers(0, 2, (n, 150))).add_prefix("x")
    covariates, t = list(table), np.arange(n) % 2
    table = table.assign(t=t, y=rng.normal(size=n), true_y0=0.0, true_effect=0.0)
    fit = match(table, covariates, n_jobs=1, max_conditions=1, cluster=None).fit
    scores, extra = Scores.of(fit), 0
    planted = 3 * scores.treatment * fit.study.values("x0")
    for noise in rng.normal(size=(8, n)):
        extra += len(find_segments(fit, replace(scores, outcome=planted + noise))) - 2
    assert extra <= 2  # of 16 sides
