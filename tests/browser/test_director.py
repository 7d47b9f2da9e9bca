"""From a run, through its segments and a list of applicants, to the briefing."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import ahb
from tests.browser.dashboard import COMPILING_MS
from tests.browser.test_people import expect_person
from tests.browser.test_runs import downloaded
from tests.report.briefed import numbers_in, words_of


def households(n, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"income": rng.integers(10, 90, n) * 1000, "age": rng.integers(25, 65, n)})


def test_a_director_learns_for_whom_it_works_and_whom_to_enrol(dashboard, tmp_path):
    page, table, rng = dashboard.page, households(400, 0), np.random.default_rng(1)
    table["offered"] = 1 * (rng.random(400) < 0.3 + table.age / 200)
    effect = np.where(table.income > 50_000, 900, 100)
    table["savings"] = 20 * table.age + effect * table.offered + rng.normal(0, 200, 400)
    options = {"labels": {"income": "Income"}, "outcome_unit": "$", "solver": "fast"}
    result = ahb.match(table, "offered", "savings", ["income", "age"], **options)
    dashboard.open(result)
    found, show = result.heterogeneity(better="higher"), result.fit.amounts
    top = found.segments.iloc[0]
    assert top.rule.startswith("Income over") and top.low < 900 < top.high

    page.get_by_role("link", name="Subgroups", exact=True).click()
    expect(page.locator("#segments a")).to_have_text(
        list(found.segments.rule), timeout=COMPILING_MS
    )
    effects = [show(each, signed=True) for each in found.segments.estimate]
    expect(page.locator("#segments td:nth-child(3)")).to_have_text(effects)
    page.get_by_label("Higher is better").check()
    half = found.targeting.set_index("share").loc[0.5]
    expect(page.locator("#targeting-text")).to_contain_text(show(half.gain))
    page.locator("#segments a").first.click()
    expect(page.locator("#selection-count")).to_have_text(f"Selection: {top.units} treated")

    people = households(12, 2).assign(name=[f"A{k}" for k in range(12)])
    people.loc[3, "age"] = 95
    people.to_csv(path := tmp_path / "applicants.csv", index=False)
    ranked = result.rank(people.set_index("name"), places=3).table
    assert (people.set_index("name").income[ranked.index[:3]] > 50_000).all()
    page.get_by_role("link", name="New people", exact=True).click()
    with page.expect_file_chooser() as chooser:
        page.locator("#drop-zone").click()
    chooser.value.set_files(path)
    names = page.locator("#people-table tbody th")
    expect(names).to_have_text(list(ranked.index), timeout=COMPILING_MS)
    dashboard.choose("Cut-off", "A number of places")
    dashboard.field("Places").fill("3")
    within = list(ranked.status).count("within the cut-off")  # people who tie can straddle it
    assert 0 < within <= 3
    expect(page.locator("#people-table .within")).to_have_count(within)
    names.first.click()
    expect_person(page, "picked", result, ranked.iloc[0])
    with page.expect_download() as download:
        page.locator("#people-download-csv").click()
    written = pd.read_csv(download.value.path())
    assert list(written.ahb_status) == list(ranked.status) and written.name.iloc[-1] == "A3"
    for column in ("cate", "low", "high"):
        np.testing.assert_allclose(written[f"ahb_{column}"], ranked[column])

    page.get_by_role("link", name="Share and export").click()
    briefing = downloaded(page, "Download the briefing", tmp_path).read_text("utf-8")
    assert numbers_in(words_of(briefing, "estimate"))[0] == round(result.effect.estimate)
    theirs, comparable = numbers_in(" ".join(re.findall(r"\$\S+", words_of(briefing, "averages"))))
    assert theirs == round(table.savings[table.offered == 1].mean())
    assert theirs - comparable == round(result.effect.estimate)
    for segment, amount in zip(found.segments.itertuples(), effects, strict=True):
        effect = "unclear" if segment.low < 0 < segment.high else amount
        ends = f"{show(segment.low, signed=True)} to {show(segment.high, signed=True)}"
        assert f"{segment.rule} {segment.share:.0%} {effect} {ends}" in words_of(
            briefing, "segments"
        )
    assert show(half.gain) in words_of(briefing, "whom")
