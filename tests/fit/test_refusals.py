"""A refusal gives the cause and the way out, and each front end names its own option."""

import sys

import pandas as pd
import pytest

import ahb
from ahb.fit.pipeline import check_inputs
from ahb.roles import Roles
from ahb.settings import Settings
from ahb.study.suggest import suggest_roles
from ahb.tables.reading import ReadOptions
from ahb.wording.options import as_fields, as_flags, options_named

ROLES = Roles("t", "y", ("x1", "x2"))


def refusal(rows, **settings):
    with pytest.raises(ahb.InputError) as caught:
        check_inputs(ahb.simulate("linear", rows), ROLES, Settings(**settings))
    return str(caught.value)


def test_an_option_is_an_argument_a_flag_or_a_field_and_a_column_stays_as_it_is():
    text = refusal(60, exact_on=["`seed`"])
    assert text.startswith('`exact_on` names "`seed`", which')
    assert as_flags(text).startswith('--exact-on names "`seed`", which')
    assert as_fields(text).startswith('"Match exactly on" names "`seed`", which')
    assert options_named(text) == ["exact_on"]


def test_a_holdout_that_leaves_too_few_rows_is_named_as_the_cause():
    text = refusal(16, holdout=0.9)
    assert text.startswith("A holdout of 0.9 leaves ") and "Lower `holdout`" in text


def test_bart_without_its_extra_is_refused_before_the_run(monkeypatch):
    monkeypatch.setitem(sys.modules, "stochtree", None)
    text = refusal(60, outcome_model="bart")
    assert "bart extra" in text and options_named(text) == ["outcome_model"]


def test_a_correction_for_a_column_of_another_sheet_names_the_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for sheet, column in (("Pilot", "age"), ("Main", "weight")):
            pd.DataFrame({"t": [0, 1], column: [3, 4]}).to_excel(
                book, sheet_name=sheet, index=False
            )
    with pytest.raises(
        ahb.InputError, match=r'"age" in the sheet "Main".*Remove that.*another `sheet`'
    ):
        ahb.read_table(path, sheet="Main", column_missing={"age": [-99]})


@pytest.mark.parametrize(
    ("typed", "codes"),
    [
        *((typed, ("-99", "-98")) for typed in ("-99, -98", "-99,-98", "-99 -98", "-99;-98,")),
        ("98, 99", ("98", "99")),
        *((typed, (typed,)) for typed in ("No, never", "9,9", "1 000", "1999-12-31", ";", ",")),
    ],
)
def test_only_a_list_of_numbers_is_split_into_codes(typed, codes):
    assert ReadOptions(missing=typed).missing == codes


@pytest.mark.parametrize(
    ("names", "treatment"),
    [
        (["smoker", "died"], None),
        (["age_group", "died"], None),
        (["treated_before", "treated_now"], None),
        (["died", "got_treatment"], "got_treatment"),
        (["smoker"], "smoker"),
    ],
)
def test_a_treatment_is_guessed_only_by_its_name_or_as_the_one_candidate(names, treatment):
    table = ahb.simulate("linear", 80)
    flags = {
        name: (table[f"x{k}"] > table[f"x{k}"].median()) * 1 for k, name in enumerate(names, 1)
    }
    suggestion = suggest_roles(table[["x3", "x4"]].assign(**flags))
    assert (suggestion.treatment, suggestion.outcome) == (treatment, None)
