"""What the briefing says. tests/browser/test_briefing_file.py prints it."""

import re
from pathlib import Path

import numpy as np
import pytest

import ahb
from ahb.amounts import Amounts
from ahb.cli import main
from ahb.diagnostics.sensitivity import bias_bound, sensitivity
from ahb.exports.registry import download
from ahb.findings import Finding
from ahb.report.briefing.hidden import strength_needed
from ahb.report.briefing.words import range_text
from ahb.wording.account import account
from tests.report.briefed import JARGON, briefing, coached, numbers_in, with_findings, words_of
from tests.report.planted import CITY, ONLY_BONUS, OUTSIDE_VALUE, RARE_LEVEL, planted_result
from tests.studies import mixed_table, quick_match
from tests.wording.followed import followed_result, with_censored_match

RESULTS = {
    "ATT": coached,
    "ATC": lambda: coached("ATC"),
    "ATE": lambda: coached("ATE"),
    "followed": lambda: ahb.Result(followed_result().fit),
}


@pytest.mark.parametrize("name", RESULTS)
def test_the_two_averages_differ_by_the_headline_as_written(name, tmp_path):
    result = RESULTS[name]()
    page, fit = briefing(result, tmp_path), result.fit
    amounts = re.findall(r'class="amount">(.*?)<', page)
    treated, control, gap = numbers_in(" ".join(amounts))
    assert amounts[2] == fit.amounts(fit.effect.estimate, signed=True)
    assert treated - control == pytest.approx(gap, abs=1e-9)
    step, factor = 10.0**-fit.amounts.decimals, fit.amounts.factor
    assert treated == pytest.approx(factor * fit.estimate.treated_mean, abs=step)
    lead = words_of(page, "averages")
    own = account(fit).control if name == "ATC" else account(fit).treated
    assert name == "ATE" or f"group averaged {fit.outcome_amounts(own)}, and comparable" in lead
    assert f" {len(fit.focal):,} " in lead and all(each in lead for each in amounts[:2])
    matches = fit.outcome_amounts(account(fit).treated if name == "ATC" else account(fit).control)
    assert name == "ATE" or f"averaged {matches}" in words_of(page, "comparison")
    assert "something that was not recorded" in words_of(page, "trust")
    assert not JARGON.search(words_of(page))


def test_an_effect_is_good_or_bad_only_once_the_user_has_said(tmp_path):
    result = coached()
    page = briefing(result, tmp_path)
    assert '"Coaching" appears to raise "Savings".' in words_of(page, "finding")
    assert not re.search("for the (better|worse)|gains|promising", words_of(page))
    for better, way in (("higher", "better"), ("lower", "worse")):
        result.heterogeneity(better=better)
        page = briefing(result, tmp_path)
        point = next(
            p for p in result.annotations.heterogeneity["targeting"][better] if p["share"] == 0.5
        )
        assert f"a change for the {way}" in words_of(page, "finding")
        assert f"gains an estimated {result.fit.amounts(point['gain'], True)} " in words_of(page)
        assert ("only be harmed less" in page) == (way == "worse")


def test_segments_show_with_their_ranges_where_effects_differ(tmp_path):
    result = coached()
    page = briefing(result, tmp_path)
    assert "larger where Income is higher" in words_of(page, "whom")
    assert "more than chance would explain" in words_of(page, "whom")
    for held in (each["held_out"] for each in result.annotations.heterogeneity["segments"]):
        ends = range_text(result.fit.amounts, held["low"], held["high"])
        assert ends in words_of(page, "segments")
    found = result.annotations.heterogeneity
    for changes, said, has_segments in (
        ({"segments_p_value": 0.4}, "could be chance", True),
        ({"targeting": found["targeting"] | {"p_value": 0.4}}, "not clearly better", True),
        ({"p_value": 0.4}, "no clear sign", False),
    ):
        result.annotations = result.annotations.changed(heterogeneity=found | changes)
        page = briefing(result, tmp_path)
        assert said in words_of(page, "whom") and ('id="segments"' in page) == has_segments


