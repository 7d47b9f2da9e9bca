"""What is said and drawn about differing effects, in Python and on the command line."""

import html
import json
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest

import ahb
from ahb.cli import main
from ahb.errors import InputError
from ahb.plots import theme
from ahb.plots.heterogeneity import modifiers_plot, segments_plot, targeting_plot
from ahb.runs.workspace import Workspace
from ahb.wording import heterogeneity as words
from ahb.wording.segments import segment_rule
from layouts.doubts import doubts_view
from layouts.subgroups.for_whom import findings_view, modifiers_view, targeting_view
from tests.for_whom.planted_effect import planted_result, split
from tests.plots.results import awkward_result
from tests.studies import mixed_table, quick_match
from tests.wording.followed import followed_result


@pytest.mark.parametrize(
    ("splits", "rule"),
    [
        (
            [split("income", 48e3), split("plan", up_to=0.0)],
            "Income over 48,000 and no pension plan",
        ),
        ([split("plan", 0.0), split("married", up_to=0.0)], "Has a pension plan and Married: no"),
        ([split("sex", 0.0)], "Sex = 1"),
        ([split("income", 2e4, 3e4, missing=True)], "Income over 20,000, up to 30,000"),
        ([split("town", levels=[0, 1])], 'Town <b> is Bonn or "Lyon, Rhône"'),
        (
            [
                split("town", levels=[1, 2, 3], missing=True),
                split("joined", levels=[], missing=True),
            ],
            "(Town <b> is neither Bonn nor Turin, or missing) and Joined is missing",
        ),
        ([split("town", levels=[1, 2, 3, 4])], "Town <b> is known and not Bonn"),
        ([split("dose", up_to=float(np.float32(0.3)), missing=True)], "dose up to 0.3, or missing"),
        ([split("dose", float(np.float32(0.8)))], "dose = 0.9"),
        ([split("joined")], "Joined is known"),
    ],
)
def test_a_segment_reads_plainly(splits, rule):
    assert segment_rule(planted_result().fit, splits) == rule


@pytest.mark.parametrize(
    ("shift", "text"),
    [
        (0, "The rise in Savings is larger where Income is higher."),
        (-20, "The fall in Savings is larger where Income is lower."),
        (None, "more to raise Savings, or less to lower it, where Income is higher."),
    ],
)
def test_a_modifier_is_told_in_the_direction_of_the_average(shift, text):
    result = planted_result()
    shift = -result.effect.estimate if shift is None else shift
    table = result.fit.table.assign(y=lambda rows: rows["y"] + shift * rows["t"])
    without = table["income"] / 40_000
    predictions = without, without + table["income"] / 10_000 + shift
    labels = {"y": "Savings", "income": "Income"}
    moved = ahb.match(
        table, "t", "y", ["income"], predictions=predictions, labels=labels, solver="fast", n_jobs=1
    )
    assert text in str(moved.heterogeneity())


def test_nothing_is_a_gain_until_the_user_says_which_way_is_better():
    result = planted_result()
    assert "gain" not in f"{result.heterogeneity()}{result.plot_targeting().layout.yaxis}".lower()
    for better in ("lower", "higher"):
        figure, found = result.plot_targeting(better=better), result.heterogeneity()
        assert f'a gain is a {better} value of "Savings"' in str(found)
        page = str(targeting_view(result.fit, result.annotations.heterogeneity, better))
        assert ("harmed less" in str(found)) == ("is a harm" in page) == (better == "lower")
        _, band, curve = figure.data
        assert list(curve.y) == found.targeting["gain"].tolist()
        assert list(band.y) == [*found.targeting["high"], *found.targeting["low"][::-1]]


def test_the_figures_hold_the_subgroups_and_the_held_out_effects():
    result = planted_result()
    found, dots = result.heterogeneity(), result.plot_modifiers().data[1]
    groups = result.subgroups("income")
    assert found.modifiers.index[0] == "income" and list(dots.y) == groups["estimate"].tolist()
    assert np.add(dots.y, dots.error_y.array) == pytest.approx(groups["high"])
    assert list(result.plot_segments().data[0].x) == found.segments["estimate"].tolist()


