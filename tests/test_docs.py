"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path
from pkgutil import resolve_name

import pytest

import ahb
from ahb.cli import main
from ahb.settings import SPECS
from tests.invariants import checked_match

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [
        shlex.split(x, comments=True) for x in lines if re.match("ahb (match|report|export)", x)
    ]


@pytest.fixture(scope="module")
def reader():
    """What a page takes its reader to have in hand."""
    df = ahb.load_example("lalonde_nsw").iloc[::3]
    r = checked_match(df, "treat", "re78", ["age", "education", "re75"])
    return {"ahb": ahb, "df": df, "r": r, "unit": r.units.index[0]}


@pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") or commands(page)],
    ids=lambda p: p.name,
)
def test_examples_run(page, reader, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader["df"].to_csv("study.csv", index=False)
    reader["df"].assign(site=1).to_excel("study.xlsx", sheet_name="Wave 2", index=False)
    reader["r"].save("run.ahb")
    names = dict(reader)
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    for command in commands(page):
        assert main(command[1:]) == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            assert anchor in slugs, f"{path}#{anchor}"


def test_every_setting_is_in_the_reference():
    reference = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in SPECS if f"| `{name}` |" not in reference] == []


def test_the_files_and_functions_that_the_architecture_names_exist():
    text = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    paths = set(re.findall(r"`((?:ahb|layouts|callbacks|assets|tests)/[\w/.]*)`", text))
    assert [path for path in paths - {"ahb/_dashboard/"} if not (ROOT / path).exists()] == []
    for name in re.findall(r"`(ahb\.[\w.]+)`", text):
        assert callable(resolve_name(name))
