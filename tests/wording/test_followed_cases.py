"""With censoring and sampling weights, what is shown of the cases still adds up to the number."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from ahb.fit.pairs import listed_pairs
from ahb.fit.unit import unit_match
from ahb.plots.bins import bins
from ahb.plots.box_map import box_map
from ahb.plots.brush import brush_outcome
from ahb.plots.selection import Field, selected
from ahb.plots.selection_effect import selection_effect
from ahb.plots.unit_effects import unit_effects
from ahb.report.explorer import explorer_data
from ahb.wording.matches import difference_sum, match_header, match_lines
from ahb.wording.sentences import headline_sentence, outcome_phrase, outcome_text
from ahb.wording.story import comparison_sentence
from layouts.explore import tables
from layouts.explore.filters import make_filter
from layouts.explore.unit import served_note
from tests.wording.followed import followed_result, followed_table, told, with_censored_match


def number(text):
    return float(re.sub("[^-0-9.]", "", text.replace("−", "-")))


def units_told(prefix):
    return {unit for unit in followed_table().index if told(unit).startswith(prefix)}


def test_a_row_shows_how_its_follow_up_ended():
    fit = followed_result().fit
    texts = {unit: outcome_text(fit, row) for row, unit in enumerate(fit.unit_ids)}
    assert texts == {unit: told(unit) for unit in followed_table().index}
    at_the_edges = ["Event at 180 days", *["No event by 180 days"] * 2, "Censored at 1 day"]
    assert [texts[unit] for unit in range(4)] == at_the_edges


def test_the_summaries_give_the_horizon_the_weights_and_the_survival_results():
    result, t = followed_result(), followed_table()["t"]
    found = result.survival()
    counts = [
        int((t[list(units_told(kind))] == arm).sum())
        for kind in ("Event", "Cens")
        for arm in (1, 0)
    ]
    for text in (repr(result), result._repr_html_()):
        assert "within 180 days by" in text and "risk by 180 days is" in text
        assert f"{counts[0]} of {t.sum()} treated and {counts[1]} of" in text
        assert f"{counts[2]} and {counts[3]} were censored" in text
        assert f"hazard ratio up to 180 days is {found.hazard_ratio.estimate:.2f}" in text
        mean = re.search("without the event is (.+?) days", text)[1]
        assert number(mean) == pytest.approx(found.rmst.treated, abs=0.51)
        assert "treated, weighted by Survey" in text and "Weighted by Survey" in text
    assert "<b>weight" not in result._repr_html_()
    assert outcome_phrase(result.fit) == 'the risk of "Death" by 180 days'
    study = result.fit.study
    bare = replace(result.fit, study=replace(study, roles=replace(study.roles, time_unit=None)))
    assert "up to time 180 by" in headline_sentence(bare)
    assert outcome_text(bare, bare.row_of(3)) == "Censored at time 1"


def test_the_python_tables_add_up_to_the_headline():
    result, table = followed_result(), followed_table()
    units = result.units
    assert (units["sample_weight"] == table["wt"][units.index]).all()
    average = np.average(units["difference"], weights=units["sample_weight"])
    assert average == pytest.approx(result.effect.estimate)
    for unit in units.index[::20]:
        matches, own = result.matches(unit), result.unit(unit)
        assert (matches["time"] == table["days"][matches.index].clip(upper=180)).all()
        assert all(told(k).lower().startswith(status) for k, status in matches["status"].items())
        mean = matches["weight"] @ matches["counts_as"]
        assert own["counts_as"] - mean + own["adjustment"] == pytest.approx(own["difference"])
    for control in table.index[table["t"] == 0][::30]:
        served, row = result.serves(control), result.fit.row_of(control)
        shares = served["sample_weight"] / units["sample_weight"].mean()
        assert served["weight"] @ shares == pytest.approx(result.fit.in_boxes.weights[row])
        assert served["match_weight"] @ shares == pytest.approx(result.weights[control])


def test_a_units_weight_as_a_match_leaves_out_its_own():
    result = followed_result(estimand="ATE")
    for unit in result.units.index[::80]:
        served = result.serves(unit)
        total = served["match_weight"] @ served["sample_weight"]
        total /= result.units["sample_weight"].mean()
        said = re.search(
            r"average is (\S+) in all", served_note(result.fit, result.fit.row_of(unit))
        )
        assert float(said[1]) == pytest.approx(total, rel=1e-3)


def test_identical_rows_share_a_line_by_their_sampling_weights():
    fit = followed_result().fit
    pairs = listed_pairs(fit, fit.focal)
    assert (pairs["stands_for"] > 1).any() and (pairs["stands_for"] == 1).any()
    means = (pairs["weight"] * pairs["outcome"]).groupby(pairs["unit"]).sum()
    assert means.to_numpy() == pytest.approx(fit.units["matched_outcome"].to_numpy())


def test_each_case_adds_up_as_it_is_written():
    fit, kinds = followed_result().fit, set()
    place = match_header(fit, True).index("Counts as")
    for row in fit.focal[::5]:
        match = unit_match(fit, row)
        own, *lines, mean = match_lines(fit, match)
        kinds |= {line.kind for line in lines}
        redone = sum(number(line.cells[1]) * number(line.cells[place]) / 100 for line in lines)
        assert redone == pytest.approx(number(mean.cells[place]), abs=0.2)
        first, second, *_, adjustment, total = (line[2] for line in difference_sum(fit, match))
        assert (first, second) == (own.cells[place], mean.cells[place])
        assert number(first) - number(second) + number(adjustment) == pytest.approx(number(total))
        story = comparison_sentence(fit, match).before
        assert f"{told(fit.unit_ids[row]).lower()} and counts as {first}, against {second}" in story
    assert kinds == {"match", "identical"}


def test_without_censoring_a_row_needs_no_second_column():
    result = followed_result(horizon=1)
    fit = result.fit
    assert "Counts as" not in repr(result.case(result.units.index[0]))
    assert "no one was censored" in repr(result)
    assert "had one by 1 day" in comparison_sentence(fit, unit_match(fit, fit.focal[0])).before


def test_a_case_and_the_report_show_a_censored_match():
    result = followed_result()
    unit = with_censored_match(result)
    case, data = result.case(unit), explorer_data(result.fit)
    for text in (repr(case), case._repr_html_()):
        assert all(told(match) in text for match in result.matches(unit).index)
        assert f"Sampling weight {followed_table()['wt'][unit]}" in text
        assert "A censored unit counts as" in text
    assert all(cells[2] == told(int(cells[0])) for cells in data["cells"])
    json.dumps(data, allow_nan=False)


def test_a_groups_means_follow_from_its_cells():
    fit = followed_result().fit
    match = unit_match(fit, fit.focal[0])
    [own], means = tables.pinned_rows(fit, match)
    cells, by_outcome = [own], tables.Paging(sort=(("y", True),))
    while page := tables.group_page(fit, match, (), by_outcome._replace(start=len(cells) - 1))[
        "rowData"
    ]:
        cells += page
    for mean, arm in zip(means, ("treated", "control"), strict=True):
        rows = [each for each in cells if each["treated"] == mean["treated"]]
        values, weights = ([number(r[key]) for r in rows] for key in ("counts_as", "sample_weight"))
        assert np.average(values, weights=weights) == pytest.approx(
            number(mean["counts_as"]), abs=0.11
        )
        assert mean["counts_as"] == fit.outcome_amounts(match.effect[f"mean_y_{arm}"])
    order = [("ECN".index(each["y"][0]), number(each["y"])) for each in cells[1:]]
    assert order == sorted(order) and len({kind for kind, _ in order}) == 3


def test_selections_on_the_outcome_go_by_status_and_get_only_counts():
    fit = followed_result().fit
    spans = {"censored": (1.1, 1.3), "event": (0.6, 1.05), "no event": (-0.1, 0.4)}
    drawn = [
        (int(u), y)
        for t in bins(fit, "age").data[:2]
        for (u,), y in zip(t.customdata, t.y, strict=True)
    ]
    for status, (low, high) in spans.items():
        selection, wanted = (
            (make_filter(fit, Field("died"), levels=[status]),),
            units_told(status.capitalize()),
        )
        assert set(fit.unit_ids[selected(fit, selection)]) == wanted
        assert {unit for unit, height in drawn if low <= height <= high} == wanted
        assert tuple(brush_outcome(fit, (low, high))) == selection
        assert selection_effect(fit, selection)["estimate"] is None
    assert selection_effect(fit, (make_filter(fit, Field("days"), low=30),))["estimate"] is None


def test_a_selections_effect_is_the_weighted_mean_of_its_differences():
    result = followed_result(adjust=False)  # or its matches would be balanced anew
    units = result.units[followed_table()["age"][result.units.index] >= 60]
    found = selection_effect(result.fit, (make_filter(result.fit, Field("age"), low=60),))
    mean = np.average(units["difference"], weights=units["sample_weight"])
    assert found["estimate"] == pytest.approx(mean) != units["difference"].mean()


def test_the_figures_mark_the_censored_and_weigh_the_units():
    result = followed_result()
    fit, unit = result.fit, with_censored_match(result)
    figure = box_map(fit, "age", "frail", unit_match(fit, fit.row_of(unit)))
    traces, matches = {trace.name: trace for trace in figure.data}, result.matches(unit)
    rings, censored = traces["Its matches"], (matches["status"] == "censored").to_numpy()
    assert list(traces["Censored"].x) == list(rings.x[censored])
    assert all(told(k) in text for k, text in zip(matches.index, rings.hovertext, strict=True))

    figure, units = unit_effects(fit), result.units
    assert "by 180 days" in figure.layout.xaxis.title.text
    [bars] = figure.data
    middle = len(bars.x) // 2
    inside = (100 * units["cate"] - bars.x[middle]).abs() < bars.width / 0.92 / 2
    weights = units["sample_weight"] / units["sample_weight"].mean()
    assert bars.y[middle] == pytest.approx(weights[inside].sum())
    assert bars.y[middle] != pytest.approx(inside.sum())
