import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from ahb.errors import InputError
from ahb.roles import Roles
from ahb.study.encoding import build_study, encode_like
from ahb.study.study import RowCount
from ahb.tables.covariate import MICROSECONDS_PER_DAY
from ahb.tables.names import under_ids


def in_table_order(study, values):
    return values[np.argsort(study.positions)].tolist()


def test_positions_lead_back_to_the_rows_and_the_table_is_untouched(people, study_of):
    before = people.copy(deep=True)
    study = study_of(people)
    rows = people.iloc[study.positions]
    assert study.names == ["age", "city", "score"]
    assert study.values("age").tolist() == rows["age"].tolist() == sorted(people["age"])
    assert study.t.tolist() == (rows["treat"] == 1).tolist()
    assert study.outcome.values.tolist() == rows["income"].tolist()
    levels = study.covariate("city").levels
    assert [levels[int(code)] for code in study.values("city")] == rows["city"].tolist()
    pd.testing.assert_frame_equal(people, before)


@pytest.mark.parametrize(
    ("one", "zero"),
    [(True, False), ("Yes", "no "), ("TRUE", "false"), ("t", "f"), ("1.0", "0"), (1.0, 0.0)],
)
def test_yes_and_no_need_no_question(people, study_of, assert_same_study, one, zero):
    coded = people.assign(treat=people["treat"].map({1: one, 0: zero}))
    assert_same_study(study_of(coded), study_of(people))


@pytest.mark.parametrize(
    ("one", "zero", "answer"),
    [(2, 1, "2"), (1.0, 2.0, "1"), ("drug", "placebo", "Drug"), ("Eligible", "Not eligible", None)],
)
def test_other_codings_are_asked_about(people, study_of, assert_same_study, one, zero, answer):
    coded = people.assign(treat=people["treat"].map({1: one, 0: zero}))
    with pytest.raises(InputError, match=r"\(74\), .* \(46\)\. Say which"):
        study_of(coded)
    study = study_of(coded, treated=answer or one)
    assert (study.roles.treated, study.roles.control) == (one, zero)
    assert_same_study(study, study_of(people))
    assert_same_study(study_of(coded, control=zero), study)


def test_naming_zero_as_treated_is_obeyed(people, study_of):
    assert study_of(people, treated=0).t.sum() == 74


def test_three_levels_are_listed_and_never_pooled(people, study_of):
    people["treat"] = ["drug"] * 60 + ["placebo"] * 49 + ["none"] * 9 + [None, " "]
    for roles in ({}, {"treated": "drug"}):
        with pytest.raises(InputError, match=r"3 values: drug \(60\), placebo \(49\), none \(9\)"):
            study_of(people, **roles)
    study = study_of(people, treated="drug", control="placebo")
    assert (study.t.sum(), len(study)) == (60, 109)
    assert study.left_out == (
        RowCount("missing treatment", 0, 0, 2),
        RowCount("other treatment level", 0, 0, 9),
    )


@pytest.mark.parametrize(
    ("change", "roles", "message"),
    [
        ({"treat": range(120)}, {}, r"120 values: 0 \(1\).* and 112 more"),
        ({"treat": 1}, {}, r"only one value: 1 \(120\)"),
        ({}, {"treated": "drug"}, 'no value "drug"'),
        ({}, {"treated": 1, "control": "1"}, "both the treated and the control"),
        ({}, {"covariates": ["Agee"]}, 'no column "Agee". Did you mean "age"'),
        ({}, {"covariates": ["income"]}, '"income" is the outcome'),
        ({}, {"covariates": []}, "no covariates"),
        ({}, {"event": 1}, "event level needs exactly two"),
        ({"income": np.nan}, {}, "empty in all 120"),
        ({"income": list("abc") * 40}, {}, "must be numbers"),
        ({"income": pd.Timestamp("2020-01-01")}, {}, "holds dates"),
        ({"age": pd.Timedelta(days=3)}, {}, "count of days"),
        ({"age": [1.0, np.inf] * 60}, {}, r'"age" has "inf" in data row 2 \(index 1\)'),
        ({"age": 1.79e308}, {}, "not small enough"),
        ({"age": "$1,200"}, {}, "not a plain number"),
        ({"age": "01/02/2024"}, {}, "date order"),
    ],
)
def test_refusals_name_the_cause(people, study_of, change, roles, message):
    with pytest.raises(InputError, match=message):
        study_of(people.assign(**change), **roles)


