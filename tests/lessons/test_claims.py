"""What the lessons' sentences say holds wherever the controls are put."""

from dataclasses import replace

import numpy as np
import pytest

from ahb.lessons.bins import compare_bins
from ahb.lessons.confounding import STRENGTHS, confounded
from ahb.lessons.playground import SURFACES, Scenario, quick_predictions, trial
from ahb.lessons.scoring import contest, lead
from ahb.plots.lessons.methods import errors_plot
from layouts.learn.bins import SEED
from layouts.learn.playground import SLIDERS, SURFACE, contest_readout

PLAIN = Scenario("box", 200, 1.0, 1.0, 2, 0)


def test_the_naive_difference_is_the_effect_plus_a_head_start_that_confounding_gives():
    studies = [confounded(strength) for strength in STRENGTHS]
    for study in studies:
        assert study.naive == pytest.approx(study.att + study.head_start)
    assert abs(studies[0].head_start) < 0.32  # two standard errors
    assert np.all(np.diff([study.head_start for study in studies]) > 0)


@pytest.mark.parametrize("seed", SEED.values)
def test_no_fixed_width_suits_both_parts_and_boxes_adapt(seed):
    bins = compare_bins(seed)
    assert bins.best_width("flat") >= 3 * bins.best_width("steep")
    assert bins.adaptive.widths["flat"] > 2 * bins.adaptive.widths["steep"]
    for fixed in bins.fixed.values():
        assert any(fixed.errors[part] > error for part, error in bins.adaptive.errors.items())


def test_quick_predictions_leave_out_a_rows_own_outcome():
    fit = trial(PLAIN, None).fit
    y = fit.outcome.values.copy()
    y[7] += 50
    changed = quick_predictions(replace(fit.study, outcome=replace(fit.outcome, values=y)), 0)
    assert changed.f0[7] == pytest.approx(fit.predictions.f0[7])
    assert not np.allclose(changed.f0, fit.predictions.f0)


@pytest.mark.parametrize("surface", SURFACES)
def test_the_playground_answers_at_its_extremes(surface):
    result = trial(Scenario(surface, 200, 0.0, 3.0, 6, 1), 0.5)
    errors = {method.method: method for method in result.errors}
    assert errors["ahb"].kept == result.fit.study.t.sum()
    assert abs(errors["ahb"].average) < abs(errors["naive"].average)
    labels = errors_plot(result).layout.yaxis.ticktext
    assert ["cannot run" in label for label in labels] == [not m.kept for m in result.errors]


def test_no_box_by_hand_beats_a_proven_one_and_its_own_bounds_equal_it():
    game = contest(trial(PLAIN, None).fit, None)
    assert game.best.proven
    same = game.attempt(game.best.scored.bounds)
    assert np.array_equal(same.rows, game.best.scored.rows)
    assert "equalled" in contest_readout(game, same)[1].children[0]
    for bounds in np.sort(np.random.default_rng(0).random((200, 2, 2))):
        attempt = game.attempt(bounds)
        assert game.unit in attempt.rows
        assert attempt.controls < 3 or lead(attempt, game.best.scored) >= 0
    alone = game.attempt(np.array([[1.0, 0.0], [1.0, 0.0]]))
    assert "needs 3 controls" in contest_readout(game, alone)[1].children[0]


@pytest.mark.parametrize("sent", [None, "1e9", 200, ["200"], {}])
def test_a_value_that_no_control_offers_gives_the_default(sent):
    assert [each.read(sent) for each in SLIDERS] == [each.default for each in SLIDERS]
    assert SURFACE.read(sent) == "box"
