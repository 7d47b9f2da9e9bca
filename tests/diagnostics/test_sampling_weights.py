"""The checks, baselines, exports and report of a run with sampling weights."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import r2_score, roc_auc_score

import ahb
from ahb.baselines.methods import METHODS
from ahb.cli import main
from ahb.diagnostics.strengths import covariate_strengths
from ahb.models.models import Predictions
from ahb.plots.models import model_fit_plot
from ahb.report.aggregates import aggregates
from ahb.roles import Roles
from ahb.study.encoding import build_study
from tests.diagnostics.studies import CITY, messy_table, quick_match

PARTLY = ["full", "prognostic", "cem", "mahalanobis", "propensity"]


@cache
def survey():
    table = messy_table(300)
    rng = np.random.default_rng(1)
    weights = np.round(10 * np.exp(table.age / 20 + rng.normal(size=300) / 2))
    sites = {"site": rng.integers(0, 40, 300), "side": rng.choice(["a", "b"], 300)}
    return table.assign(w=weights, scaled=weights * 1e6 / 7, equal=3.0, **sites)


@cache
def weighted(column="w", cluster=None, **options):
    return quick_match(survey(), sample_weight=column, cluster=cluster, **options)


def every_check(result):
    found = result.sensitivity()
    frames = [result.balance(), result.overlap(), result.model_fit(), result.poorly_matched()]
    frames += [result.compare(), result.subgroups("age", 3), result.subgroups("side")]
    frames += [result.heaviest().drop(columns="sample_weight", errors="ignore")]
    frames += [pd.DataFrame(result.verdict()["findings"]), pd.DataFrame(found["benchmarks"])]
    return [*frames, pd.DataFrame([result.bias_bound(0.1, 0.1)])]


@pytest.mark.parametrize(
    ("one", "other", "cluster"), [("w", "scaled", "site"), ("equal", None, None)]
)
def test_only_the_ratios_of_the_weights_count(one, other, cluster):
    checks = (every_check(weighted(column, cluster)) for column in (one, other))
    for ours, theirs in zip(*checks, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-5, atol=1e-7)


def test_subgroups_are_bands_of_the_population_and_average_to_the_headline():
    result = weighted()
    groups = result.subgroups("age")
    assert groups.share @ groups.estimate == pytest.approx(result.effect.estimate)
    treated = survey()[survey().t == 1]
    upper_quartile = np.quantile(treated.age.repeat(treated.w), 0.75)
    assert groups.units.iloc[-1] == (treated.age > upper_quartile).sum()


def test_model_fit_is_the_populations():
    controls = survey()[survey().t == 0]
    result = weighted()
    assert result.model_fit().r2["control"] == pytest.approx(
        r2_score(controls.y, controls.f0, sample_weight=controls.w)
    )
    assert result.overlap().ess_before["control"] == pytest.approx(
        controls.w.sum() ** 2 / (controls.w**2).sum()
    )
    top = controls[controls.f0.rank(pct=True) > 0.9]
    bands = next(t for t in model_fit_plot(result.fit).data if "Control, band" in (t.name or ""))
    assert bands.y[-1] == pytest.approx(np.average(top.y, weights=top.w))
    assert weighted(outcome="event").model_fit().auc["control"] == pytest.approx(
        roc_auc_score(controls.event, controls.f0, sample_weight=controls.w)
    )


def test_sensitivity_is_that_of_the_population_that_the_sample_stands_for():
    rng = np.random.default_rng(0)
    x, z, noise = rng.random(400) < 0.3, rng.integers(-1, 2, 400), rng.normal(size=400)
    # Those with x have all of the noise, and each stands for five.
    y = x + z + noise * np.where(x, 3, 0.3)
    sample = pd.DataFrame({"x": x, "z": z, "t": rng.random(400) < expit(z / 2 - 1), "y": y})
    sample = sample.assign(f0=x + z, f1=x + z, w=np.where(x, 5, 1))
    whole = sample.loc[sample.index.repeat(sample.w)].reset_index(drop=True)
    runs = [(whole, None), (sample, "w"), (sample, None)]
    results = [quick_match(rows, ["x", "z"], sample_weight=w, cluster=None) for rows, w in runs]
    scales = [result.sensitivity()["scale"] for result in results]
    shares = [covariate_strengths(result.fit)[0]["z"][0] for result in results]
    # A share is judged on rows left out, and in the population their copies stay in.
    for (population, with_weights, without), margin in ((scales, 0.1), (shares, 0.25)):
        assert with_weights == pytest.approx(population, rel=margin)
        assert without != pytest.approx(population, rel=0.25)


@pytest.mark.parametrize("estimand", ["ATT", "ATE"])
def test_baselines_average_by_the_weights_and_mark_what_they_cannot_do(estimand):
    table = survey()
    result = quick_match(table, ["age", "dose"], sample_weight="w", estimand=estimand)
    found = result.compare()
    marked = found.label.str.endswith("(partly weighted)")
    assert found.index[marked].tolist() == found.index[found.note.notna()].tolist() == PARTLY
    for method in PARTLY:
        with pytest.warns(ahb.MatchWarning, match="partly weighted"):
            units = result.baseline_units(method)
        kept = units.effect.dropna()
        means = (units.weight * table.y).groupby(table.t).sum() / len(kept)
        assert found.estimate[method] == pytest.approx(means[1] - means[0])
        assert found.estimate[method] == pytest.approx(
            np.average(kept, weights=table.w[kept.index])
        )
    assert found.worst_smd["naive"] == pytest.approx(result.steps.worst_smd["unmatched"])


def test_coarsened_exact_matching_is_the_weighted_stratified_estimate():
    table = survey().dropna(subset=CITY)
    sums = table.assign(y=table.y * table.w).groupby([CITY, "t"])[["y", "w"]].sum()
    means = (sums.y / sums.w).unstack()
    found = quick_match(table, [CITY], sample_weight="w").compare("cem")
    expected = np.average(means[1] - means[0], weights=sums.w.unstack()[1])
    assert found.estimate["cem"] == pytest.approx(expected)


def test_baselines_cover_the_populations_effect_where_sampling_follows_a_covariate():
    rng, draws = np.random.default_rng(0), 40
    covered = dict.fromkeys(PARTLY, 0)
    for _ in range(draws):
        x, z = rng.uniform(-1, 1, (2, 1000))
        t = rng.random(1000) < expit(x - 0.7)
        y = x + 2 * z + t * (1 + 2 * z) + rng.normal(size=1000) / 2
        table = pd.DataFrame({"x": x, "z": z, "t": t, "y": y, "w": np.exp(1 + z)})
        table = table[rng.random(1000) < 1 / table.w]
        study = build_study(table, Roles("t", "y", ("x", "z"), sample_weight="w", cluster=None))
        x, z = study.x.T
        for method in covered:
            found = METHODS[method][1](study, Predictions(x + 2 * z, x + 4 * z + 1, x), 0)
            # Coarsened exact matching drops units, and its effect is that of the rest.
            truth = np.average(1 + 2 * z, weights=found.weights * study.t) if method == "cem" else 1
            covered[method] += found.effect.low <= truth <= found.effect.high
    assert min(covered.values()) >= 0.85 * draws


def exported(result, what, folder):
    result.export(what, folder / "table.csv")
    return pd.read_csv(folder / "table.csv")


def test_each_export_rebuilds_the_headline_or_the_groups_means(tmp_path):
    table = survey().assign(age=survey().age // 10)  # ties, so that lines stand for many rows
    result = quick_match(table, ["age"], sample_weight="w", estimand="ATE")
    headline = pytest.approx(result.effect.estimate)
    rows = exported(result, "rows", tmp_path)
    assert np.average(rows.ahb_difference, weights=rows.ahb_sample_weight) == headline
    effects = exported(result, "effects", tmp_path).set_index("unit")
    assert np.average(effects.difference, weights=effects.sample_weight) == headline
    pairs = exported(result, "matches", tmp_path)
    gaps = pairs.unit_outcome - pairs.outcome + pairs.predicted - pairs.unit_predicted
    signed = gaps * (2 * pairs.treated - 1)
    assert np.average(signed, weights=pairs.weight * pairs.unit_sample_weight) == headline
    cells = table.groupby(["age", "t"]).w.transform("sum")
    lines = pairs[pairs.stands_for > 1]
    assert len(lines) and lines.sample_weight.tolist() == cells[lines.match].tolist()
    groups = exported(result, "groups", tmp_path).query("treated == 0")
    means = (groups.share * groups.outcome).groupby(groups.unit).sum()
    assert means[effects.index].to_numpy() == pytest.approx(effects.mean_y_control)
    assert groups.sample_weight.tolist() == table.w[groups.member].tolist()
    assert exported(result, "boxes", tmp_path).sample_weight.tolist() == table.w.tolist()


def test_the_report_is_weighted_before_matching_and_marks_the_baselines(tmp_path, capsys):
    result, table = weighted(), survey()
    result.save(tmp_path / "report.ahb")
    assert main(["report", str(tmp_path / "report.ahb"), "--compare"]) == 0
    assert "partly weighted" in capsys.readouterr().out
    page = (tmp_path / "report.html").read_text()
    assert "Propensity score (partly weighted)</th>" in page and "cannot use the weight" in page
    assert "Effective number before matching" in page
    figure = aggregates(result.fit, result.annotations)["figures"]["effects"]["data"][0]
    cate, edge = result.units.cate, (figure["x"][0] + figure["width"][0] / 2)
    areas = np.multiply(figure["y"], figure["width"])
    first = np.average(cate < edge, weights=table.w[cate.index])
    assert areas[0] / areas.sum() == pytest.approx(first, abs=0.02) != (cate < edge).mean()


def test_the_distributions_before_matching_are_weighted():
    result, controls = weighted(), survey()[survey().t == 0]
    shares = controls.w.groupby(controls[CITY], dropna=False).sum() / controls.w.sum()
    assert sorted(result.plot_distribution(CITY).data[0].y) == pytest.approx(sorted(shares))


def test_the_weight_cannot_be_a_placebo():
    with pytest.raises(ahb.InputError, match='"w" is the study\'s sampling weight'):
        weighted().placebo("w")
