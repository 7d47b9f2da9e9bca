"""Getting a new server ready for its first result, while it already serves pages."""

import logging
import threading

from plotly.io.json import to_json_plotly

from ahb.runs.rehearsal import rehearse
from ahb.runs.standby import solvers_compiled
from ahb.storage.annotations import Annotations
from layouts import remembered
from layouts.explore.state import read_shown
from layouts.explore.tables import Paging
from layouts.explore.views import views


def start_warm_up() -> None:
    threading.Thread(target=_warm_up, daemon=True).start()


def _warm_up() -> None:
    """The explorer's first answers would otherwise load the kernels and Plotly's validators."""
    solvers_compiled.wait()  # in another process, since compiling here would hold up the pages
    try:
        fit = rehearse()
        to_json_plotly(views(fit, read_shown(fit, {}), ["map"], Paging()))
        remembered.verdict(fit, Annotations())
    except Exception as error:
        logging.getLogger(__name__).info("The warm-up was cut short: %s", error)
