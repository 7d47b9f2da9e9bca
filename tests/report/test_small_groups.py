"""The report's balance and overlap say as much as they can without a count under 10."""

import numpy as np
import pandas as pd
import pytest

from ahb.report.aggregates import aggregates
from ahb.report.balance import love_plots
from ahb.report.disclosure import FEWEST_PEOPLE
from ahb.report.effects_table import effects_table
from ahb.report.histograms import overlap_histogram
from ahb.report.page import report_html
from ahb.report.paper import whole_paper
from ahb.report.printed import WITHHELD
from ahb.report.table_one import table_one
from ahb.report.withholding import safe_lines
from ahb.storage.annotations import Annotations
from tests.invariants import checked_match
from tests.studies import patients


def matched(table, covariates, scale=1, **options):
    f = scale * table["x"].to_numpy()
    table = table.assign(y=f + scale * np.random.default_rng(1).normal(size=len(table)))
    return checked_match(table, "t", "y", covariates, predictions=(f, f), solver="fast", **options)


def city_table(counts):
    """`counts` are the treated and the controls of each city."""
    pairs = [(city, 1 - arm) for city, n in counts.items() for arm in (0, 1) for _ in range(n[arm])]
    table = pd.DataFrame(pairs, columns=["city", "t"])
    return table.assign(x=np.random.default_rng(0).normal(size=len(table)))


def city_rows(counts, **options):
    fit = matched(city_table(counts), ["x", "city"], **options).fit
    rows = {f"city: {k}": list(v) for k, v in table_one(fit).frame().loc["city"].iterrows()}
    shown = {name for name, cells in rows.items() if cells[0] != WITHHELD}
    assert {term for term in plotted(fit)[0] if term.startswith("city")} == shown
    return rows


def plotted(fit):
    """The terms of the report's Love plot, and of those that show every term."""
    telling, pages = love_plots(fit, safe_lines(fit, None))
    return telling.data[0].customdata, [term for page in pages for term in page.data[0].customdata]


@pytest.mark.parametrize(
    ("small", "expected"),
    [
        ({"Eton": (1, 2)}, {"Cork": (30, 50), "a rare level": None}),
        ({None: (2, 1)}, {"Cork": (30, 50), "a rare level": None}),
        ({"Eton": (0, 40)}, {"Cork": (30, 50), "Eton": None}),
        ({f"Isle {k}": (4, 5) for k in range(5)}, {"5 rare levels": None}),
    ],
)
def test_small_levels_are_pooled_and_no_share_is_left_to_subtract(small, expected):
    counts = {"Ayr": (80, 120), "Bath": (60, 90), "Cork": (30, 50)}
    rows, totals = city_rows(counts | small), np.sum([*counts.values(), *small.values()], axis=0)
    kept = {f"city: {city}": n for city, n in counts.items() if city not in expected}
    kept[f"city: {' or '.join(expected)} (pooled)"] = totals - np.sum([*kept.values()], axis=0)
    assert list(rows) == list(kept) and np.min([*kept.values()]) >= FEWEST_PEOPLE
    for name, cells in rows.items():
        pairs = zip(kept[name], totals, strict=True)
        assert cells[:2] == [f"{count} ({100 * count / total:.1f})" for count, total in pairs]
        assert WITHHELD not in cells


def test_the_few_who_found_no_match_cannot_be_had_from_before_less_after():
    counts = {"Ayr": (80, 120), "Bath": (60, 90), "Cork": (30, 50), "Eton": (3, 0)}
    rows = city_rows(counts, exact_on=["city"])
    assert rows["city: Ayr"][0] == "80 (46.2)"
    # The controls are balanced against the treated, so their shares would say the same.
    assert all(cells[3:5] == [WITHHELD] * 2 for cells in rows.values())


def test_the_outcomes_of_the_few_who_found_no_match_cannot_be_subtracted():
    rows = np.arange(200)
    table = pd.DataFrame({"t": rows < 90, "city": np.where(rows < 2, "Eton", "Ayr")})
    table = table.assign(x=np.random.default_rng(0).normal(size=200), y=1 * (rows % 3 == 0))
    options = {"predictions": (np.full(200, 0.3),) * 2, "solver": "fast", "exact_on": ["city"]}
    shown = effects_table(checked_match(table, "t", "y", ["x", "city"], **options).fit, []).frame()
    assert shown.iloc[:, 0].tolist() == [WITHHELD, WITHHELD, f"{29 / 88:.1%}"]


