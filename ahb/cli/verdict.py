"""The verdict, for the terminal."""

from ahb.diagnostics.results import Verdict
from ahb.wording.options import as_flags


def verdict_text(verdict: Verdict) -> str:
    """The headline, and the findings behind it."""
    concerns = [each for each in verdict["findings"] if each["level"] in ("problem", "caution")]
    lines = [f"  {each['level'].capitalize()}: {as_flags(each['text'])}" for each in concerns]
    return "\n".join([f"Verdict: {verdict['headline']}", *lines])
