"""The ranked list, and one person, in Python and on the command line."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.cli import main
from ahb.prediction.cutoff import Cutoff
from ahb.prediction.ranking import BELOW, BENEFIT, CHOSEN, NO_BENEFIT, NO_ESTIMATE, TIED, ranked
from ahb.wording.heterogeneity import difference_text
from ahb.wording.new_person import NewPerson
from tests.people.applicants import applicants, programme

BENEFITS = pd.Series([2, np.nan, 5, -1, 2 + 1e-15, 3, 0, 1])
COSTS = pd.DataFrame({"cost": [4, 1, 10, 1, 6, 20, 1, 1]})
REST = [NO_BENEFIT, NO_BENEFIT, NO_ESTIMATE]


@pytest.mark.parametrize(
    ("cutoff", "statuses"),
    [
        ({}, [BENEFIT] * 5),
        ({"places": 0}, [BELOW] * 5),
        ({"places": 2}, [CHOSEN, CHOSEN, BELOW, BELOW, BELOW]),
        ({"places": 3}, [CHOSEN, CHOSEN, TIED, TIED, BELOW]),
        ({"places": 99}, [CHOSEN] * 5),
        ({"budget": 0.3, "cost": 0.1}, [CHOSEN, CHOSEN, TIED, TIED, BELOW]),
        ({"budget": 29, "cost_column": "cost"}, [CHOSEN, BELOW, BELOW, BELOW, BELOW]),
        ({"budget": 34, "cost_column": "cost"}, [CHOSEN, CHOSEN, TIED, TIED, BELOW]),
        ({"budget": 40, "cost_column": "cost"}, [CHOSEN] * 4 + [BELOW]),
    ],
)
def test_a_cutoff_shows_its_ties_and_takes_nobody_who_would_not_gain(cutoff, statuses):
    table = ranked(COSTS, BENEFITS, Cutoff(**cutoff))
    assert table.index.tolist() == [2, 5, 0, 4, 7, 6, 3, 1]
    assert table["rank"].tolist() == [1, 2, 3, 3, 5, 6, 7, pd.NA]
    assert table["status"].tolist() == statuses + REST


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({}, "give `better`"),
        ({"better": "more"}, 'no `better` "more"'),
        ({"better": "lower", "places": -1}, "`places` must be a whole number"),
        ({"better": "lower", "places": 1, "budget": 1, "cost": 1}, "not both"),
        ({"better": "lower", "budget": 9}, "needs what each person costs"),
        ({"better": "lower", "budget": 9, "cost_column": "fees"}, 'Did you mean "fee"'),
        ({"better": "lower", "budget": 9, "cost_column": "x"}, "not a cost of 0 or more"),
    ],
)
def test_nothing_is_guessed(choices, message):
    with pytest.raises(ahb.InputError, match=message):
        programme().rank(applicants(), **choices)


@pytest.mark.parametrize(("better", "sign"), [("higher", 1), ("lower", -1)])
def test_the_order_follows_the_direction_that_is_better(better, sign):
    result, people = programme(), applicants().set_index("name")
    listed, cate = result.rank(people, better=better, places=99), result.predict(people)["cate"]
    table = listed.table
    assert table["benefit"].dropna().is_monotonic_decreasing
    pd.testing.assert_series_equal(table["benefit"], sign * cate[table.index], check_names=False)
    assert set(table.index[table["status"] == CHOSEN]) == set(cate.index[sign * cate > 0]) != set()
    assert table.index[-1] == "007" and pd.isna(table["rank"].iloc[-1])
    assert "007: The value of Need is above" in repr(listed) and "reject" not in repr(listed)
    assert listed.caution == "" and result.annotations.better == better


def test_no_place_goes_to_noise_where_the_treatment_harms_all_alike():
    table = ahb.simulate("linear", 300, effect_scale=0)
    table["y"] += 0.6 * table.t
    result = ahb.match(table, "t", "y", ["x1", "x2"], solver="fast", relative_gamma=0.2)
    with pytest.warns(ahb.MatchWarning, match="is a harm. So nobody is expected to benefit"):
        listed = result.rank(table.head(80), better="lower", places=5).table
    assert (listed.benefit > 0).any() and CHOSEN not in set(listed.status)


@pytest.mark.filterwarnings("ignore:The models that this run")
def test_a_ranking_without_ground_says_so_first(tmp_path):
    result = ahb.load(Path(__file__).parents[1] / "fit" / "format-1.ahb")
    with pytest.warns(ahb.MatchWarning, match="drawing lots may do as well"):
        listed = result.rank(result.fit.table.head(9), better="higher", places=3)
    assert difference_text(result.fit, result.annotations.heterogeneity) in listed.caution
    assert "harm" not in listed.caution
    with pytest.warns(ahb.MatchWarning, match="is a harm. So nobody is expected to benefit"):
        listed = result.rank(result.fit.table.head(9), better="lower", places=3)
    assert "lots" not in listed.caution and result.verdict()["level"] == "problem"
    assert listed.caution.startswith("The match failed a check")
    assert "Caution: The match failed a check" in repr(result.new_case(result.fit.table.head(1)))
    assert repr(listed).splitlines()[1] == f"  Caution: {listed.caution}"
    listed.save(tmp_path / "list.csv")
    assert set(pd.read_csv(tmp_path / "list.csv").iloc[:, 0]) == {listed.caution}


def test_unadjusted_effects_do_not_borrow_the_grade_of_the_targeting_curve():
    result = ahb.match(programme().fit.table, "t", "y", ["x"], adjust=False, n_jobs=1)
    with pytest.warns(ahb.MatchWarning, match="adjusts nothing"):
        result.rank(applicants(), better="higher")


def test_one_person_has_an_exact_sum_and_examples_of_both_arms():
    result, people = programme(), applicants()
    for line in result.predict(people[1:6]).itertuples():
        text = repr(result.new_case(dict(people.loc[line.Index])))
        amounts = re.findall(r"^  (?:Mean|Correction|Expected).* (\S+)$", text, re.M)
        treated, control, correction, total = (float(a.replace("−", "-")) for a in amounts)
        assert treated - control + correction == pytest.approx(total, abs=1e-9)
        assert amounts[-1] == result.fit.amounts(line.cate) and line.rule in text
        units = re.findall(r"^  (\d+) +(?:Treated|Control)", text, re.M)
        assert list(map(int, units)) == [*line.closest_treated, *line.closest_control]
        assert "benefit" not in text and "only examples" in text
    outsider = repr(result.new_case(people.iloc[0]))
    assert "above anyone's" in outsider and not re.search(r"\d", outsider)


def test_a_rule_breaks_only_between_its_conditions():
    fit = programme().fit.relabelled({"x": "Pay and tips"})
    person = NewPerson(fit, fit.study.x[0], {"rule": "0 ≤ Pay and tips ≤ 1 and town is Ely"})
    assert person.rule_lines() == ["0 ≤ Pay and tips ≤ 1", " and town is Ely"]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_command_writes_the_list_beside_the_users_columns(tmp_path, capsys, ending):
    result, people = programme(), applicants().assign(ahb_rank="mine")
    result.save(run := tmp_path / "run.ahb")
    people.to_csv(source := tmp_path / "new.csv", index=False, sep=";", decimal=",")
    command = ["predict", str(run), str(source), "--id-column", "name"]
    budget = ["--budget", "400", "--cost-column", "fee"]
    assert main([*command, *budget]) == 2 and "give --better" in capsys.readouterr().err
    assert main([*command, "-o", str(source)]) == 2 and "another name" in capsys.readouterr().err
    output = tmp_path / f"list.{ending}"
    assert main([*command, *budget, "--better", "higher", "-o", str(output)]) == 0
    listed = result.rank(people, better="higher", budget=400, cost_column="fee")
    assert repr(listed).splitlines()[2] in capsys.readouterr().out
    written, expected = ahb.read_table(output, types={"name": "text"}), listed.table
    names = people["name"][expected.index].replace({"=1+1": "'=1+1"} if ending == "csv" else {})
    assert written["name"].tolist() == names.tolist() and set(written["ahb_rank"]) == {"mine"}
    assert written["ahb2_status"].tolist() == expected["status"].tolist()
    np.testing.assert_allclose(written["ahb2_cate"], expected["cate"], atol=1e-9)
