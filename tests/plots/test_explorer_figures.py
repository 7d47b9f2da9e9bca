"""What the figures draw agrees with the fit."""

import html
import json

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.diagnostics.landmarks import most_constrained
from ahb.fit.unit import unit_match
from ahb.plots import bins, box_map, dimensions, theme, unit_effects
from ahb.plots.axis import covariate_axis, make_axis
from ahb.plots.brush import brush_values
from ahb.plots.selection import Field, selected
from ahb.plots.spans import box_spans, box_widths
from ahb.plots.theme import escape
from ahb.tables.covariate import Covariate
from ahb.wording.names import match_named
from tests.plots.results import CITY, awkward_result, heavy_result, quick_match, steep_result


def trace(figure, name):
    return next(figure.select_traces({"name": name}))


def meets(condition, cells):
    if condition.levels is not None:
        inside = cells.isin(condition.levels)
    elif condition.low is None:
        inside = pd.Series(False, cells.index)
    else:
        inside = cells.between(condition.low, condition.high)
    return inside | (cells.isna() & condition.missing)


@pytest.mark.parametrize("name", ["joined", CITY, "x.2", "age"])
def test_a_point_is_in_a_drawn_box_exactly_when_its_value_is(name):
    result = awkward_result()
    fit, axis = result.fit, covariate_axis(result.fit, name)
    places, rows = axis.place(np.arange(len(fit.study))), fit.focal[::7]
    for row, spans in zip(rows, box_spans(fit, name, rows), strict=True):
        drawn_inside = np.any([(low <= places) & (places <= high) for low, high in spans], axis=0)
        condition = result.box(fit.unit_ids[row])[name]
        assert (drawn_inside == meets(condition, fit.table.loc[fit.unit_ids, name])).all()


def test_the_box_on_hover_is_the_box_on_selection():
    fit = awkward_result().fit
    for unit, box in trace(box_map.box_map(fit, "x.2", CITY), "Treated").customdata[::15]:
        _, layout = box_map.map_unit_parts(fit, "x.2", CITY, match_named(fit, unit))
        drawn = [shape for shape in layout["shapes"] if shape.get("name") == "box"]
        x_spans, y_spans = json.loads(box)
        assert [[s["x0"], s["x1"], s["y0"], s["y1"]] for s in drawn] == [
            x + y for x in x_spans for y in y_spans
        ]


def test_a_tick_stands_where_its_value_does_on_both_sides_of_a_lane():
    column = np.concatenate([np.arange(1001.0), np.full(400, 400.0), [0.5, np.nan]])
    axis = make_axis(Covariate("hours", "number"), column, np.arange(len(column)))
    assert len(axis.lanes) == 2
    assert len(np.unique(axis.place(np.flatnonzero(column == 400)))) == 401
    for positions, texts in axis.tick_sets:
        assert texts.count("400") == texts.count("(missing)") == 1
        for position, text in zip(positions, texts, strict=True):
            slot = -1 if text == "(missing)" else np.searchsorted(axis.values, float(text))
            assert position == pytest.approx(axis.centres[slot])


def test_bins_are_narrow_where_the_curve_is_steep():
    result = steep_result()
    widths = trace(bins.bins(result.fit), "Median width")
    assert widths.y[widths.x > 0.4].min() > 3 * widths.y[widths.x < 0.2].max()
    box = result.box(result.fit.unit_ids[result.fit.focal[0]])["x1"]
    assert box_widths(result.fit, "x1", result.fit.focal[:1]) == [box.high - box.low]
    curve = trace(bins.bins(result.fit), "Predicted if not")
    assert curve.y == pytest.approx(10 * np.minimum(curve.x / 0.3, 1), abs=0.5)


def test_each_effect_is_in_one_bar_whose_unit_lies_in_it():
    result = awkward_result()
    bars = unit_effects.unit_effects(result.fit).data[0]
    assert bars.y.sum() == len(result.units)
    effects = 100 * result.units["cate"][[name for (name,) in bars.customdata]]  # in points
    assert (np.abs(effects - bars.x) <= 0.55 * bars.width).all()


def test_users_text_reaches_no_figure_as_markup():
    fit = awkward_result().fit
    match = unit_match(fit, fit.focal[0])
    for figure in (
        box_map.box_map(fit, CITY, "joined", match),
        dimensions.dimensions(fit, match),
        bins.bins(fit, CITY, match),
    ):
        text = str(json.loads(figure.update_layout(uirevision="").to_json()))
        assert theme.escape(CITY) in text
        assert "<b>city" not in text
        assert "</script>" not in text


