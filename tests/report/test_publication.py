"""Table 1, the table of effects and the methods, in Python, Word, Excel and CSV."""

import zipfile
from functools import cache

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import ahb
from ahb.cli import main
from ahb.report.effects_table import effects_table
from ahb.report.methods import methods_paragraph
from ahb.report.printed import WITHHELD
from ahb.tables.labels import with_labels
from tests.report import planted
from tests.report.planted import contents, planted_result
from tests.studies import mixed_table, quick_match

COVARIATES = ["score", "stage", "age", "cost", "member", "smoker", "sex", "city", "joined"]
STAGES = ["mild", "bad", "awful"]
LABELS = {"t=1": "Drug", "t=0": "Usual care", "age": "Age, years", "member": "=Member"}
ARMS = ["treated_before", "control_before", "treated_after", "control_after"]
ODD_LEVEL = "<r>F\x00\x0b\uffff&</r>"


@cache
def _matched(kind):
    table, draw = mixed_table(300), np.random.default_rng(2)
    table["stage"] = pd.Categorical(draw.choice(STAGES, 300), STAGES, ordered=True)
    table["cost"] = draw.lognormal(7, 1, 300).round()
    table["smoker"] = draw.choice(["no", "yes", None], 300, p=[0.5, 0.3, 0.2])
    table["sex"] = draw.choice([ODD_LEVEL, "M"], 300)
    table["w"], table["ward"] = draw.uniform(1, 5, 300), draw.integers(0, 40, 300)
    table["stay"] = np.where(np.arange(300) % 25, draw.gamma(3, 2, 300), np.nan)
    table["rare"] = 1 * (np.arange(300) % 30 == 0)
    if kind == "plain":
        table = with_labels(table.assign(member=1 * table["member"]), {"member=1": "Paid up"})
        return quick_match(table, COVARIATES, labels=LABELS, solver="fast")
    until, lost = draw.exponential(100, 300), draw.exponential(200, 300)
    table["died"], table["days"] = 1 * (until < lost), np.minimum(until, lost)
    table["arm"] = np.where(table["t"], draw.choice(["low", "high"], 300), "none")
    table.loc[table.index[table["t"] == 1][0], "arm"] = "overdose"
    times = {"duration": "days", "horizon": 60, "time_unit": "days"}
    arms = {"treated": ["low", "high", "overdose"], "control": "none"}
    design = {"sample_weight": "w", "cluster": "ward", "solver": "fast", "n_jobs": 1}
    risks = np.full(300, 0.45)
    result = ahb.match(
        table, "arm", "died", COVARIATES, predictions=(risks, risks), **times, **arms, **design
    )
    result.effect_on("stay", outcome_unit="days")
    result.effect_on("rare")
    return result


def study(kind):
    result = ahb.Result(_matched(kind).fit)
    result.annotations = _matched(kind).annotations
    return result


def weightings(result):
    """Each column's weights, over the table's rows."""
    table, t = result.fit.table, result.fit.table["t"] == 1
    before = table["w"] if result.fit.study.roles.sample_weight else t * 0 + 1.0
    after = result.weights.reindex(table.index)
    return dict(zip(ARMS, (w * arm for w in (before, after) for arm in (t, ~t)), strict=True))


def test_table_one_is_what_pandas_gives_in_the_users_order_and_words():
    result = study("plain")
    shown, table = result.table_one(), result.fit.table
    subjects = [LABELS.get(name, name) for name in COVARIATES]
    assert shown.index.unique(0).tolist() == ["Rows", "Weighted total", "Effective size", *subjects]
    assert shown["After matching"].columns.tolist() == ["Drug", "Usual care", "SMD"]
    assert shown.loc["stage"].index.tolist() == STAGES
    assert shown.loc["smoker"].index.tolist() == ["n (%)", "Missing, n (%)"]
    for arm, rows in (("Drug", table[table["t"] == 1]), ("Usual care", table[table["t"] == 0])):
        cells = shown["Before matching", arm]
        counted = {
            ("stage", "bad"): rows["stage"] == "bad",
            ("=Member", "Paid up, n (%)"): rows["member"],
            ("smoker", "n (%)"): rows["smoker"] == "yes",
            ("sex", ODD_LEVEL): rows["sex"] == ODD_LEVEL,
            ("sex", "M"): rows["sex"] == "M",
            ("city", "Missing"): rows["city"].isna(),
            ("score", "Missing, n (%)"): rows["score"].isna(),
        }
        for key, marks in counted.items():
            assert cells[key] == f"{marks.sum()} ({100 * marks.mean():.1f})"
        assert cells["Rows", ""] == str(len(rows))
        age = rows["age"]
        assert cells["Age, years", "mean (SD)"] == f"{age.mean():.1f} ({age.std():.1f})"
        assert (
            cells["cost", "median (IQR)"]
            .replace(",", "")
            .startswith(f"{rows['cost'].median():.0f} (")
        )
        assert cells["joined", "median (IQR)"].startswith(str(rows["joined"].median().date()))
    with pd.option_context("display.max_rows", 4):
        for text in (repr(shown), shown._repr_html_()):
            assert "weighted count" in text and "smoker" in text
    assert "<r>" not in shown._repr_html_()


