"""Under largest widths, a unit is left without a box only if it has none."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.boxes.box_set import BoxStatus
from tests.boxes.enumeration import Small
from tests.boxes.test_solvers import compare_with_enumeration, solve
from tests.invariants import checked_match


def most_matches(x, t, unit, width):
    """By trying every window that starts at a value."""
    matches = x[t != t[unit]]
    windows = [
        [(low <= column) & (column - low <= width) for low in lows if 0 <= own - low <= width]
        for column, own, lows in zip(matches.T, x[unit], map(np.unique, x.T), strict=True)
    ]
    halves = (
        np.array([np.all(each, axis=0) for each in product(*part)], np.float32)
        for part in (windows[:3], windows[3:])
    )
    return int((next(halves) @ next(halves).T).max())


@pytest.mark.parametrize("solver", ["fast", "auto"])
def test_six_widths_and_many_matches_leave_out_only_units_without_a_box(solver):
    draw, names = np.random.default_rng(0), list("abcdef")
    x, t = draw.integers(0, 16, (1800, 6)) / 16, np.arange(1800) < 40
    f = x.sum(axis=1)
    table = pd.DataFrame(x, columns=names).assign(t=t, y=f + draw.normal(size=1800))
    limits = {"max_width": dict.fromkeys(names, 0.5), "min_matches": 75}
    result = checked_match(table, "t", "y", names, predictions=(f, f), solver=solver, **limits)
    expected = {unit for unit in range(40) if most_matches(x, t, unit, 0.5) >= 75}
    assert set(result.units.index) == expected and 10 < len(expected) < 35
    assert not result.fit.boxes.undecided.any()
    with pytest.raises(ahb.InputError, match="has no box"):
        result.box(min(set(range(40)) - expected))


@pytest.mark.parametrize("solver", ["fast", "exact"])
def test_the_most_matches_that_any_box_holds_are_found_and_one_more_is_ruled_out(solver):
    """With a limited category, a free covariate and missing values."""
    for seed in range(25):
        draw = np.random.default_rng(seed)
        x = draw.integers(0, [8, 8, 8, 2, 2], (150, 5)).astype(float)
        x[draw.random(x.shape) < 0.04] = np.nan
        widths, t = np.array([3, 4, 4, 0, np.inf]), draw.random(150) < 0.2
        t[0] = True
        small = Small(x, np.arange(5) == 3, draw.normal(size=(150, 3)), t, 0, widths, 1.0)
        most = int((small.groups(0) & ~t).sum(axis=1).max())
        for small.min_matches in {max(most, 1), most + 1}:
            compare_with_enumeration(small, np.arange(1), solver == "exact", solver=solver)


def test_max_nodes_stops_the_search_and_leaves_units_undecided():
    draw = np.random.default_rng(1)
    x, t = draw.random((2000, 6)), draw.random(2000) < 0.3
    small = Small(x, np.zeros(6, bool), x[:, :3], t, 45, np.full(6, 0.5), np.nan)
    problem, units = small.problem(), np.flatnonzero(t)[:40]
    whole, stopped = (solve(problem, units, np.nan, max_nodes=most) for most in (None, 10))
    assert not whole.undecided.any() and whole.has_box.any()
    assert (stopped.undecided & whole.has_box).any()
    assert (whole.status[stopped.status == BoxStatus.NO_BOX] == BoxStatus.NO_BOX).all()


def test_undecided_units_are_counted_apart_from_those_with_no_box(tmp_path):
    draw, names = np.random.default_rng(1), list("abcdef")
    x, t = draw.random((2000, 6)), np.arange(2000) < 60
    f = x.sum(axis=1)
    table = pd.DataFrame(x, columns=names).assign(t=t, y=f + draw.normal(size=2000))
    limits = {"max_width": dict.fromkeys(names, 0.5), "min_matches": 45, "max_nodes": 200}
    result = checked_match(table, "t", "y", names, predictions=(f, f), **limits)
    status = result.fit.boxes.status
    without, undecided = ((status == s).sum() for s in (BoxStatus.NO_BOX, BoxStatus.UNDECIDED))
    flow = {count.stage: count.treated for count in result.fit.flow}
    assert (flow["unmatched"], flow["undecided"]) == (without, undecided)
    result.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"{without} without a match, {undecided} undecided" in page
    assert f"for want of such a box: {without}." in page
    result.export("rows", tmp_path / "rows.csv")
    assert (pd.read_csv(tmp_path / "rows.csv").ahb_status == "undecided").sum() == undecided