def test_shares_are_withheld_where_a_pool_would_take_every_level():
    rows = city_rows({"Ayr": (100, 150), "Bath": (2, 3), "Cork": (1, 2)})
    [(name, cells)] = rows.items()
    assert name == "city: n (%)" and cells == [WITHHELD, WITHHELD, "≤0.1"] * 2


def test_a_small_count_takes_with_it_all_that_would_give_it_back():
    draw, rows = np.random.default_rng(0), np.arange(400)
    table = pd.DataFrame({"t": rows < 150, "x": draw.normal(size=400)})
    table["rare"] = 1 * ((rows < 3) | (rows > 339))
    table["gappy"] = np.where(np.isin(rows, (5, 200, 201)), np.nan, rows % 2)
    table["coded"] = table["gappy"] + 1
    table["usual"] = np.where(rows % 7 == 0, np.nan, 1 * (rows % 60 != 1))
    table["lone"] = np.where(rows < 148, np.nan, draw.normal(size=400))
    fit = matched(table, list(table.columns[1:]), incomplete="keep").fit
    shown = table_one(fit).frame().droplevel(0, axis=1)
    arms = shown.drop(columns="SMD")
    assert (arms == WITHHELD).any(axis=1).equals((arms == WITHHELD).all(axis=1))
    assert arms.index[3:][arms.iloc[3:, 0] != WITHHELD].tolist() == [
        ("x", "mean (SD)"),
        ("gappy", "n (%)"),
        ("coded", "2"),
    ]
    assert shown.loc["rare", "SMD"].iloc[0, 0] == ">0.1"
    assert not {"rare", "usual", "gappy: missing"} & set(plotted(fit)[0])


def test_no_quartile_is_one_persons_value():
    draw = np.random.default_rng(0)
    table = pd.DataFrame({"t": np.arange(302) < 101, "x": draw.lognormal(size=302)})
    table["tied"] = draw.geometric(0.4, 302)
    table["few"] = np.where(np.arange(302) % 4, np.nan, table["x"] ** 2)
    fit = matched(table, ["x", "tied", "few"], incomplete="keep").fit
    x, tied, few, _ = safe_lines(fit, True)
    assert (x.kind, tied.kind, few.kind) == ("median", "median", "mean")
    assert not np.isin([each[-3:] for each in x.summaries], table["x"]).any()
    assert x.summaries[0].median == pytest.approx(np.sort(table["x"][:101])[45:55].mean())
    assert tied.summaries[1].median == table["tied"][101:].median()


def test_the_love_plot_keeps_the_confounders_and_the_rest_is_there_too():
    draw, names = np.random.default_rng(0), ["x", *(f"z{k}" for k in range(44))]
    table = pd.DataFrame(draw.normal(size=(500, 45)), columns=names)
    table["t"] = table["x"] + draw.logistic(size=500) > 0.5
    result = matched(table, names)
    gaps = result.balance()[["smd_before", "smd_after"]].abs().max(axis=1)
    shown, every = plotted(result.fit)
    assert {"x", *gaps.index[gaps > 0.1]} <= set(shown) < set(gaps.index)
    assert sorted(every) == sorted(gaps.index)
    assert table_one(result.fit).frame().index.get_level_values(0)[3:].tolist() == names
    whole = result.plot_balance(all_terms=True)
    assert sorted(whole.data[0].customdata) == sorted(every)
    assert whole.layout.height > 16 * len(every)


