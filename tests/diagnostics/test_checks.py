import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import ahb
from ahb.findings import SEVERITIES, Finding
from ahb.fit.findings import overlap_finding
from ahb.matching.matching import focal_weights
from tests.diagnostics.studies import VARIANTS, messy_table, quick_match, variant


@pytest.mark.parametrize("name", VARIANTS)
def test_a_loaded_file_gives_the_same_diagnostics(name, tmp_path):
    result = variant(name)
    result.save(tmp_path / "run.ahb")
    loaded = ahb.load(tmp_path / "run.ahb")
    frames = ("balance", "overlap", "heaviest", "poorly_matched", "model_fit", "constraints")
    for method in (*frames, "compare"):
        pd.testing.assert_frame_equal(getattr(loaded, method)(), getattr(result, method)())
    pd.testing.assert_frame_equal(loaded.subgroups("day"), result.subgroups("day"))
    sensitivity = json.loads(json.dumps(loaded.sensitivity(), allow_nan=False))
    assert sensitivity == result.sensitivity()
    verdict = json.loads(json.dumps(loaded.verdict(sensitivity=sensitivity)))
    ranks = [SEVERITIES.index(finding["level"]) for finding in verdict["findings"]]
    assert ranks == sorted(ranks) and verdict["level"] == SEVERITIES[ranks[0]]


@pytest.mark.parametrize(("name", "arm", "label"), [("ATT", 0, "control"), ("ATC", 1, "treated")])
def test_weights_and_model_fit_agree_with_the_table(name, arm, label):
    result = variant(name)
    rows = result.fit.table[result.fit.table.t == arm]
    weights = result.weights[rows.index]
    assert result.overlap().ess_after[label] == pytest.approx(weights.sum() ** 2 / sum(weights**2))
    assert result.heaviest(3).share.to_dict() == pytest.approx(
        (weights.nlargest(3) / weights.sum()).to_dict()
    )
    assert result.model_fit().r2[label] == pytest.approx(r2_score(rows.y, rows[f"f{arm}"]))
    assert not result.model_fit().out_of_sample.any()


def test_constraints_count_the_rows_outside_each_box():
    result = variant("ATT")
    ages = [result.box(unit)["age"] for unit in result.units.index]
    outside = [1 - result.fit.table.age.between(age.low, age.high).mean() for age in ages]
    table = result.constraints()
    assert table.mean_excluded["age"] == pytest.approx(np.mean(outside))
    assert table.index[0] == "age"


def test_a_unit_far_from_every_control_is_listed_first():
    table = messy_table(200)
    unit = table.index[table.t == 1][0]
    table.loc[unit, ["age", "f0", "f1", "y"]] = [120, 24, 27, 27]
    result = quick_match(table, ["age", "dose"])
    poor = result.poorly_matched()
    matches = result.matches(unit).weight
    assert poor.index[0] == unit and "unlike its matches" in poor.reason[unit]
    assert poor.gap[unit] == pytest.approx(24 - matches @ table.f0[matches.index])
    assert poor.matches[unit] == len(matches)


def test_the_verdict_leads_with_the_problem_and_says_it_once():
    table = messy_table(200)
    table["age"] += 30 * table.t
    result = quick_match(table, ["age"])
    verdict = result.verdict()
    assert verdict["level"] == "problem" and result.warnings
    texts = [finding["text"] for finding in verdict["findings"]]
    assert sum("not balanced" in text for text in texts) == 1
    assert sum("lean on the model" in text for text in texts) == 1


def test_the_verdict_passes_a_sound_study_and_counts_dropped_units():
    assert variant("ATT").verdict()["level"] != "problem"
    result = variant("limited")
    (finding,) = (f for f in result.verdict()["findings"] if f["topic"] == "rows")
    assert f"{len(result.units)} of the {result.fit.table.t.sum()} treated" in finding["text"]


def test_the_verdict_keeps_a_warning_about_the_data_whatever_it_says():
    fit = variant("ATT").fit
    warning = '"arms are not balanced" looks like an ID.'
    findings = (Finding("data.id", "problem", warning), *fit.findings)
    found = ahb.Result(replace(fit, findings=findings)).verdict()["findings"][0]
    assert found == {"level": "problem", "topic": "data", "code": "data.id", "text": warning}


@pytest.mark.parametrize(("beyond", "level"), [(0.1, "caution"), (1.0, "problem")])
def test_units_just_outside_the_overlap_call_for_care_and_those_far_outside_fail(beyond, level):
    t = np.arange(200) < 100
    logit = np.where(np.arange(200) < 20, 1 + beyond, np.tile(np.linspace(0, 1, 100), 2))
    finding = overlap_finding(t, logit, 1.0 * t)
    assert finding.level == level and finding.text.startswith("20 of 100 matched units have")


def test_the_overlap_is_judged_by_the_weight_outside_it():
    rows = np.arange(200)
    t, logit = rows < 100, np.tile(np.linspace(0, 1, 100), 2)
    heavy = overlap_finding(t, logit + 2 * (rows < 5), t * np.where(rows < 5, 19, 1))
    assert heavy.level == "problem" and "5 of 100 matched units, with 50% of the" in heavy.text
    assert overlap_finding(t, logit + 2 * (rows < 20), t * np.where(rows < 20, 0.1, 1)) is None


@pytest.mark.filterwarnings("error")
def test_a_matching_without_units_has_no_weight():
    assert focal_weights(np.zeros(3, bool), np.ones(3)).tolist() == [0, 0, 0]
