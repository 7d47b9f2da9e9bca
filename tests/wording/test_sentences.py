import re

import numpy as np
import pytest

import ahb
from ahb.amounts import Amounts
from ahb.edges import number_edge, read_number
from ahb.wording.rule import member_text
from ahb.wording.sentences import headline_sentence, outcome_phrase, treatment_phrase
from ahb.wording.text import abridged, finding_text, isolated, text_lines, without_isolates
from tests.studies import mixed_table, quick_match
from tests.wording.labelled import HEBREW, labelled_result


@pytest.mark.parametrize(
    ("labels", "phrase"),
    [
        ({}, "the treatment (qzx_t = 1)"),
        ({"qzx_t": "Job training"}, "Job training"),
        ({"qzx_t": "Job training", "qzx_t=1": "Yes", "qzx_t=0": "No"}, "Job training"),
        ({"qzx_t=1": "Training", "qzx_t=0": "Waiting"}, "Training (against Waiting)"),
        ({"qzx_t=1": "Training"}, "Training"),
        ({"qzx_t=0": "Waiting"}, "qzx_t = 1 (against Waiting)"),
        # The treated are those who did not: the column's label alone would turn the effect round.
        ({"qzx_t": "Smokes", "qzx_t=1": "No", "qzx_t=0": "Yes"}, "Smokes = No (against Yes)"),
    ],
)
def test_the_headline_names_the_arms(labels, phrase):
    sentence = headline_sentence(labelled_result().fit.relabelled(labels))
    assert f" treated, {phrase} is estimated to raise qzx_y by " in sentence


@pytest.mark.parametrize(
    ("treated", "control", "phrase"),
    [
        ("RHC", "No RHC", "RHC (against No RHC)"),
        ("High", "Low", "Dose = High (against Low)"),
        (0, 1, "Dose = 0 (against 1)"),
    ],
)
def test_levels_stand_alone_only_where_they_say_what_the_treatment_is(treated, control, phrase):
    table = mixed_table(60)
    table["t"] = np.where(table["t"] == 1, treated, control)
    options = {"predictions": (table["f0"], table["f0"]), "solver": "fast", "n_jobs": 1}
    result = ahb.match(table, "t", "y", ["age"], treated=treated, labels={"t": "Dose"}, **options)
    assert treatment_phrase(result.fit) == phrase


@pytest.mark.parametrize(
    ("labels", "phrase"),
    [
        ({}, "the risk that qzx_ok = Passed"),
        ({"qzx_ok": "Result"}, "the risk that Result = Passed"),
        ({"qzx_ok=Passed": "Pass"}, 'the risk of "Pass"'),
        ({"qzx_ok": "Mark", "qzx_ok=Passed": "High"}, "the risk that Mark = High"),
        ({"qzx_ok": "Mark", "qzx_ok=Passed": "Passed in June"}, 'the risk of "Passed in June"'),
        ({"qzx_ok": "Graduation", "qzx_ok=Passed": "Yes"}, 'the risk of "Graduation"'),
        ({"qzx_ok": "Dropout", "qzx_ok=Passed": "No"}, "the risk that Dropout = No"),
    ],
)
def test_a_yes_no_outcome_is_named_by_its_event(labels, phrase):
    assert outcome_phrase(labelled_result("ok").fit.relabelled(labels)) == phrase


@pytest.mark.parametrize(
    ("bound", "outside", "text"),
    [
        (1234.56, 1300, "1,234.6"),
        (1234.56, 1234.58, "1,234.56"),
        (1234.56, -np.inf, "1,234.5"),
        (-0.01, 5, "0.0"),
        (float(np.float32(0.1)), float(np.float32(0.2)), "0.1"),
    ],
)
def test_a_bound_has_its_columns_format_unless_that_lets_a_row_in(bound, outside, text):
    assert number_edge(bound, outside, Amounts(1)) == text


def test_no_value_as_written_seems_to_break_its_rule():
    table = ahb.simulate("linear", 300).assign(f0=lambda d: d.true_y0, x2=lambda d: 3e4 * d.x2)
    result, finer, plain = quick_match(table, ["x1", "x2"], solver="fast"), 0, 0
    fit = result.fit
    for row in fit.focal[:40].tolist():
        unit = fit.unit_ids[row]
        for name, condition in result.box(unit).items():
            if not condition.binding:
                continue
            low, high = map(read_number, condition.written)
            inside = table[name].between(condition.low, condition.high)
            assert table[name].between(low, high).equals(inside)
            for member in map(fit.row_of, result.group(unit).index):
                text = member_text(fit, row, name, member)
                assert low <= read_number(text) <= high
                is_plain = text == fit.study.covariate(name).text(fit.study.values(name)[member])
                finer, plain = finer + (not is_plain), plain + is_plain
    assert 0 < finer < plain / 20


def test_a_rule_is_in_labels_and_a_level_with_a_comma_reads_as_one():
    result = labelled_result()
    boxes = [result.box(unit) for unit in result.units.index]
    assert {box["qzx_age"].name for box in boxes} == {"qzx_age"}
    assert all(isolated(HEBREW) in box["qzx_age"].text for box in boxes)
    texts = [box["qzx_city"].text for box in boxes if "Lyon, Rhône" in box["qzx_city"].levels]
    assert texts and all('"Lyon, Rhône"' in text for text in texts)


def test_only_right_to_left_text_is_isolated_and_cutting_leaves_no_isolate_open():
    assert [isolated(text) for text in ("age", "Größe", "年齢", 3)] == ["age", "Größe", "年齢", "3"]
    sentence = f"Effect on {isolated(f'{HEBREW} ' * 20)} (kg)"
    for piece in (abridged(sentence), *text_lines(sentence, 30)):
        assert piece.count("\u2068") == piece.count("\u2069") > 0


def test_a_stored_text_follows_the_present_labels():
    fit = labelled_result().fit.relabelled({"qzx_age": "qzx_city", "qzx_city": "Town"})
    text = '"qzx_age" and "qzx_city: Oslo" differ. Set incomplete to "keep".'
    assert (
        finding_text(fit, text) == '"qzx_city" and "Town: Oslo" differ. Set incomplete to "keep".'
    )
    result = ahb.Result(fit, labelled_result().annotations)
    assert '"qzx_city"' in result.placebos["qzx_age"]["text"] and HEBREW not in str(
        result.verdict()
    )


def test_an_older_files_checks_of_a_risk_are_told_in_points():
    result = labelled_result("ok")
    kept = result.annotations
    old = {"text": "It runs from 0.123 to 0.456."}
    placebo = kept.placebos[0] | {"estimate": 0.031, "se": 0.02, "treated_risk": 0.4} | old
    result.annotations = kept.with_placebos(placebo).changed(stability=kept.stability | old)
    texts = {each["topic"]: without_isolates(each["text"]) for each in result.verdict()["findings"]}
    assert "3.1 points" in texts["placebo"]
    assert re.search(r"runs from [\d.]+ to [\d.]+ points", texts["stability"])
