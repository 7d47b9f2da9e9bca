"""Labels as a browser lays them out."""

import pytest
from playwright.sync_api import expect

from tests.wording.labelled import ARABIC, HEBREW, LONG, labelled_result

# Where each piece of an element's text is drawn, from the left.
_LEFTS = """(element, pieces) => pieces.map((piece) => {
  const range = document.createRange(), text = element.firstChild, start = text.data.indexOf(piece);
  range.setStart(text, start);
  range.setEnd(text, start + piece.length);
  return range.getBoundingClientRect().left;
})"""


@pytest.mark.parametrize("label", [HEBREW, ARABIC])
def test_a_rule_with_a_right_to_left_name_reads_from_low_to_high(dashboard, label):
    result, page = labelled_result(), dashboard.page
    result.fit = result.fit.relabelled({"qzx_age": label})
    conditions = {unit: result.box(unit)["qzx_age"] for unit in result.units.index}
    unit = next(u for u, each in conditions.items() if each.binding and each.text.count("≤") == 2)
    page.set_content(result.case(unit)._repr_html_())
    low, high = conditions[unit].written
    pieces, rule = [f"{low} ≤", label, f"≤ {high}"], page.get_by_text("Its box:")
    lefts = rule.evaluate(_LEFTS, pieces)
    assert lefts == sorted(lefts)
    rule.evaluate(r"({firstChild: text}) => text.data = text.data.replace(/[\u2068\u2069]/g, '')")
    lefts = rule.evaluate(_LEFTS, [f"{low} ≤", label, high])
    assert lefts != sorted(lefts)


def test_a_picker_shows_labels_and_the_address_keeps_the_raw_name(dashboard):
    page = dashboard.page
    dashboard.open(labelled_result("ok"), "subgroups?forest=[]")
    dashboard.pick("Split by", LONG)
    expect(page.locator("#subgroups .forest-heading strong")).to_have_text(LONG)
    assert "by=qzx_score" in page.url
    dashboard.pick("Split by", "Programme")
    expect(page.locator("#subgroups .forest-group th").last).to_have_text("Coaching <b>")