@pytest.mark.parametrize("kind", ["plain", "survey"])
def test_weighted_figures_and_smds_agree_with_the_weights_and_the_balance(kind):
    result = study(kind)
    numbers = result.table_one(True, numbers=True).set_index(["covariate", "level", "statistic"])
    table, balance = result.fit.table, result.balance()
    for column, weights in weightings(result).items():
        found, seen = numbers[column], table["score"].notna() & (weights > 0)
        score, own, n = table["score"][seen], weights[seen], seen.sum()
        mean = np.average(score, weights=own)
        variance = np.average((score - mean) ** 2, weights=own) * n / (n - 1)
        assert found["score", "", "mean"] == pytest.approx(mean)
        assert found["score", "", "sd"] == pytest.approx(variance**0.5)
        for name, share in (("q1", 0.25), ("median", 0.5), ("q3", 0.75)):
            value = found["score", "", name]
            assert own[score < value].sum() <= share * own.sum() + 1e-9
            assert own[score <= value].sum() >= share * own.sum() - 1e-9
        share = weights[table["stage"] == "bad"].sum() / weights.sum()
        total = found["", "", "weighted_total"]
        assert found["stage", "bad", "count"] == pytest.approx(share * total)
        assert found["", "", "rows"] == (weights > 0).sum()
        size = weights.sum() ** 2 / (weights**2).sum()
        assert found["", "", "effective_size"] == pytest.approx(size)
    terms = {
        "score": ("score", "", "mean"),
        "score: missing": ("score", "", "missing_share"),
        "joined": ("joined", "", "mean"),
        "member" if kind == "plain" else "member: True": ("member", "", "share"),
        "smoker: yes": ("smoker", "", "share"),
        "stage: awful": ("stage", "awful", "share"),
        "sex: M": ("sex", "M", "share"),
    }
    smds = ["smd_before", "smd_after"]
    ours = numbers.loc[list(terms.values()), smds].to_numpy()
    assert ours == pytest.approx(balance.loc[list(terms), smds].to_numpy(), abs=1e-9)


def test_the_user_says_which_numbers_get_a_median():
    result = study("plain")

    def with_medians(*choice):
        return [name for name, how in result.table_one(*choice).index if how == "median (IQR)"]

    assert with_medians() == ["cost", "joined"]
    assert with_medians("score") == ["score", "joined"]
    assert with_medians(False) == ["joined"]
    for wrong, cause in (("Age", 'Did you mean "age"'), ("city", "by its levels")):
        with pytest.raises(ahb.InputError, match=cause):
            result.table_one([wrong])


def test_the_table_of_effects_has_every_measure_of_every_outcome():
    result = study("survey")
    found = result.effects_table(numbers=True).set_index(["outcome", "measure", "stage"])
    effect, over_time, table = result.effect, result.survival(), result.fit.table
    fields = [
        "treated_risk",
        "control_risk",
        "estimate",
        "low",
        "high",
        "risk_ratio",
        "ratio_low",
        "ratio_high",
    ]
    expected = [60, *(getattr(effect, field) for field in fields)]
    assert found.loc["died", "risk", "matched"].tolist() == pytest.approx(expected)
    assert found["low"]["died", "restricted mean", "matched"] == over_time.rmst.low
    assert found["ratio"]["died", "hazard", "matched"] == over_time.hazard_ratio.estimate
    assert found["ratio"]["died", "hazard", "unmatched"] != over_time.hazard_ratio.estimate
    for arm, rows in table.dropna(subset="stay").groupby("t"):
        mean = found["treated" if arm else "control"]["stay", "mean", "unmatched"]
        assert mean == pytest.approx(np.average(rows["stay"], weights=rows["w"]))
    shown, treated = result.effects_table(), table[table["t"] == 1]
    events = (treated["died"] * (treated["days"] <= 60)).sum()
    assert shown.iloc[0, 0] == f"{events} of {len(treated)}"
    assert "not adjusted for the number" in shown.attrs["notes"][-1]

    safe = effects_table(result.fit, result.annotations.outcomes).frame()
    assert safe.iloc[:-2].equals(shown.iloc[:-2]) and WITHHELD not in shown.to_numpy()
    assert (safe.iloc[-2:, [0, 1, 3]] == WITHHELD).all(axis=None)
    assert safe.iloc[-2:, 2].equals(shown.iloc[-2:, 2])