def test_spellings_merge_under_the_commonest(people, study_of):
    spellings = ["male ", "Male", "Male", "MALE", "Not\xa0said", "Not said", "Not said", " "]
    study = study_of(people.assign(sex=spellings * 15), ["sex"])
    assert study.covariate("sex").levels == ("Male", "Not said")
    np.testing.assert_array_equal(
        in_table_order(study, study.values("sex")), [0, 0, 0, 0, 1, 1, 1, np.nan] * 15
    )


@pytest.mark.parametrize("seed", range(3))
def test_order_of_rows_and_columns_changes_nothing(people, study_of, assert_same_study, seed):
    people["city"] = ["lyon", "Lyon", None, "Köln"] * 30  # the spellings tie
    people["age"] = (people["age"] // 20).mask(people.index % 7 == 0)
    people["score"] = [0.0, -0.0, 1.0] * 40
    shuffled = people.sample(frac=1, random_state=seed).iloc[:, ::-1]
    assert_same_study(study_of(shuffled, ["score", "city", "age"]), study_of(people))


def test_ids_stay_as_typed_and_twins_stay_two(people, study_of):
    people.iloc[1, 1:] = people.iloc[0, 1:]
    people["id"] = ["007", 0, "7", *range(10, 127)]
    table = under_ids(people, "id")
    assert table.index[:3].tolist() == table["id"][:3].tolist() == ["007", 0, "7"]
    assert len(study_of(table)) == 120
    table.iloc[0, 3] = -1
    assert people.loc[0, "age"] != -1
    assert people.index.tolist() == list(range(120))


def test_labels_that_cannot_tell_rows_apart_are_refused(people):
    with pytest.raises(InputError, match='index repeats the label "5"'):
        under_ids(people.rename(index={6: 5}), None)
    with pytest.raises(InputError, match='"id" is empty in data row 2'):
        under_ids(people.replace({"id": {"002": " "}}), "id")
    with pytest.raises(InputError, match="DataFrame, not dict"):
        under_ids({}, None)


def test_only_a_missing_treatment_or_outcome_loses_a_row(people, study_of):
    people["treat"] = [1, 0] * 60
    people.loc[:2, "income"] = np.nan
    people.loc[10:30, "score"] = np.nan
    study = study_of(people.assign(unused=np.nan))
    assert len(study) == 117
    assert study.left_out == (RowCount("missing outcome", 2, 1),)
    assert np.isnan(study.values("score")).sum() == 21


def test_a_stray_word_is_named_with_its_place_in_the_whole_table(people, study_of):
    people["age"] = people["age"].astype(object)
    people.loc[17, "age"] = "unknown"
    people.loc[:4, "income"] = np.nan
    with pytest.raises(InputError, match=r'"age" has "unknown" in data row 18 \(id 018\)'):
        study_of(under_ids(people, "id"))


def test_a_word_that_outnumbers_many_numbers_makes_no_category(people, study_of):
    with pytest.raises(InputError, match='"refused"'):
        study_of(people.assign(age=[*map(str, range(40)), *["refused"] * 80]))


def test_a_category_with_too_many_levels_is_refused(people, study_of):
    many = pd.concat([people] * 5).assign(city=[f"town {number}" for number in range(600)])
    with pytest.raises(InputError, match=r"600 different values.* 500\. It looks like an ID"):
        study_of(many)


@pytest.mark.parametrize(
    "dtype", ["int8", "uint8", "float16", "float32", "Int64", "int32[pyarrow]", object, "str"]
)
def test_every_number_type_gives_float64(people, study_of, assert_same_study, dtype):
    study = study_of(people.astype({"age": dtype, "treat": dtype}))
    assert study.x.dtype == np.float64
    assert_same_study(study, study_of(people))


def test_decimals_and_text_give_the_nearest_float(people, study_of, assert_same_study):
    people["score"] /= 7
    for convert in (repr, Decimal):
        converted = people.assign(score=people["score"].map(convert))
        assert_same_study(study_of(converted), study_of(people))


def test_levels_are_plain_scalars(people, study_of):
    table = people.assign(
        code=pd.Categorical([10, 2] * 60, categories=[99, 10, 2]),
        flag=pd.array([True, False, None] * 40),
        word=["None", "NA", "Some"] * 40,
    )
    levels = [each.levels for each in study_of(table, ["code", "flag", "word"]).covariates]
    assert json.dumps(levels) == '[[2, 10], [false, true], ["NA", "None", "Some"]]'


@pytest.mark.parametrize(
    "convert",
    [
        lambda days: days.dt.as_unit("s"),
        lambda days: days.dt.as_unit("ns").dt.tz_localize("Asia/Tokyo"),
        lambda days: days.dt.date,
        lambda days: days.dt.date.astype("date32[pyarrow]"),
        lambda days: days.dt.to_period("D"),
        lambda days: days.astype("str"),
    ],
)
def test_dates_are_ordered_numbers(people, study_of, convert):
    days = pd.Series(pd.to_datetime(["1970-01-03", "1969-12-31", None] * 40))
    study = study_of(people.assign(day=convert(days)), ["day"])
    assert study.covariate("day").kind == "date"
    np.testing.assert_array_equal(
        in_table_order(study, study.values("day") / MICROSECONDS_PER_DAY), [2, -1, np.nan] * 40
    )


@pytest.mark.parametrize(
    ("one", "zero", "event"),
    [
        (1, 0, None),
        ("Yes", "No", None),
        (True, False, None),
        ("died", "lived", "died"),
        (1, 2, "1"),
    ],
)
def test_binary_outcomes(people, study_of, one, zero, event):
    study = study_of(people.assign(income=[one, zero, zero, None] * 30), event=event)
    assert study.outcome.binary
    assert study.roles.event == one
    assert in_table_order(study, study.outcome.values) == [1, 0, 0] * 30


@pytest.mark.parametrize("values", [["died", "lived"], [1, 2], [-1.0, 1.0], ["1", "2"]])
def test_two_values_are_binary_and_need_an_event(people, study_of, values):
    table = people.assign(income=values * 60)
    with pytest.raises(InputError, match="which of them is the event"):
        study_of(table)
    study = study_of(table, event=values[0])
    assert study.outcome.binary
    assert (study.outcome.values == (table.income.to_numpy()[study.positions] == values[0])).all()


def test_odd_column_names(people):
    people.columns = ["twice", 0, "cate", "re 74 ($)", "<b>x</b>", "twice"]
    study = build_study(people, Roles("0", "cate", ("re 74 ($)", "<b>x</b>")))
    assert study.names == ["<b>x</b>", "re 74 ($)"]
    with pytest.raises(InputError, match='2 columns named "twice"'):
        build_study(people, Roles("0", "cate", ("twice",)))


def test_a_training_table_takes_the_levels_of_the_study(people, study_of):
    study = study_of(people.assign(flag=[True, False] * 60), ["city", "flag"])
    other = people[:3].assign(treat=[1, 0, 0], city=["são paulo", "Oslo", "Lyon"], flag=[1, 0, 1])
    training = encode_like(study, other)
    assert (training.roles, training.covariates) == (study.roles, study.covariates)
    np.testing.assert_array_equal(training.x, [[1, 1], [2, 1], [np.nan, 0]])
    assert training.positions.tolist() == [2, 0, 1]
    with pytest.raises(InputError, match='training table: There is no column "city"'):
        encode_like(study, other.drop(columns="city"))
