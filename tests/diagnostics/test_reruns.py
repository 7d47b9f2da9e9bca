import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression

import ahb
from tests.diagnostics.studies import quick_match, variant
from tests.invariants import checked_match


@pytest.fixture(scope="module")
def table():
    """`before` shares a hidden cause with the treatment, and `clean` does not."""
    rng = np.random.default_rng(0)
    x, hidden, *noise = rng.normal(size=(5, 240))
    t = rng.random(240) < expit(x + 1.5 * hidden)
    columns = {"before": x + 2 * hidden + noise[0], "clean": 3 * x + noise[1]}
    return pd.DataFrame({"x": x, "t": t, "y": x + t + noise[2], "f0": x, "f1": x + 1, **columns})


def test_a_placebo_fails_under_hidden_confounding_and_leaves_the_covariates(table):
    result = quick_match(
        table, ["x", "before"], max_width={"before": 3}, quantities=["before"], gamma=0.5
    )
    heard = []
    found = result.placebo("before", progress=lambda stage, share: heard.append(share))
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    assert not found["passed"] and found["dropped"] == ["before"]
    assert "supplied predictions" in found["notes"][0] and "rescaled" in found["notes"][1]
    assert heard == sorted(heard) and heard[-1] == 1
    assert "placebo" in [f["topic"] for f in result.verdict()["findings"][:2]]


def test_a_placebo_passes_without_it_and_uses_the_real_runs_rows(table):
    table = table.assign(y=table.y.mask(table.index < 30))
    found = quick_match(table, ["x"]).placebo("clean", model=LinearRegression())
    direct = checked_match(table[30:], "t", "clean", ["x"], model=LinearRegression(), solver="fast")
    assert found["passed"] and found["unmatched"]["low"] > 0
    assert found["estimate"] == pytest.approx(direct.effect.estimate)


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        ("y", {}, "outcome"),
        ("t", {}, "treatment"),
        ("agee", {}, 'Did you mean "age"'),
        ("age", {"also_drop": ["nothing"]}, "no covariate"),
    ],
)
def test_placebo_refusals(column, options, message):
    with pytest.raises(ahb.InputError, match=message):
        variant("ATT").placebo(column, **options)


@pytest.mark.parametrize("preset", ["default", "published"])
def test_stability_equals_matching_again(table, preset):
    def match(**options):
        options |= {"model": LinearRegression(), "solver": "fast", "preset": preset}
        return checked_match(table, "t", "y", ["x", "clean"], **options)

    heard, result = [], match()
    found = result.stability(
        seeds=1,
        relative_gammas=[0.3],
        model=LinearRegression(),
        progress=lambda stage, share: heard.append(share),
    )
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    again = [r.effect.estimate for r in (result, match(seed=1), match(relative_gamma=0.3))]
    assert [run["estimate"] for run in found["runs"]] == pytest.approx(again)
    assert found["seed_sd"] == pytest.approx(np.std(again[:2], ddof=1))
    assert heard == sorted(heard) and heard[-1] == 1
    assert "pass model=" in result.stability(relative_gammas=[1])["notes"][0]


def test_seeds_are_not_called_stable_when_the_model_cannot_be_refitted():
    found = variant("limited").stability()
    assert found["seed_sd"] is None and "seeds" not in found["text"]
    assert {run["units"] for run in found["runs"]} == {len(variant("limited").units)}
    with pytest.raises(ahb.InputError, match="nothing to vary"):
        variant("limited").stability(relative_gammas=[])
