import re

import numpy as np
import pytest

import ahb
from ahb.amounts import Amounts
from ahb.edges import number_edge, read_number
from ahb.tables.covariate import Covariate
from ahb.tables.labels import with_labels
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
        ({"qzx_t": "Dose", "qzx_t=1": "High", "qzx_t=0": "Low"}, "Dose = High (against Low)"),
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
        ({"qzx_ok": "Mark", "qzx_ok=Passed": "Not at all"}, "the risk that Mark = Not at all"),
        ({"qzx_ok": "Mark", "qzx_ok=Passed": "Top mark"}, 'the risk of "Top mark"'),
        ({"qzx_ok": "Graduation", "qzx_ok=Passed": "Yes"}, "the risk that Graduation = Yes"),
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


def labelled_match(table, **options):
    predictions = table["f0"], table["f0"]
    return ahb.match(table, "t", "y", ["age"], predictions=predictions, solver="fast", **options)


def test_a_label_stands_for_a_level_only_in_a_column_of_yes_and_no():
    table, labels = mixed_table(90), {"t": "Study arm", "y": "Vital status"}
    table["y"] = (table["y"] > table["y"].median()).astype(int)
    sentence = headline_sentence(labelled_match(table, labels=labels).fit)
    assert "treated, Study arm is" in sentence and 'chance of "Vital status"' in sentence
    table = table.assign(y=table["y"] + 1, t=table["t"].mask(table.index % 9 == 0, 2))
    result = labelled_match(table, labels=labels, treated=1, control=0, event=1)
    assert treatment_phrase(result.fit) == "Study arm = 1 (against 0)"
    assert outcome_phrase(result.fit) == "the risk that Vital status = 1"


def test_a_treatment_that_is_turned_round_loses_the_label_that_it_came_with(tmp_path):
    table = with_labels(mixed_table(90), {"t": "Eligibility", "age": "Age"})
    assert treatment_phrase(labelled_match(table).fit) == "Eligibility"
    turned = table.assign(t=1 - table["t"])
    labelled_match(turned).save(tmp_path / "run.ahb")
    saved = ahb.load(tmp_path / "run.ahb")
    for result in (saved, labelled_match(saved.fit.table, labels=saved.fit.study.roles.labels)):
        assert treatment_phrase(result.fit) == "the treatment (t = 1)"
        assert result.labels == {"age": "Age"}
    assert treatment_phrase(labelled_match(turned, labels={"t": "Exclusion"}).fit) == "Exclusion"


def test_a_value_that_is_not_zero_is_never_written_as_zero():
    values = np.append([0, 0.031, -0.0004], np.arange(1, 900.5))
    column = Covariate("dose", "number").described("Dose", values)
    assert list(map(column.text, values[:4])) == ["0", "0.03", "−0.0004", "1"]
