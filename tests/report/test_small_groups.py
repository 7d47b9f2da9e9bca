"""The report's balance and overlap say as much as they can without a count under 10."""

import numpy as np
import pandas as pd
import pytest

from ahb.report.balance import WITHHELD, balance_section
from ahb.report.disclosure import FEWEST_PEOPLE, without_names
from ahb.report.histograms import overlap_histogram
from tests.invariants import checked_match


def matched(table, covariates, **options):
    f = table["x"].to_numpy()
    table = table.assign(y=f + np.random.default_rng(1).normal(size=len(table)))
    return checked_match(table, "t", "y", covariates, predictions=(f, f), solver="fast", **options)


def city_rows(counts, **options):
    """`counts` are the treated and the controls of each city."""
    pairs = [(city, 1 - arm) for city, n in counts.items() for arm in (0, 1) for _ in range(n[arm])]
    table = pd.DataFrame(pairs, columns=["city", "t"])
    table["x"] = np.random.default_rng(0).normal(size=len(table))
    section = balance_section(without_names(matched(table, ["x", "city"], **options).fit, 10), 10)
    assert set(section.figure.data[0].customdata) == {row["name"] for row in section.rows}
    return {row["name"]: row["cells"] for row in section.rows if row["name"].startswith("city")}


@pytest.mark.parametrize(
    ("small", "expected"),
    [
        ({"Eton": (1, 2)}, {"Cork": (30, 50), "a rare level": None}),
        ({None: (2, 1)}, {"Cork": (30, 50), "a rare level": None}),
        ({"Eton": (0, 40)}, {"Cork": (30, 50), "Eton": None}),
        ({f"Isle {k}": (4, 5) for k in range(5)}, {"5 rare levels": None}),
    ],
)
def test_small_levels_are_pooled_and_no_share_is_left_to_subtract(small, expected):
    counts = {"Ayr": (80, 120), "Bath": (60, 90), "Cork": (30, 50)}
    rows, totals = city_rows(counts | small), np.sum([*counts.values(), *small.values()], axis=0)
    kept = {f"city: {city}": n for city, n in counts.items() if city not in expected}
    kept[f"city: {' or '.join(expected)} (pooled)"] = totals - np.sum([*kept.values()], axis=0)
    assert list(rows) == list(kept) and np.min([*kept.values()]) >= FEWEST_PEOPLE
    for name, cells in rows.items():
        assert cells[:2] == [f"{share:.1%}" for share in kept[name] / totals]
        assert WITHHELD not in cells


def test_the_few_who_found_no_match_cannot_be_had_from_before_less_after():
    counts = {"Ayr": (80, 120), "Bath": (60, 90), "Cork": (30, 50), "Eton": (3, 0)}
    rows = city_rows(counts, exact_on=["city"])
    assert rows["city: Ayr"][0] == f"{80 / 173:.1%}"
    assert all(cells[3] == WITHHELD for cells in rows.values())


def test_shares_are_withheld_where_a_pool_would_take_every_level():
    rows = city_rows({"Ayr": (100, 150), "Bath": (2, 3), "Cork": (1, 2)})
    assert len(rows) == 3 and all(cells[:2] == [WITHHELD] * 2 for cells in rows.values())


def test_the_table_keeps_the_confounders_among_many_terms():
    draw, names = np.random.default_rng(0), ["x", *(f"z{k}" for k in range(44))]
    table = pd.DataFrame(draw.normal(size=(500, 45)), columns=names)
    table["t"] = table["x"] + draw.logistic(size=500) > 0.5
    result = matched(table, names)
    gaps = result.balance()[["smd_before", "smd_after"]].abs().max(axis=1)
    shown = {row["name"] for row in balance_section(result.fit, 10).rows}
    assert {"x", *gaps.index[gaps > 0.1]} <= shown < set(gaps.index)


@pytest.mark.parametrize("treated", [45, 300])
def test_both_arms_share_the_overlap_figures_bars(treated):
    t = np.arange(900) < treated
    table = pd.DataFrame({"t": t, "x": np.random.default_rng(0).normal(size=900) + t})
    fit = matched(table, ["x"]).fit
    traces = overlap_histogram(fit, 10).data
    ends = np.unique(traces[0].x)
    assert len(ends) > 2 and all(np.array_equal(trace.x, traces[0].x) for trace in traces)
    for arm, trace in zip((False, True), traces, strict=False):
        logits = fit.predictions.logit[fit.study.t == arm]
        counts = np.bincount(np.searchsorted(ends[1:-1], logits, "right"))
        areas = np.array(trace.y[1:-1:2]) * np.diff(ends)
        assert areas / areas.sum() == pytest.approx(counts / len(logits), abs=2e-3)
        assert counts.min() >= FEWEST_PEOPLE


def test_arms_that_barely_meet_are_not_drawn_as_one_bar():
    t = np.arange(200) < 80
    table = pd.DataFrame({"t": t, "x": np.random.default_rng(0).normal(size=200) + 4 * t})
    assert overlap_histogram(matched(table, ["x"]).fit, 10) is None
