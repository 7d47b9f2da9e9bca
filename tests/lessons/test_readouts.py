"""For every unit, the sums on show can be redone from their digits, and the sentences agree."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pytest

from ahb.lessons.average import averaged
from ahb.lessons.confounding import STRENGTH, STRENGTHS, confounded, nearest_twins
from ahb.lessons.growth import bowl, grow
from ahb.lessons.playground import Scenario, trial
from ahb.lessons.rounding import adding_up
from ahb.lessons.scoring import contest
from ahb.plots.lessons.boxes import contest_plot
from layouts.learn.algorithm import GAMMA, growth_readout
from layouts.learn.average import average_readout
from layouts.learn.parts import margin
from layouts.learn.playground import contest_readout
from layouts.learn.problem import problem_readout
from layouts.learn.twins import twins_readout

NUMBER = r"-?\d+\.\d\d"


def text(part):
    if isinstance(part, list):
        return " ".join(map(text, part))
    return part.replace("−", "-") if isinstance(part, str) else text(part.children or "")


def value(number):
    return Decimal(text(number.children[1]).replace(",", ""))


def checked_total(readout):
    """The number after "=", which the numbers and signs before it must give."""
    row = readout[0].children
    equals = [text(item) for item in row].index("=")
    *terms, total = (value(item) for item in row[: equals + 2 : 2])
    signs = [1, *({"+": 1, "-": -1}[text(item)] for item in row[1:equals:2])]
    assert sum(sign * term for sign, term in zip(signs, terms, strict=True)) == total, text(row)
    return total


def expect_margin(sentence, words, apart):
    assert apart >= 0
    assert words.format(f"{apart:,}" if apart else "less than 0.01") in sentence


def test_rounded_terms_add_up_and_stay_within_the_last_digit():
    for terms in np.random.default_rng(0).normal(size=(500, 3)):
        first, *others = adding_up(terms.sum(), *terms)
        assert round(first, 2) + sum(others) == pytest.approx(round(terms.sum(), 2))
        assert [first, *others] == pytest.approx(terms, abs=0.01)


def test_the_problem_the_twins_and_the_average():
    for strength in STRENGTHS:
        checked_total(problem_readout(confounded(strength)))
    for unit in confounded(STRENGTH).table.query("t == 1").index:
        checked_total(twins_readout(nearest_twins(unit, 10)))
    shown = averaged("")
    checked_total(average_readout(shown, "average"))
    for unit in shown.fit.units.index[::4]:
        for stage in ("matches", "weights"):
            checked_total(average_readout(averaged(shown.fit.unit_ids[unit]), stage))


def test_each_gain_of_the_algorithm_is_the_difference_of_two_objectives_on_show():
    endings = []
    for unit in bowl().unit_ids[bowl().study.t]:
        growth = grow(unit, GAMMA.default)
        *steps, last = (growth_readout(growth, k) for k in range(1, len(growth.frames)))
        for frame, (before, after) in zip(growth.frames[2:], pairwise(steps), strict=False):
            if frame.kind != "grow":
                gain = checked_total(before) - checked_total(after)
                expect_margin(text(after[1]), " by {}.", gain)
        checked_total(last)
        endings.append(ending := text(last[1]))
        behind = checked_total(steps[-1]) - Decimal(re.search(f"objective ({NUMBER})", ending)[1])
        if behind or " too, " not in ending:
            expect_margin(ending, "fell short by {}.", behind)
    assert any("fell short" in ending for ending in endings)
    box = replace(growth.best.scored, reward=-1.0, cost=0.0)
    assert margin(box, replace(box, cost=0.004)) == "less than 0.01"


def test_the_contest_offers_every_treated_unit_however_few_are_drawn():
    fit = trial(Scenario("box", 200, 1.0, 1.0, 4, 0), 0.5).fit
    treated = sorted(fit.unit_ids[fit.study.t])
    games = [contest(fit, unit) for unit in treated]
    for game in games:
        readout = contest_readout(game, game.attempt(np.array([[0.0, 1.0], [0.0, 1.0]])))
        behind = checked_total(readout) - value(readout[0].children[-1])
        if behind:
            expect_margin(text(readout[1]), "You are {} behind", behind)
    game = min(games, key=lambda game: (game.eligible & fit.study.t).sum())
    assert (game.eligible & fit.study.t).sum() == 1
    assert contest_plot(game, game.best.scored).layout.meta["units"] == list(map(str, treated))
