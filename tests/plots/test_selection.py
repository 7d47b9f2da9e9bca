"""Selections hold the rows that pandas finds, and figures follow them."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.diagnostics.landmarks import landmarks
from ahb.plots import bins, box_map, dimensions, unit_effects
from ahb.plots.axis import covariate_axis
from ahb.plots.brush import brush_axis, brush_outcome, brush_values
from ahb.plots.selection import Field, refined, selected
from ahb.plots.selection_effect import selection_effect
from ahb.runs.run import Run
from ahb.runs.shares import for_readers
from layouts.explore.filters import filter_text, read_selection, write_selection
from layouts.explore.headline import headline
from tests.plots.results import CITY, awkward_result, quick_match, steep_result


def read(fit, *filters):
    return read_selection(fit, json.dumps(filters))


def labels(fit, selection):
    return set(fit.unit_ids[selected(fit, selection)])


@pytest.mark.parametrize(
    ("asked", "text", "rows"),
    [
        (
            {"column": "age", "low": 25, "high": "30"},
            "25 ≤ age ≤ 30",
            lambda d: d["age"].between(25, 30),
        ),
        ({"column": "x.2", "high": 0}, "x.2 ≤ 0", lambda d: d["x.2"] <= 0),
        (
            {"column": "x.2", "low": 0.5, "missing": True},
            "x.2 ≥ 0.5, or missing",
            lambda d: ~(d["x.2"] < 0.5),
        ),
        (
            {"column": "x.2", "levels": [], "missing": True},
            "x.2 is missing",
            lambda d: d["x.2"].isna(),
        ),
        ({"column": CITY, "levels": ["Lyon"]}, f"{CITY} is Lyon", lambda d: d[CITY] == "Lyon"),
        (
            {"column": "joined", "low": "2021-03-01"},
            "joined ≥ 2021-03-01",
            lambda d: d["joined"] >= "2021-03-01",
        ),
        ({"column": "t", "levels": ["0"]}, "t is 0", lambda d: d["t"] == 0),
        ({"column": "ok", "levels": ["Yes"]}, "ok is Yes", lambda d: d["ok"] == "Yes"),
        (
            {"column": "age", "low": "3e1", "high": "10,000"},
            "30 ≤ age ≤ 10,000",
            lambda d: d["age"] >= 30,
        ),
        ({"column": "x3", "low": "0,5"}, "x3 ≥ 0.5", lambda d: d["x3"] >= 0.5),
    ],
)
def test_a_filter_holds_the_rows_that_its_words_name(asked, text, rows):
    fit = awkward_result().fit
    selection = read(fit, asked)
    assert labels(fit, selection) == set(fit.table.index[rows(fit.table)])
    assert filter_text(fit, selection[0]) == text
    assert read_selection(fit, write_selection(fit, selection)) == selection


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"column":"age","lo', "damaged"),
        ('{"column":"age"}', "damaged"),
        ('[{"column":"nobody","low":1}]', 'no column "nobody"'),
        ('[{"column":"age","low":"1,5,0"}]', "plain number"),
        ('[{"column":"age","low":"nan"}]', "plain number"),
        ('[{"column":"age","low":3,"high":2}]', "ends before it starts"),
        ('[{"column":"joined","low":"01/02/2020"}]', "a date such as"),
        (json.dumps([{"column": CITY, "levels": ["Paris"]}]), 'no level "Paris"'),
    ],
)
def test_a_selection_that_cannot_be_read_is_refused(text, cause):
    with pytest.raises(ahb.InputError, match=cause):
        read_selection(awkward_result().fit, text)


@pytest.mark.parametrize("name", ["joined", CITY, "x.2", "age"])
def test_a_brush_takes_the_points_under_it_and_only_their_ties(name):
    fit, draw = awkward_result().fit, np.random.default_rng(1)
    axis = covariate_axis(fit, name)
    places, tried = axis.place(np.arange(len(fit.study))), 0
    for low, high in np.sort(draw.choice(places, (60, 2))):
        if filters := brush_axis(axis, (low - 1e-9, high + 1e-9)):
            selection = read_selection(fit, write_selection(fit, refined((), filters)))
            under = (low <= places) & (places <= high)
            assert (selected(fit, selection) == np.isin(axis.slot, axis.slot[under])).all()
            tried += 1
    assert tried > 30


def test_a_brush_over_all_levels_takes_the_old_condition_away():
    fit = awkward_result().fit
    axis = covariate_axis(fit, CITY)
    on_age, on_city = read(fit, {"column": "age", "low": 25}, {"column": CITY, "levels": ["Lyon"]})
    assert refined((on_age, on_city), brush_axis(axis, axis.extent)) == (on_age,)


def test_a_column_outside_the_analysis_selects_as_in_subgroups_but_not_for_a_reader():
    result = awkward_result()
    fit, asked = result.fit, {"column": "x3", "low": 0.5}
    record = selection_effect(fit, read(fit, asked))
    assert record == result.subgroup(fit.table["x3"] >= 0.5, chosen_on="x3")
    assert record["estimate"] is not None and "not a covariate" in record["note"]
    with pytest.raises(ahb.InputError, match='no column "x3"'):
        read(for_readers(fit), asked)


def test_a_selection_of_levels_outlasts_new_labels():
    fit = awkward_result().fit.relabelled({"ok=Yes": "Cured", "t=1": "Drug"})
    selection = read(fit, {"column": "ok", "levels": ["Yes"]}, {"column": "t", "levels": ["1"]})
    assert [filter_text(fit, each) for each in selection] == ["ok is Cured", "t is Drug"]


def test_a_brush_among_the_risks_selects_no_outcome():
    fit = awkward_result().fit
    assert brush_outcome(fit, (0.3, 0.9)) == []
    assert [each.levels for each in brush_outcome(fit, (0.3, 1.02))] == [("Yes",)]


def test_effects_on_a_risk_are_selected_in_points():
    result = awkward_result()
    chosen = labels(result.fit, read(result.fit, {"measure": "cate", "low": 50}))
    assert chosen == set(result.units.index[result.units["cate"] >= 0.5]) != set()


def test_only_a_selection_on_covariates_gets_an_effect():
    result = steep_result()
    fit, table = result.fit, result.fit.table
    record = selection_effect(fit, read(fit, {"column": "x1", "low": 0.5}))
    assert record["estimate"] is not None
    assert record == result.subgroup(table["x1"] >= 0.5, chosen_on="x1")
    middle = result.units["cate"].median()
    on_effects = tuple(brush_values(fit, Field("cate", True), (middle, np.inf)))
    assert labels(fit, on_effects) == set(result.units.index[result.units["cate"] >= middle])
    for selection in (
        on_effects,
        read(fit, {"column": "x1", "low": 0.2}, {"column": "y", "low": table["y"].median()}),
        read(fit, {"measure": "low", "high": result.units["low"].median()}),
    ):
        record = selection_effect(fit, selection)
        assert record["units"] > 30
        assert record["estimate"] is None
        assert "chosen for their luck" in record["reason"]


def test_a_column_named_like_a_measure_stays_apart_from_it():
    result = quick_match(ahb.simulate("linear", 150).rename(columns={"x1": "low"}), "y", ["low"])
    fit = result.fit
    assert selection_effect(fit, read(fit, {"column": "low", "low": 0.2}))["reason"] is None
    assert "luck" in selection_effect(fit, read(fit, {"measure": "low", "low": -99}))["reason"]


@pytest.mark.parametrize("oldest", [24, 0])
def test_every_figure_follows_a_selection_even_an_empty_one(oldest):
    fit = awkward_result().fit
    selection = read(fit, {"column": "age", "high": oldest})
    inside = labels(fit, selection)
    for figure in (box_map.box_map(fit, selection=selection), bins.bins(fit, selection=selection)):
        grey, *arms = ({point[0] for point in trace.customdata} for trace in figure.data[:3])
        assert (set.union(*arms), grey) == (inside, set(fit.unit_ids) - inside)
    assert sum(unit_effects.unit_effects(fit, selection=selection).data[1].y) == len(inside)
    whole, part = dimensions.dimensions(fit, selection=selection).data[:2]
    tops = pd.DataFrame({"whole": whole.y, "part": part.y}).dropna()  # y runs downwards
    assert (tops["part"] >= tops["whole"]).all()
    assert (tops["part"] > tops["whole"]).any()


@pytest.mark.parametrize("made", [steep_result, awkward_result])
def test_the_boxes_served_are_those_that_hold_the_unit(made):
    result = made()
    fit, arms = result.fit, result.fit.table["t"]
    groups = {unit: result.group(unit) for unit in result.units.index}
    for unit in fit.table.index[::40]:
        expected = {
            owner: 1 / (group["t"] == arms[unit]).sum()
            for owner, group in groups.items()
            if unit in group.index and arms[owner] != arms[unit]
        }
        weights = result.serves(unit)["weight"]
        assert weights.to_dict() == pytest.approx(expected)
        in_boxes = fit.in_boxes.weights[fit.row_of(unit)]
        assert weights.sum() + (unit in groups) == pytest.approx(in_boxes)


def test_the_worst_matched_unit_is_furthest_from_its_group_in_predictions():
    result = steep_result()
    f = result.predictions

    def mismatch(unit):
        group = result.group(unit)
        sides = (("f1", group.index[group["t"] == 1]), ("f0", group.index[group["t"] == 0]))
        return sum(abs(f[name][unit] - f[name][rows].mean()) for name, rows in sides)

    worst = result.fit.unit_ids[landmarks(result.fit.units)["worst"]]
    assert worst == max(result.units.index, key=mismatch)


def test_the_headline_names_the_estimand_only_if_no_unit_was_dropped(tmp_path):
    fit = steep_result().fit
    steps = {k: replace(v, estimand="effect among some") for k, v in fit.steps.items()}
    trimmed = replace(fit, steps=steps)
    assert "'ATT'" in str(headline(Run(tmp_path), fit))
    assert "'ATT'" not in str(headline(Run(tmp_path), trimmed))