def test_a_range_that_holds_no_effect_is_neither_a_finding_nor_proof_of_none(tmp_path):
    result = RESULTS["followed"]()
    result.heterogeneity(better="lower")
    assert result.effect.low < 0 < result.effect.high
    page = briefing(result, tmp_path)
    said = words_of(page, "finding")
    assert "cannot tell whether" in said and "does not show that there is none" in said
    assert 'id="estimate"' not in page and not re.search("appears to|for the (better|worse)", said)
    assert range_text(Amounts(1), 0.04, 5.1) == "+0.04 to +5.10"


def test_a_failed_check_comes_first_and_no_warning_vanishes(tmp_path):
    result = with_findings(
        coached(),
        Finding("data.copy_of_outcome", "problem", "first", ("income",)),
        Finding("data.copy_of_outcome", "problem", "second", ("owns",)),
        Finding("data.novel", "caution", 'Something new about "income".'),
        Finding("novel.topic", "problem", "Something else."),
    )
    result.heterogeneity(better="higher")
    page = briefing(result, tmp_path)
    failed = words_of(page, "failed")
    assert page.index('id="failed"') < page.index('id="finding"') and "Do not rely" in failed
    assert '"Income" and "Owns a home"' in failed and "Something else." in failed
    assert 'Something new about "Income".' in words_of(page, "trust")
    assert 'id="estimate"' not in page and "for the better" not in page


def test_placebos_reruns_and_further_outcomes_show_in_plain_words(tmp_path):
    result = coached()
    effect = result.effect_on("noise")
    passed = {"outcome": "noise", "passed": True, "text": "", "treated_risk": None}
    runs = [{"kind": "seed", "estimate": each} for each in (100, 900)]
    outcome = result.annotations.outcomes[0]
    warned = outcome | {"findings": [{"code": "outcome.missing", "level": "problem", "text": ""}]}
    result.annotations = result.annotations.changed(
        placebos=[passed, passed | {"outcome": "income", "passed": False}],
        stability={"runs": runs, "stable": False},
        outcomes=[outcome, warned],
    )
    page = briefing(result, tmp_path)
    assert 'found an "effect" on "Income",' in words_of(page, "failed")
    assert 'dummy test on "noise",' in words_of(page, "trust")
    assert "from $100 to $900" in words_of(page, "trust")
    assert pytest.approx(effect.estimate, abs=0.01) in numbers_in(words_of(page, "further"))
    assert re.search("Inconclusive.*unknown for many. Do not rely", words_of(page, "further"))
    assert not JARGON.search(words_of(page))


def test_the_strength_needed_is_where_the_bound_reaches_the_estimate():
    fit = coached().fit
    scale = sensitivity(fit)["scale"]
    for outcome, treatment in ((0.2, 0.1), (0.01, 0.3), (0.9, 0.01)):
        shares = {"outcome_share": outcome, "treatment_share": treatment}
        times = strength_needed(shares, scale, scale / 2)
        bound = bias_bound(fit, min(times * outcome, 1 - 1e-12), times * treatment)
        assert bound["bias"] == pytest.approx(scale / 2)


def test_it_holds_no_records_and_no_rare_level_unless_asked(tmp_path):
    result = planted_result()
    unit, note = result.units.index[5], "<img src=x> {people}"
    result.pin(unit, note)
    page = briefing(result, tmp_path)
    assert "Holds no individual records" in page and CITY in words_of(page) and CITY not in page
    assert not re.search(f"ZQ|{RARE_LEVEL}|{OUTSIDE_VALUE}|{ONLY_BONUS:,.0f}|img src", page)
    assert "1 whose outcome was not recorded" in words_of(page)
    page = briefing(result, tmp_path, units=True)
    assert words_of(page, "contents").startswith("Holds the records") and "<img" not in page
    assert all(each in words_of(page, "cases") for each in (unit, result.matches(unit).index[0]))
    assert note in words_of(page, "cases")


