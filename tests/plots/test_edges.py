"""A range that is written down holds exactly the rows that it stands for."""

import json
import re
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.diagnostics.bands import cut
from ahb.plots.axis import covariate_axis
from ahb.plots.balance import distribution_plot
from ahb.plots.brush import brush_axis
from ahb.plots.selection import selected
from ahb.plots.unit_effects import unit_effects
from ahb.report.histograms import effects_histogram
from ahb.tables.covariate import Covariate
from layouts.explore.filters import filter_text, read_selection, write_selection
from tests.plots.results import quick_match

NUMBERS = {
    "earnings": lambda draw: draw.lognormal(8, 1, 400).round(2),
    "negative": lambda draw: -draw.lognormal(11, 1, 400),
    "tiny": lambda draw: draw.normal(size=400) * 1e-200,
    "huge": lambda draw: draw.normal(size=400) * 1e22,
    "far from zero": lambda draw: 1e12 + draw.random(400),
    "neighbouring floats": lambda draw: 1 + draw.integers(0, 40, 400) * 2.0**-52,
    "few": lambda draw: draw.choice([1 / 3, 12345.678, 1e-7], 400),
}


def named_by(label, column, read):
    """`read` gives the last value that a written edge stands for."""
    parts = re.fullmatch(r"(?:(?:over|after) (.+?))?(?:, )?(?:up to (.+))?", label)
    if not parts:
        return column == read(label)
    low, high = parts.groups()
    return (column > read(low) if low else True) & (column <= read(high) if high else True)


@pytest.mark.parametrize("name", NUMBERS)
@pytest.mark.parametrize("bands", [4, 10])
def test_a_bands_label_is_true_of_the_rows_of_both_arms(name, bands):
    values = NUMBERS[name](np.random.default_rng(0))
    groups = cut(Covariate("x", "number"), values, np.arange(100), bands)
    assert len(groups) > 2
    for label, rows in groups:
        assert (named_by(label, values, lambda text: float(text.replace(",", ""))) == rows).all()


@cache
def timed_result():
    """Midnights, later times on the same days, and fractions of a second."""
    table, draw = ahb.simulate("linear", 300), np.random.default_rng(0)
    days = ["2019-12-31", "2020-01-01", "2020-06-01", "2020-06-30", "2020-12-31", "2021-03-05"]
    seconds = draw.choice([0, 0, 0, 0.5, 36_000, 36_030, 86_399.999999], len(table))
    table["seen"] = pd.to_datetime(draw.choice(days, len(table)))
    table["seen"] += pd.to_timedelta((seconds * 1e6).round(), unit="us")
    table["ends"] = draw.choice(np.array(["9999-12-30", "9999-12-31"], "M8[us]"), len(table))
    return quick_match(table, "y", ["seen", "ends", "x1"], solver="fast")


def period_end(text):
    return pd.Period(text, "us" if "." in text else None).end_time


@pytest.mark.parametrize("read", [pd.Timestamp, period_end])
def test_a_date_edge_is_true_as_an_instant_and_as_a_period(read):
    result = timed_result()
    table = result.fit.table
    for label, units in result.subgroups("seen", bands=10).units.items():
        assert (named_by(label, table.seen, read) & (table.t == 1)).sum() == units
    for unit in result.units.index:
        seen = result.box(unit)["seen"]
        if end := re.search(r"seen [≤=] (.+)", seen.text):
            assert (table.seen <= read(end[1])).sum() == (table.seen <= seen.high).sum()


@pytest.mark.parametrize(
    ("column", "low", "high", "beyond", "text"),
    [
        ("seen", None, "2021-03-05", "2021-03-06", "seen ≤ 2021-03-05"),
        ("seen", None, "2020", "2021", "seen ≤ 2020-12-31"),
        ("seen", None, 2019, "2020", "seen ≤ 2019-12-31"),
        ("seen", None, "2020-06", "2020-07", "seen ≤ 2020-06-30"),
        ("seen", None, "2020/6/1", "2020-06-02", "seen ≤ 2020-06-01"),
        ("seen", None, "20200601", "2020-06-02", "seen ≤ 2020-06-01"),
        ("seen", None, "2020-06-01T10:00", "2020-06-01 10:01", "seen ≤ 2020-06-01 10:00:59"),
        ("seen", "2020-06-30", "2020-06-30", "2020-07", "seen = 2020-06-30"),
        ("seen", "2020-06-15", "2020", "2021", "2020-06-15 ≤ seen ≤ 2020-12-31"),
        ("ends", None, "9999-12-30", "9999-12-31", "ends ≤ 9999-12-30"),
    ],
)
def test_a_filter_to_a_date_takes_the_whole_period(column, low, high, beyond, text):
    fit = timed_result().fit
    selection = read_selection(fit, json.dumps([{"column": column, "low": low, "high": high}]))
    dates = fit.table[column]
    expected = (dates >= pd.Timestamp(low or "1900")) & (dates < pd.Timestamp(beyond))
    assert set(fit.unit_ids[selected(fit, selection)]) == set(fit.table.index[expected])
    assert filter_text(fit, selection[0]) == text
    assert read_selection(fit, write_selection(fit, selection)) == selection


@pytest.mark.parametrize("high", ["today", "2020-13", "2020-06-01T10:00+02:00"])
def test_a_filter_to_no_certain_date_is_refused(high):
    with pytest.raises(ahb.InputError, match="a date such as"):
        read_selection(timed_result().fit, json.dumps([{"column": "seen", "high": high}]))


def test_a_brush_that_ends_at_midnight_does_not_take_the_rest_of_the_day():
    fit = timed_result().fit
    axis = covariate_axis(fit, "seen")
    for slot in range(len(axis.values) - 1):
        filters = tuple(brush_axis(axis, (-np.inf, axis.centres[slot])))
        assert read_selection(fit, write_selection(fit, filters)) == filters
        assert (selected(fit, filters) == (axis.slot <= slot)).all()


@pytest.mark.parametrize("figure", [unit_effects, partial(effects_histogram, fewest=10)])
def test_a_bar_of_effects_holds_the_units_that_its_words_name(figure):
    """The outcome is so noisy that the headline has fewer decimals than the bars need."""
    draw = np.random.default_rng(0)
    x, t = draw.random(400), draw.integers(0, 2, 400)
    table = pd.DataFrame({"x": x, "t": t, "y": draw.normal(0, 200, 400)})
    result = quick_match(table, "y", ["x"], (0 * x, 3 * x), gamma=1e4, solver="fast")
    effects, texts = result.units.cate, figure(result.fit).data[0].hovertext
    assert len(texts) > 5 and result.fit.amounts.decimals == 0
    for text in texts:
        count, *ends = map(float, re.findall(r"-?[\d.]+", text.replace("−", "-")))
        low, high = [-np.inf] * ("below" in text) + ends + [np.inf] * ("more" in text)
        assert effects.between(low, high).sum() == count


def test_values_that_share_six_digits_get_their_own_ticks():
    table = ahb.simulate("linear", 120).assign(code=lambda rows: 20_200_101 + rows.index % 3)
    figure = distribution_plot(quick_match(table, "y", ["code"], solver="fast").fit, "code")
    assert figure.layout.xaxis.ticktext == ("20,200,101", "20,200,102", "20,200,103")