def test_a_large_run_is_sampled_says_so_and_keeps_the_group(monkeypatch):
    monkeypatch.setattr(box_map, "MOST_BACKGROUND_POINTS", 100)
    result = quick_match(ahb.simulate("linear", 2_100), "y", ["x1", "x2", "x3"], gamma=0.5)
    fit, unit = result.fit, result.units.index[0]
    match = match_named(fit, str(unit))
    figure = box_map.box_map(fit, match=match)
    assert set(most_constrained(fit)[:2]) == {"x1", "x2"}
    assert [(t.type, len(t.x)) for t in figure.data[:2]] == [("scattergl", 50)] * 2
    members = {int(name) for t in figure.data[2:4] for name, _ in t.customdata}
    assert members == set(result.group(unit).index)
    assert "random sample: 50 of" in box_map.map_notes(fit, "x1", "x2", match)[-1]


def test_constant_empty_and_two_valued_covariates_are_drawn():
    table = ahb.simulate("linear", 80).assign(same=5.0, none=np.nan, two=lambda d: d["x2"] > 0.5)
    fit = quick_match(table, "y", ["x1", "same", "none", "two"]).fit
    match = unit_match(fit, fit.focal[0])
    assert len(trace(dimensions.dimensions(fit, match), "Unit").x) == 4
    for name in fit.study.names:
        for figure in (box_map.box_map(fit, name, name, match), bins.bins(fit, name, match)):
            low, high = figure.layout.xaxis.range
            assert low < trace(figure, "Treated").x.min() <= trace(figure, "Treated").x.max() < high


def test_dollar_signs_are_not_left_for_plotly_to_take_as_a_formula():
    assert html.unescape(escape("$11-$25k")) == "$11-$25k" and "$" not in escape("$11-$25k")


def test_the_map_opens_on_two_quantities_before_a_yes_or_no():
    fit = heavy_result().fit
    assert most_constrained(fit).index("owner") < 2
    assert set(box_map.default_axes(fit)) == {"income", "age"}


def test_the_map_marks_each_match_and_the_heaviest_most():
    result = steep_result()
    unit = result.units.index[3]
    marked = trace(result.plot_box_map(unit), "Its matches")
    assert [int(name) for name, _ in marked.customdata] == result.matches(unit).index.tolist()
    assert marked.marker.size[0] == marked.marker.size.max() > marked.marker.size[-1]


def test_a_heavy_tail_is_squeezed_in_order_and_marked():
    result = heavy_result()
    fit, axis = result.fit, covariate_axis(result.fit, "income")
    income, places = fit.study.values("income"), axis.place(np.arange(len(fit.study)))
    known = ~np.isnan(income)
    assert np.ptp(np.nanquantile(income, (0.05, 0.95))) < 0.02 * np.nanmax(income)
    assert np.ptp(np.quantile(places[known], (0.05, 0.95))) > 0.4 * np.ptp(axis.extent)
    assert (np.argsort(places[known]) == np.argsort(income[known])).all()
    assert places[~known].min() > places[known].max()
    (start, end), layout = axis.tails["higher"], result.plot_box_map(x="income").layout
    assert start < layout.xaxis.tickvals[layout.xaxis.ticktext.index("higher")] < end
    assert (start, end) in [(shape.x0, shape.x1) for shape in layout.shapes]
    assert not covariate_axis(fit, "age").tails
    for row, spans in zip(fit.focal, box_spans(fit, "income", fit.focal), strict=True):
        inside = np.any([(low <= places) & (places <= high) for low, high in spans], axis=0)
        condition = result.box(fit.unit_ids[row])["income"]
        assert (inside == meets(condition, fit.table.loc[fit.unit_ids, "income"])).all()


def test_a_heavy_tail_flattens_neither_the_curve_nor_the_effects():
    result = heavy_result()
    fit, effects = result.fit, result.units["cate"]
    figure = result.plot_bins("income")
    curve = trace(figure, "Predicted if not").y
    assert np.nanmax(curve) - np.nanmin(curve) > 0.5 * np.ptp(figure.layout.yaxis.range)

    bars = result.plot_effects().data[0]
    assert np.histogram(effects, len(bars.y))[0].max() > 0.8 * len(effects)
    assert bars.y.max() < 0.3 * len(effects) and bars.y.sum() == len(effects)
    assert bars.marker.pattern.shape[-1] == "/" and "more than" in bars.hovertext[-1]
    # A brush over the hatched bar takes all that it stands for.
    span = unit_effects.effects_under(fit, bars.x[-1] + np.array([-0.3, 0.3]) * bars.width)
    taken = selected(fit, tuple(brush_values(fit, Field("cate", True), span)))
    assert set(fit.unit_ids[taken]) == set(effects.nlargest(bars.y[-1]).index)
    assert result.plot_effects(effects.idxmax()).layout.shapes[-1].x0 == pytest.approx(bars.x[-1])
