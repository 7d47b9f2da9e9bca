"""An arm of several levels is the arm that recoding them would give."""

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.cli import main
from ahb.pool import Pool
from ahb.roles import Roles
from ahb.study.encoding import build_study, encode_like
from ahb.study.labels import study_labels
from ahb.tables.labels import with_labels
from ahb.wording.arms import pooled_level
from ahb.wording.sentences import treatment_phrase
from tests.invariants import checked_match
from tests.studies import mixed_table

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
TREATED, CONTROL = ["low", "high, daily"], ["placebo", "none"]
QUICK = {"solver": "fast", "relative_gamma": 1, "n_jobs": 1}


@pytest.fixture(scope="module")
def table():
    table = mixed_table(120)
    dose = np.where(table["t"], np.resize(TREATED, 120), np.resize(CONTROL, 120))
    dose = pd.Series(dose).mask(table.index < 4, "unknown")
    return table.assign(dose=dose, t=table["t"].mask(dose == "unknown"))


def matched(table, treatment="dose", **options):
    given = (table["f0"], table["f0"] + 2)
    return checked_match(table, treatment, "y", ["age"], predictions=given, **QUICK, **options)


@pytest.fixture(scope="module")
def pooled(table):
    return matched(table.drop(columns="t"), treated=TREATED, control=CONTROL)


def study(table, treated, control, **roles):
    return build_study(table, Roles("dose", "y", ("age",), treated, control, **roles))


def test_pooling_equals_recoding_in_any_order(table, pooled):
    by_hand = matched(table.drop(columns="dose"), "t")
    assert pooled.effect == by_hand.effect and pooled.units.equals(by_hand.units)
    other = study(table, np.array(["HIGH, daily", "low", "Low"]), set(CONTROL))
    assert other.roles.treated == pooled.fit.study.roles.treated == ("high, daily", "low")
    assert np.array_equal(other.positions, pooled.fit.study.positions)
    assert study(table, ["low"], ["none", "None"]).roles == study(table, "low", "none").roles


@pytest.mark.parametrize(
    ("treated", "control", "message"),
    [
        ([], "none", "`treated` is an empty list"),
        (["low", "medium"], "none", 'no value "medium"'),
        ("low,placebo", "none", "give each to `treated` on its own"),
        (TREATED, ["none", "LOW"], '"low" cannot be in both'),
        (TREATED, None, 'Give `control` .* all the rest, give it "none", "placebo", "unknown"'),
        ([*TREATED, *CONTROL, "unknown"], None, "leaves none for the control arm"),
    ],
)
def test_a_list_that_makes_no_arm_is_refused(table, treated, control, message):
    with pytest.raises(ahb.InputError, match=message):
        study(table, treated, control)


def test_it_reads_well_and_each_row_keeps_its_level(table, pooled):
    fit = pooled.fit
    assert treatment_phrase(fit) == 'dose = "high, daily" or low (against none or placebo)'
    assert str(Pool(range(1, 8))) == "1, 2, 3 or 4 others"
    shown = [pooled_level(fit, row) for row in range(len(fit.study))]
    assert shown == table["dose"].iloc[fit.study.positions].tolist()
    counts = table["dose"][pooled.units.index].value_counts()
    assert pooled.subgroups("dose")["units"].to_dict() == counts.to_dict()


def test_a_pool_takes_a_label_or_those_of_its_levels(table):
    def words(table, labels):
        roles = Roles("dose", "y", ("age",), TREATED, CONTROL, labels=labels)
        roles = study(table, TREATED, CONTROL, labels=study_labels(table, roles)).roles
        assert study_labels(table, roles) == roles.labels  # as in a rerun
        return roles.arm_words(True), roles.arm_words(False)

    given = {"dose=treated": "Any drug", "dose=placebo or none": "No drug"}
    assert words(table, given) == ("Any drug", "No drug")
    own = with_labels(table, {"dose=low": "10 mg", "dose=high, daily": "50 mg"})
    assert words(own, {}) == ("50 mg or 10 mg", "none or placebo")
    with pytest.raises(ahb.InputError, match="names no level"):
        words(table, {"dose=low or none": "Mixed"})


def test_part_of_the_rows_may_lack_a_pooled_level(table, pooled):
    without = table[table["dose"] != "placebo"]
    assert len(encode_like(pooled.fit.study, without)) == len(without) - 4
    table = table.assign(earlier=table["f0"].mask(table["dose"] == "placebo") + table.index % 7)
    labelled = matched(table, treated=TREATED, control=CONTROL, labels={"dose=control": "No drug"})
    assert np.isfinite(labelled.placebo("earlier")["estimate"])


def test_the_command_line_the_file_and_the_script_keep_the_pools(table, tmp_path, script):
    table.drop(columns="t").to_csv(data := tmp_path / "study.csv", index=False)
    flags = ["--treatment=dose", "--outcome=y", "--covariates=age", "--solver=fast", "--n-jobs=1"]
    flags += [part for level in TREATED for part in ("--treated", level)]
    flags += ["--control", "none", "--labels", "dose=low or high, daily=Any drug"]
    assert main(["match", str(data), *flags, "-o", str(tmp_path / "run.ahb")]) == 0
    saved = ahb.load(tmp_path / "run.ahb")
    roles = saved.fit.study.roles
    assert (str(roles.treated), roles.control) == ('"high, daily" or low', "none")
    assert saved.fit.study.arm_name(True) == "Any drug"
    assert script(saved, data) == 0
    saved.report(tmp_path / "report.html")
    assert "Any drug (against" in (tmp_path / "report.html").read_text()


def test_a_report_names_no_rare_level_of_a_pool(table, tmp_path):
    result = matched(table, treated=TREATED, control=[*CONTROL, "unknown"])
    for labels, said in (
        ({"dose=unknown": "Dr Ode's own"}, "against none, placebo or (rare level 1)"),
        ({"dose=control": "No drug"}, "against No drug"),
    ):
        result.relabel(labels)
        result.report(tmp_path / "report.html")
        text = (tmp_path / "report.html").read_text()
        assert said in text and "Dr Ode" not in text and "or unknown" not in text