def test_the_methods_name_all_that_was_used_and_nothing_else():
    used = [
        "pool 3 levels of arm",
        "Sampling weights (w)",
        "clusters by ward",
        "given by days",
        "horizon was 60 days",
        "doubly robust",
        "Kaplan-Meier",
        "restricted mean",
        "Cox model",
        "lacked one of them",
        "not adjusted for the number",
        "statsmodels",
    ]
    plain, full = (methods_paragraph(r.fit, r.annotations) for r in map(study, ("plain", "survey")))
    assert [words for words in used if words not in full or words in plain] == []
    assert "the 9 covariates in Table 1" in plain and "smoker" not in plain
    result = study("plain")
    result.compare(["prognostic"])
    assert "compared with" in methods_paragraph(result.fit, result.annotations)
    assert "compared with" not in plain and "placebo" not in plain


def test_the_word_file_has_real_tables_that_fit_the_page(tmp_path):
    result = study("survey")
    result.export("paper", tmp_path / "paper.docx", small_groups=True)
    document = docx.Document(tmp_path / "paper.docx")
    first, second = document.tables
    texts, [page] = [paragraph.text for paragraph in document.paragraphs], document.sections
    assert methods_paragraph(result.fit, result.annotations).split("\n\n")[0] in texts
    captions = [p.text[:8] for p in document.paragraphs if p.style.name == "Caption"]
    assert captions == ["Table 1.", "Table 2."]
    assert [cell.text for cell in first.rows[0].cells[1::3]] == [
        "Before matching",
        "After matching",
    ]
    assert first.rows[0].cells[1].grid_span == 3
    for table, frame, heads in (
        (first, result.table_one(), 2),
        (second, result.effects_table(), 1),
    ):
        assert len(table._tbl.xpath("w:tr/w:trPr/w:tblHeader")) == heads
        room = page.page_width - page.left_margin - page.right_margin
        assert sum(column.width for column in table.columns) == pytest.approx(room, rel=0.002)
        body = [row.cells for row in table.rows[heads:] if row.cells[0].grid_span == 1]
        figures = [[cell.text.replace("\n", " ") for cell in cells[1:]] for cells in body]
        assert figures == frame.to_numpy().tolist()
        assert set(frame.attrs["notes"]) <= set(texts)
    levels = [row.cells[0].paragraphs[0] for row in first.rows]
    indented = [each.text for each in levels if each.style.paragraph_format.left_indent]
    assert {*STAGES, "<r>F &</r>"} <= set(indented) and "Rows" not in indented


def test_a_saved_run_gives_spreadsheets_in_which_text_stays_text(tmp_path, capsys):
    result, run = study("plain"), str(tmp_path / "run.ahb")
    result.save(run)
    book, flat = tmp_path / "paper.xlsx", tmp_path / "one.csv"
    assert main(["export", run, "paper", "-o", str(book), "--medians", "age"]) == 0
    sheets = openpyxl.load_workbook(book)
    assert sheets.sheetnames == ["Table 1", "Table 2", "Methods"]
    rows = {row[0].value: row for row in sheets["Table 1"].iter_rows()}
    assert {"Age, years, median (IQR)", "cost, mean (SD)", "<r>F &</r>"} <= set(rows)
    member = rows["=Member, Paid up, n (%)"]
    assert member[0].data_type == "s"
    assert member[3].value == round(result.balance()["smd_before"]["member"], 2)
    assert main(["export", run, "table-one", "-o", str(flat), "--small-groups"]) == 0
    read, shown = pd.read_csv(flat, dtype=str), result.table_one()
    assert "'=Member" in read["Characteristic"].tolist()
    assert read["After matching: Usual care"][: len(shown)].tolist() == shown.iloc[:, 4].tolist()
    assert main(["report", run, "--means"]) == 0
    assert "cost, mean (SD)" in contents(tmp_path / "run.html")[0]
    for flags, cause in ((["rows", "--means"], "no choice of medians"), (["paper"], ".docx")):
        assert main(["export", run, *flags, "-o", str(flat)]) == 2
        assert cause in capsys.readouterr().err


def unpacked(path):
    with zipfile.ZipFile(path) as file:
        return "".join(file.read(name).decode(errors="ignore") for name in file.namelist())


@pytest.mark.parametrize("ending", ["docx", "xlsx"])
def test_small_groups_are_in_a_file_only_when_asked_for(tmp_path, ending):
    result, path = planted_result(), tmp_path / f"paper.{ending}"
    secrets = [planted.RARE_LEVEL, f"{planted.ONLY_BONUS:,.0f}"]
    for options, expected in (({}, []), ({"small_groups": True}, secrets)):
        result.export("paper", path, **options)
        assert [secret for secret in secrets if secret in unpacked(path)] == expected
    study("survey").export("paper", path)
    assert "(rare level 1)" in unpacked(path) and "overdose" not in unpacked(path)
    with pytest.raises(ahb.InputError, match="True or False"):
        result.export("paper", path, small_groups="no")
