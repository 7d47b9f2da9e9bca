import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.fit.pipeline import check_inputs
from ahb.roles import Roles
from ahb.settings import Settings
from tests.invariants import checked_match
from tests.studies import schools


def table_of(seed=0, on_treatment=1.0, on_outcome=2.0, n=600):
    """No effect. `x` is missing for 30% of the rows."""
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=(2, n))
    t = rng.logistic(size=n) < on_treatment * x + z / 2
    y = on_outcome * x + z + rng.normal(size=n)
    return pd.DataFrame({"x": np.where(rng.random(n) < 0.3, np.nan, x), "z": z, "t": t, "y": y})


def rows_kept(table, covariates=("x", "z")):
    return len(check_inputs(table, Roles("t", "y", covariates), Settings()).study)


def test_rows_that_lack_a_confounder_are_left_out_counted_and_named(tmp_path):
    table = table_of()
    result, lacks = checked_match(table, "t", "y", ["x", "z"]), table["x"].isna()
    assert result.effect.low < 0 < result.effect.high
    assert (
        result.effect.estimate == checked_match(table[~lacks], "t", "y", ["x", "z"]).effect.estimate
    )
    assert (result.weights[lacks] == 0).all()
    assert result.flow.loc["missing confounder"].sum() == lacks.sum()
    label = f"effect among {(table.t & ~lacks).sum()} of {table.t.sum()} treated"
    assert result.effect.estimand == result.compare(["propensity"]).estimand.iloc[1] == label
    assert [each.columns for each in result.findings if each.code == "data.incomplete"] == [("x",)]
    result.save(tmp_path / "run.ahb")
    assert repr(ahb.load(tmp_path / "run.ahb")) == repr(result)
    kept = checked_match(table, "t", "y", ["x", "z"], incomplete="keep").effect
    assert kept.estimand == "ATT" and kept.low > 0


@pytest.mark.parametrize("strengths", [(0, 2), (1, 0), (0, 0)])
def test_a_harmless_gap_costs_no_row(strengths):
    assert sum(rows_kept(table_of(seed, *strengths)) == 600 for seed in range(30)) >= 28


def test_a_few_gaps_in_a_confounder_cost_no_row():
    table = table_of(on_outcome=1)
    table = pd.concat([table.dropna(), table[table["x"].isna()].head(6)])
    assert rows_kept(table) == len(table)


def test_small_biases_add_up():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 6))
    t, y = rng.logistic(size=3000) < x.sum(axis=1) / 2, x.sum(axis=1) + rng.normal(size=3000)
    gaps = rng.random(x.shape) < 0.015

    def lost(count):
        table = pd.DataFrame(np.where(gaps & (np.arange(6) < count), np.nan, x)).assign(t=t, y=y)
        return 3000 - rows_kept(table, tuple("012345"))

    assert lost(1) == 0 and lost(6) > 100


def test_a_category_that_confounds_counts_too_unless_a_blank_plainly_means_none():
    rng = np.random.default_rng(0)

    def staged(blank, strength):
        stage, z = rng.integers(-1, 2, 4000), rng.normal(size=4000)
        t, y = rng.logistic(size=4000) < stage / 2, strength * stage + z + rng.normal(size=4000)
        x = np.where(rng.random(4000) < blank, None, np.take(["b", "c", "a"], stage))
        return pd.DataFrame({"x": x, "z": z, "t": t, "y": y})

    assert rows_kept(staged(0.3, 1)) < 3000
    assert rows_kept(staged(0.8, 1)) < 1000
    faint = staged(0.8, 0.15)
    result = checked_match(faint, "t", "y", ["x", "z"], solver="fast", predictions=(faint.z,) * 2)
    assert result.effect.estimand == "ATT"
    assert "data.blank_level" in [finding.code for finding in result.findings]


def test_outcomes_that_are_missing_at_some_covariate_values_rename_the_estimand():
    table = table_of(on_outcome=0).drop(columns="x")
    chance = np.random.default_rng(1).random(600)

    def run(lacks):
        lacking = table.assign(y=table["y"].mask(lacks))
        return checked_match(lacking, "t", "y", ["z"], predictions=(table["z"], table["z"]))

    assert run(chance < 0.2).effect.estimand == "ATT"
    for lacks in (chance < 0.5 * (table["z"] > 0), chance < 0.6 * (table["z"].abs() > 1)):
        result, counts = run(lacks), ((table.t & ~lacks).sum(), table.t.sum())
        assert result.effect.estimand == "effect among {} of {} treated".format(*counts)
        assert "Among {} of the {} treated".format(*counts) in repr(result)
        [dropped] = (f for f in result.verdict()["findings"] if f["code"] == "rows.dropped")
        assert f"{counts[1] - counts[0]} missing outcome" in dropped["text"]


def test_an_imbalance_in_being_missing_is_named_as_that():
    rng = np.random.default_rng(0)
    t, z = np.arange(400) < 150, rng.normal(size=400)
    income = np.where(rng.random(400) < 0.5 * t, np.nan, rng.normal(size=400))
    table = pd.DataFrame({"income": income, "z": z, "t": t, "y": z + rng.normal(size=400)})
    result = checked_match(table, "t", "y", ["income", "z"], predictions=(z, z))
    assert any('"income: missing" still differs' in warning for warning in result.warnings)


def test_a_harmless_gap_in_a_schools_covariate_costs_no_school():
    def keeps_all(seed):
        table, rng = schools(seed, count=40), np.random.default_rng([seed, 1])
        funding = np.where(rng.random(40) < 0.25, np.nan, rng.normal(size=40))
        table["funding"] = funding[table["school_id"]]
        return rows_kept(table, ("x", "funding")) == len(table)

    assert sum(map(keeps_all, range(30))) >= 28


@pytest.mark.parametrize("holdout", [0, 0.3])
def test_a_placebo_is_on_the_runs_own_rows(holdout):
    table = table_of().assign(before=np.random.default_rng(5).normal(size=600))
    result = checked_match(table, "t", "y", ["x", "z"], solver="fast", holdout=holdout)
    assert result.placebo("before")["units"] == len(result.units) < table.dropna()["t"].sum() + 1