def test_averages_that_rest_on_a_few_people_are_withheld(tmp_path):
    table = mixed_table(60)
    table["ill"] = 1 * np.isin(table.index, table.groupby("t").head(3).index)
    table["f0"] = 0.1
    result = ahb.match(table, "t", "ill", ["age"], predictions=(table["f0"],) * 2, solver="fast")
    page = briefing(result, tmp_path)
    assert "are withheld" in words_of(page, "averages") and 'class="amount"' not in page
    assert "%" not in words_of(page, "comparison") + words_of(page, "finding")


def test_a_run_of_format_1_gets_a_briefing_but_has_no_cases(tmp_path):
    old = ahb.load(Path(__file__).parents[1] / "fit" / "format-1.ahb")
    said = words_of(briefing(old, tmp_path))
    assert old.fit.amounts(old.effect.estimate, signed=True) in said and not JARGON.search(said)
    with pytest.raises(ahb.InputError, match="cannot show cases"):
        briefing(old, tmp_path, units=[old.units.index[0]])


def test_a_tiny_study_without_adjustment_gets_a_briefing(tmp_path):
    result = quick_match(mixed_table(18), ["age", "joined"], adjust=False, solver="fast")
    page = briefing(result, tmp_path, units=[result.units.index[0]])
    assert "fragile" in words_of(page, "failed") and "nothing recorded could serve" in page
    assert "does not hang on a handful" not in page
    assert "still differs" not in page and not JARGON.search(words_of(page))


@pytest.mark.parametrize("name", ["ATT", "ATC", "followed"])
def test_a_cases_subtraction_adds_up_to_its_difference(name, tmp_path):
    result = RESULTS[name]()
    unit = with_censored_match(result) if name == "followed" else result.units.index[7]
    page = briefing(result, tmp_path, units=[unit])
    terms = re.findall(r"<span>(.?) <b>(.*?)</b>", page)
    signs, values = [sign for sign, _ in terms], numbers_in(" ".join(text for _, text in terms))
    total = sum(
        -value if sign == "−" else value for sign, value in zip(signs, values[:-1], strict=False)
    )
    assert total == pytest.approx(values[-1], abs=1e-9)
    assert terms[-1] == ("=", result.fit.amounts(result.units.loc[unit, "difference"]))
    assert not JARGON.search(words_of(page))


def test_what_has_no_place_in_a_briefing_is_refused_by_name(tmp_path):
    result = coached()
    for options, cause in (
        ({"units": result.units.index[:4]}, "room for 3 cases, not 4"),
        ({"groups": True, "compare": True}, "no place for groups, compare"),
        ({"all_units": True}, "all_units"),
        ({"medians": False}, "medians"),
    ):
        with pytest.raises(ahb.InputError, match=cause):
            briefing(result, tmp_path, **options)
    with pytest.raises(ahb.InputError, match='Did you mean "brief"'):
        result.report(tmp_path / "brief.html", style="briefing")
    assert not result.annotations.stored and not list(tmp_path.iterdir())


def test_the_command_and_the_export_search_on_the_spot_and_a_download_does_not(tmp_path, capsys):
    result, run = coached(), str(tmp_path / "run.ahb")
    result.save(run)
    assert b"not been examined" in download(result.fit, result.annotations, "brief").data
    result.export("brief", tmp_path / "export.html")
    assert (tmp_path / "export.html").read_text("utf-8") == briefing(result, tmp_path)
    assert main(["report", run, "--style", "brief", "--better", "lower", "--title", "Spring"]) == 0
    result.heterogeneity(better="lower")
    assert (tmp_path / "run-brief.html").read_text("utf-8") == briefing(
        result, tmp_path, title="Spring"
    )
    assert main(["report", run, "--style", "brief", "--all-units", "--means"]) == 2
    assert "no place for --all-units, --means" in capsys.readouterr().err