@pytest.mark.parametrize("treated", [45, 300])
def test_both_arms_share_the_overlap_figures_bars(treated):
    t = np.arange(900) < treated
    table = pd.DataFrame({"t": t, "x": np.random.default_rng(0).normal(size=900) + t})
    fit = matched(table, ["x"]).fit
    traces = overlap_histogram(fit, 10).data
    ends = np.unique(traces[0].x)
    assert len(ends) > 2 and all(np.array_equal(trace.x, traces[0].x) for trace in traces)
    for arm, trace in zip((False, True), traces, strict=False):
        logits = fit.predictions.logit[fit.study.t == arm]
        counts = np.bincount(np.searchsorted(ends[1:-1], logits, "right"))
        areas = np.array(trace.y[1:-1:2]) * np.diff(ends)
        assert areas / areas.sum() == pytest.approx(counts / len(logits), abs=2e-3)
        assert counts.min() >= FEWEST_PEOPLE


def test_arms_that_barely_meet_are_not_drawn_as_one_bar():
    t = np.arange(200) < 80
    table = pd.DataFrame({"t": t, "x": np.random.default_rng(0).normal(size=200) + 4 * t})
    assert overlap_histogram(matched(table, ["x"]).fit, 10) is None


def test_no_worst_smd_is_that_of_a_pooled_level():
    counts = {"Ayr": (60, 90), "Bath": (40, 60), "Cork": (30, 45), "Eton": (7, 0)}
    result = matched(city_table(counts), ["x", "city"], scale=1000)  # no estimate reads like an SMD
    result.compare(["naive"])
    assert '"city: Eton" still differs by 0.23' in str(result.verdict())
    shown = aggregates(result.fit, result.annotations)
    paper = whole_paper(result.fit, result.annotations).sections
    parts = [shown[name] for name in ("verdict", "steps", "mending", "comparison")]
    for text in map(str, (*parts, shown["figures"]["comparison"]["layout"]["yaxis"], paper)):
        assert "0.23" not in text and "0.1" in text
    assert '"city" still differs by more than 0.1' in str(shown["verdict"])
    assert "0.23" in str(whole_paper(result.fit, result.annotations, small_groups=True).sections)


def test_no_e_value_gives_back_a_withheld_risk():
    rows = np.arange(200)
    table = pd.DataFrame({"t": rows < 90, "x": rows % 7, "y": 1 * ((rows < 3) | (rows > 170))})
    result = checked_match(table, "t", "y", ["x"], predictions=(np.full(200, 0.2),) * 2)
    shown = aggregates(result.fit, result.annotations)
    assert "E-value" in result.sensitivity()["text"] and shown["risks"] is None
    assert "E-value" not in str([shown["verdict"], shown["sensitivity"]])


def test_the_event_of_a_unit_without_a_match_cannot_be_subtracted():
    table = patients(400).assign(ward=lambda rows: (rows.index == 0).astype(int))
    options = {"duration": "months", "horizon": 24, "exact_on": ["ward"], "estimand": "ATE"}
    options |= {"predictions": (np.full(400, 0.4),) * 2, "solver": "fast", "cluster": None}
    fit = checked_match(table, "t", "died", ["age", "ward"], **options).fit
    assert len(fit.unmatched) == 1 and " of " in effects_table(fit, []).frame().iloc[0, 0]
    page = report_html(fit, Annotations())
    assert "had the event" not in page


def test_nor_can_the_further_outcome_of_a_unit_whose_matches_lack_it():
    rows = np.arange(200)
    table = pd.DataFrame({"t": rows % 2, "x": rows // 20, "stay": rows % 13})
    table["stay"] = table.stay.where((table.x > 0) | (rows == 1))
    result = matched(table, ["x"], exact_on=["x"], cluster=None)
    result.effect_on("stay")
    assert result.outcomes.units_unmatched["stay"] == 1
    shown = effects_table(result.fit, result.annotations.outcomes).frame()
    assert [WITHHELD in list(cells) for _, cells in shown.loc["stay"].iterrows()] == [True, False]


def test_the_table_of_effects_does_not_say_that_an_arm_has_no_event():
    table = patients(150).assign(died=lambda rows: rows.died * (1 - rows.t))
    options = {"duration": "months", "horizon": 24, "predictions": (np.full(150, 0.4),) * 2}
    fit = checked_match(table, "t", "died", ["age"], solver="fast", **options).fit
    hidden, whole = (effects_table(fit, [], exactly) for exactly in (False, True))
    assert ["has no event" in str(each.notes) for each in (hidden, whole)] == [False, True]
    assert hidden.rows[-1].cells[-1] == WITHHELD
