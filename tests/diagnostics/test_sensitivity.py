import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge

import ahb
from ahb.diagnostics.sensitivity import e_value
from ahb.diagnostics.strengths import _left_out_errors, _left_out_logits
from tests.diagnostics.studies import quick_match, variant


def planted(covariates, estimand, n=2000, seed=0):
    """No effect at all, and a confounder u that is as strong as x."""
    rng = np.random.default_rng(seed)
    x, noise, u = rng.uniform(-1.7, 1.7, (3, n))
    t = rng.random(n) < expit(0.5 * (x + u) - 0.5)
    table = pd.DataFrame({"x": x, "noise": noise, "u": u, "t": t, "y": x + u + rng.normal(size=n)})
    design = np.column_stack([np.ones(n), table[covariates]])
    for arm in (0, 1):
        table[f"f{arm}"] = design @ np.linalg.lstsq(design[t == arm], table.y[t == arm])[0]
    return quick_match(table, covariates, estimand=estimand, relative_gamma=0.5)


@pytest.mark.parametrize("estimand", ["ATT", "ATC", "ATE"])
def test_the_bound_for_a_hidden_confounder_as_strong_as_a_covariate_holds_its_bias(estimand):
    seen, hidden = planted(["x", "noise", "u"], estimand), planted(["x", "noise"], estimand)
    benchmarks = {b["covariate"]: b for b in hidden.sensitivity()["benchmarks"]}
    twin, bias = benchmarks["x"], hidden.effect.estimate - seen.effect.estimate
    # u is half of what x leaves in the outcome. x is a third of what is left without it.
    assert twin["outcome_share"] == pytest.approx(0.5, abs=0.12)
    assert benchmarks["noise"]["bias"] < 0.02
    shares = twin["outcome_share"], twin["treatment_share"]
    assert hidden.bias_bound(*shares)["bias"] == twin["bias"]
    assert hidden.effect.low > 0 > twin["low"] and twin["erases_estimate"]
    assert bias < twin["bias"] < 2.5 * bias
    assert not hidden.bias_bound(shares[0] / 5, shares[1] / 5)["erases_interval"]


def test_the_robustness_values_are_where_the_bound_reaches_zero():
    result = variant("ATE")
    found = result.sensitivity()
    at_estimate = result.bias_bound(*[found["robustness_value"]] * 2)
    assert at_estimate["bias"] == pytest.approx(result.effect.estimate)
    at_interval = result.bias_bound(*[found["robustness_value_interval"]] * 2)
    assert at_interval["low"] == pytest.approx(0, abs=1e-9)
    assert found["e_value"] is None
    with pytest.raises(ahb.InputError, match="treatment_share"):
        result.bias_bound(0.1, 1)


def test_dropping_a_block_equals_refitting_without_it():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 3))
    y = x @ [3, 2, 1] + rng.normal(size=40) / 10  # so little noise that the least penalty wins
    errors = [
        y[i] - Ridge(0.1).fit(np.delete(x[:, 2:], i, 0), np.delete(y, i)).predict(x[[i], 2:])[0]
        for i in range(40)
    ]
    found = _left_out_errors(x, y, [np.array([True, True, False])], np.ones(40))
    assert found[1] == pytest.approx(np.sum(np.square(errors)))


@pytest.mark.parametrize("ratio", [0.4, 1.0, 3.9])
def test_a_confounder_of_the_e_values_strength_explains_the_ratio(ratio):
    strength = e_value(ratio)
    assert strength**2 / (2 * strength - 1) == pytest.approx(max(ratio, 1 / ratio))


def test_the_risk_ratios_interval_is_the_textbook_one_in_an_experiment():
    rng = np.random.default_rng(0)
    t = rng.random(1000) < 0.5
    y = rng.random(1000) < np.where(t, 0.4, 0.2)
    table = pd.DataFrame({"x": rng.integers(0, 2, 1000), "t": t, "y": y, "f0": 0.2, "f1": 0.4})
    found = quick_match(table, ["x"]).sensitivity()["e_value"]
    se = np.sqrt(sum(1 / y[arm].sum() - 1 / arm.sum() for arm in (t, ~t)))
    assert np.log(found["high"] / found["low"]) == pytest.approx(2 * 1.96 * se, rel=0.03)
    assert found["interval"] == e_value(found["low"]) < found["estimate"]


@pytest.mark.parametrize("strength", [0.5, 30])
def test_the_logits_without_each_block_are_those_of_separate_regressions(strength):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(400, 4)), rng.uniform(0.5, 1.5, 400)
    t = rng.random(400) < expit(strength * x[:, 0] + x[:, 1] - 1)
    blocks = [np.arange(4) == 0, np.arange(4) > 1, np.ones(4, bool)]
    *found, constant = _left_out_logits(x, t, blocks, weights)
    model = LogisticRegression(solver="newton-cholesky", tol=1e-12)
    for logits, own in zip(found, (x, x[:, 1:], x[:, :2]), strict=True):
        assert logits == pytest.approx(model.fit(own, t, weights).decision_function(own), abs=2e-3)
    assert expit(constant) == pytest.approx(np.average(t, weights=weights), abs=1e-4)