def test_what_could_be_chance_is_grey_and_says_so():
    result = planted_result()
    fit, clear = result.fit, result.annotations.heterogeneity
    for found, is_finding in ((clear, True), (clear | {"p_value": 0.3}, False)):
        figures = modifiers_plot(fit, found), segments_plot(fit, found)
        for figure in (*figures, targeting_plot(fit, found, "higher")):
            assert (theme.ACCENT in str(figure.data)) == is_finding
            assert ("could be chance" in figure.to_json()) != is_finding
        assert ("not findings" in words.segments_text(found)) != is_finding
        assert ("may be all noise" in words.spread_text(found)) != is_finding
    unranked = clear | {"targeting": clear["targeting"] | {"p_value": 0.4}}
    assert "does not clearly beat a random choice" in words.short_answer(unranked)


def test_a_segments_note_and_reason_reach_the_reader(tmp_path):
    result = planted_result()
    found = deepcopy(result.annotations.heterogeneity)
    noted, counted = (each["held_out"] for each in found["segments"][:2])
    noted["note"] = '"income" still differs.'
    counted |= dict.fromkeys(("estimate", "se", "low", "high"))
    counted["reason"] = "Counts only: too few. Choose a larger group."
    result.annotations = result.annotations.changed(heterogeneity=found)
    shown, run = result.heterogeneity(), Workspace(tmp_path).add_fit("A study", result.fit)
    page = str(findings_view(run, result.fit, found))
    table, figure = shown.segments.to_string(), str(result.plot_segments().to_dict())
    for text in (str(shown), html.unescape(shown._repr_html_()), table, figure, page):
        text = text.replace("<br>", " ")
        assert '"Income" still differs.' in text and "Counts only: too few." in text
        assert "Choose a larger" not in text
    assert "still differs" not in segments_plot(result.fit, found).to_json()


@pytest.mark.parametrize(
    "made",
    [
        awkward_result,
        followed_result,
        lambda: ahb.load(Path(__file__).parents[1] / "fit" / "format-1.ahb"),
    ],
    ids=["yes or no", "weighted times", "format 1"],
)
def test_other_kinds_of_run_are_stored_and_shown(tmp_path, made):
    result = ahb.Result(made().fit)
    text, run = str(result.heterogeneity()), Workspace(tmp_path).add_fit("A study", result.fit)
    run.annotate("heterogeneity", result.annotations.heterogeneity)
    fit, found = result.fit, run.annotations.heterogeneity
    page = str([findings_view(run, fit, found), targeting_view(fit, found, "lower")])
    assert words.segments_text(found) in text and words.segments_text(found) in page
    has_failed = result.verdict()["level"] == "problem"
    assert ("The match failed a check" in str(doubts_view(run, fit))) == has_failed
    dots = modifiers_view(fit, found)[0].children.figure.data[1]
    effects = result.subgroups(found["modifiers"][0]["covariate"])["estimate"].dropna()
    assert list(dots.y) == pytest.approx((100 if fit.outcome.binary else 1) * effects)


def test_a_tiny_study_says_that_it_is_too_small(tmp_path):
    result = quick_match(mixed_table(24), ["age"], solver="fast")
    assert str(result.heterogeneity()).count("The study is too small") == 2
    for plot in (result.plot_segments, result.plot_targeting):
        with pytest.raises(InputError, match="too small"):
            plot()
    assert "Counts<br>only" in result.plot_modifiers().layout.annotations[0].text
    run = Workspace(tmp_path).add_fit("Tiny", result.fit)
    page = str(findings_view(run, result.fit, result.annotations.heterogeneity))
    assert page.count("The study is too small") == 2 and "better-choice" not in page


def test_the_command_prints_what_python_does_and_saves_only_if_asked(tmp_path, capsys):
    result, path, copy = planted_result(), tmp_path / "run.ahb", tmp_path / "copy.ahb"
    ahb.Result(result.fit).save(path)
    assert main(["heterogeneity", str(path), "--better", "lower", "-o", str(copy)]) == 0
    assert capsys.readouterr().out == f"{result.heterogeneity(better='lower')}\n"
    assert ahb.load(path).annotations.stored == {}
    assert ahb.load(copy).annotations == result.annotations
    assert main(["heterogeneity", str(copy), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == result.annotations.heterogeneity
    assert main(["heterogeneity", str(path), "-o", str(tmp_path / "run.txt")]) == 2
    assert "must end in .ahb" in capsys.readouterr().err
