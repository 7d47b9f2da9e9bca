import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import ahb
from ahb.effects.average import difference_in_means
from ahb.effects.risks import Risk, RiskIntervals
from ahb.study.outcome import Outcome
from tests.invariants import checked_match


def trial(events_treated, treated, events_control, controls):
    t = np.arange(treated + controls) < treated
    y = np.append(np.arange(treated) < events_treated, np.arange(controls) < events_control)
    return pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(t)), "t": t, "y": 1.0 * y})


@pytest.mark.parametrize(
    ("counts", "ends"),
    [
        ((56, 70, 48, 80), (0.0524, 0.3339)),
        ((5, 56, 0, 29), (-0.0381, 0.1926)),
        ((0, 10, 0, 20), (-0.1611, 0.2775)),
        ((10, 10, 0, 20), (0.6791, 1.0)),
    ],
)
def test_two_plain_proportions_get_newcombes_interval(counts, ends):
    """Method 10 in table II of Newcombe (1998), Statistics in Medicine 17:873."""
    arms = [Risk(k / n, k * (n - k) / n**3, n) for k, n in (counts[:2], counts[2:])]
    found = RiskIntervals.of(*arms, arms[0].variance + arms[1].variance, 1.959964)
    assert found.difference == pytest.approx(ends, abs=1e-4)


@pytest.mark.parametrize(("risk", "treated"), [(0.005, 30), (0.005, 200), (0.02, 30), (0.02, 200)])
def test_no_effect_is_rejected_rarely_over_every_possible_count(risk, treated):
    rejected = 0.0
    for ours in range(12):
        for theirs in range(20):
            table = trial(ours, treated, theirs, 300)
            outcome = Outcome("y", table["y"].to_numpy(), 1)
            effect = difference_in_means(table["t"].to_numpy(), outcome).effect("")
            holds = effect.low <= 0 <= effect.high
            assert holds == (effect.ratio_low <= 1 <= effect.ratio_high)
            rejected += (not holds) * binom.pmf(ours, treated, risk) * binom.pmf(theirs, 300, risk)
    assert rejected < 0.07


def test_no_event_in_30_treated_is_no_finding():
    result = checked_match(trial(0, 30, 12, 400), "t", "y", ["x"])
    effect = result.effect
    assert effect.low < effect.estimate < 0 and effect.high > 0.05
    assert abs(effect.estimate) < effect.se
    assert effect.ratio_low == 0 and effect.ratio_high > 2
    assert (result.units.high > 0).all()
    assert (result.compare().high > 0.05).all()
    assert (result.subgroups("x", 2).high.dropna() > 0.05).all()


def test_no_event_among_the_controls_leaves_the_ratio_without_an_end(tmp_path):
    table = trial(9, 60, 0, 300)
    result = checked_match(table, "t", "y", ["x"], predictions=(0 * table.x, 0 * table.x + 0.15))
    effect = result.effect
    assert effect.low > 0 and effect.risk_ratio is None
    assert 1 < effect.ratio_low < effect.ratio_high == np.inf
    assert f"{effect.ratio_low:.2f} or more" in repr(result)
    json.dumps(result.sensitivity(), allow_nan=False)
    result.save(tmp_path / "run.ahb")
    assert ahb.load(tmp_path / "run.ahb").effect == effect
    result.report(tmp_path / "report.html")


def test_an_arm_without_events_gets_no_risk_from_the_other_arms():
    table = trial(0, 150, 0, 150)
    table["y"] = 1.0 * (table["t"] & (table["x"] > -0.5))
    effect = checked_match(table, "t", "y", ["x"]).effect
    assert (effect.control_risk, effect.risk_ratio, effect.ratio_high) == (0, None, np.inf)
