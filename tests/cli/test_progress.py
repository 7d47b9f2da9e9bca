"""The bar that the command and the Python API share."""

import io
import sys
import time

import pytest

import ahb
from ahb import progress
from ahb.fit.pipeline import STAGES
from tests.studies import mixed_table

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def match(**options):
    return ahb.match(mixed_table(100), "t", "y", ["age", "score"], solver="fast", **options)


@pytest.mark.parametrize(
    ("stream", "quick_seconds", "wanted", "is_drawn"),
    [
        (Terminal, 0, True, True),
        (Terminal, 3600, True, False),
        (Terminal, 0, False, False),
        (io.StringIO, 0, True, False),
    ],
)
def test_only_a_long_match_in_a_terminal_draws(
    monkeypatch, stream, quick_seconds, wanted, is_drawn
):
    monkeypatch.setattr(sys, "stderr", screen := stream())
    monkeypatch.setattr(progress, "QUICK_SECONDS", quick_seconds)
    match(progress=wanted)
    shown = screen.getvalue()
    assert ("Finding boxes" in shown and shown.endswith(" \r")) if is_drawn else shown == ""


def test_a_stage_that_reports_nothing_more_still_appears(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setattr(progress, "QUICK_SECONDS", 0.1)
    with progress.progress_bar() as listener:
        listener("Compiling the solvers", 0)
        deadline = time.monotonic() + 30
        while not screen.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert "Compiling the solvers" in screen.getvalue()


def test_a_function_hears_the_stages_and_can_stop_the_match():
    heard = []

    def listen(stage, share):
        heard.append(stage)
        if stage == "Finding boxes":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        match(progress=listen)
    assert heard[0] == STAGES[0] and heard[-1] == "Finding boxes"
