import json
from dataclasses import asdict

import numpy as np
import pandas as pd

from ahb.study.suggest import suggest_roles
from ahb.tables.profile import BINS, bin_edges, levels_of, profile_column, profile_table
from layouts.setup.preview import _profile_row


def test_profiles_count_what_a_study_would_see():
    table = pd.DataFrame(
        {
            "n": [1, 1, 3, None],
            "sex": ["m", "M ", "m", "f"],
            "day": pd.to_datetime(["2020-01-01", None, "2021-06-30", "2020-01-01"]),
            "dirty": ["1", "2", "two", None],
            "empty": np.nan,
        }
    )
    n, sex, day, dirty, empty = profiles = profile_table(table)
    json.dumps([asdict(profile) for profile in profiles], allow_nan=False)
    assert (n.missing, n.distinct, n.low, n.high) == (1, 2, 1, 3)
    assert n.bin_counts == (2, 0, 1)
    assert bin_edges(np.array([1.0, 3.0]), BINS).tolist() == [0.5, 1.5, 2.5, 3.5]
    assert (sex.kind, sex.top_levels) == ("category", (("m", 3), ("f", 1)))
    assert (day.low, day.high, sum(day.bin_counts)) == ("2020-01-01", "2021-06-30", 3)
    assert (dirty.kind, dirty.missing) == ("number", 1)
    assert '"two" in data row 3' in dirty.finding.text
    assert (empty.missing, empty.distinct) == (4, 0)


def test_a_likely_missing_code_is_pointed_out():
    assert "-99 in 2 of" in profile_column(pd.Series([-99, -99, 20, 300], name="age")).finding.text
    assert "999" in profile_column(pd.Series([18, 20, 60, 999], name="age")).finding.text
    assert profile_column(pd.Series([18, 20, 97, 99], name="age")).finding is None


def test_several_missing_codes_do_not_hide_each_other():
    assert (
        "-9 or -8 in 3 of" in profile_column(pd.Series([-9, -8, -8, 1, 30], name="a")).finding.text
    )
    assert (
        "999 or 998 in 2 of" in profile_column(pd.Series([18, 60, 998, 999], name="a")).finding.text
    )
    assert profile_column(pd.Series(range(-9, 100), name="a")).finding is None


def test_levels_say_whether_to_ask():
    table = pd.DataFrame({"a": ["no", "Yes", "no", None], "b": [1, 2, 2, 2]})
    known, unknown = levels_of(table, "a"), levels_of(table, "b")
    assert (known.needs_question, known.treated, known.control) == (False, "Yes", "no")
    assert (known.levels, known.missing) == ((("no", 2), ("Yes", 1)), 1)
    assert (unknown.needs_question, unknown.treated) == (True, None)


def test_suspects_are_never_preselected(people):
    table = people.assign(
        paid=people["income"] * 12, dose=people["treat"] * 5, wave=1, dirty=["?", *"1" * 119]
    )
    suggestion = suggest_roles(table)
    assert (suggestion.treatment, suggestion.outcome) == ("treat", "income")
    assert (suggestion.id_column, suggestion.covariates) == ("id", ("age", "score", "city"))
    reasons = {name: found.text for found in suggestion.findings for name in found.columns}
    expected = {"id": "ID", "paid": "copy", "dose": "separates", "wave": "never", "dirty": '"?"'}
    assert list(reasons) == list(expected)
    assert all(word in reasons[name] for name, word in expected.items())


def test_chosen_roles_stand_before_the_treated_level_is_known(people):
    arm = ["drug", "placebo"] * 60
    table = people.assign(given=arm, batch=[each[0] for each in arm])
    suggestion = suggest_roles(table, treatment="given", outcome="score")
    assert (suggestion.treatment, suggestion.outcome) == ("given", "score")
    assert suggestion.covariates == ("treat", "income", "age", "city")


def test_a_table_without_candidates_gets_no_guess():
    suggestion = suggest_roles(pd.DataFrame({"word": list("abcabc")}))
    assert (suggestion.treatment, suggestion.outcome, suggestion.id_column) == (None, None, None)


def test_a_range_has_one_format_and_no_false_zero():
    table = pd.DataFrame({"dose": [0.004, 3.5, 900.0], "income": [-2652.0, 0.0, 242124.0]})
    rows = [_profile_row(each, table[each.name]) for each in profile_table(table)]
    assert [row["values"] for row in rows] == ["0.004 to 900", "−2,652 to 242,124"]
