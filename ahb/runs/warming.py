"""Fitting a stored run's models again in the server, so that one new person is scored at once.

A job cannot do this: it has another process, and no file holds a model.
"""

import logging
import threading
from concurrent.futures import Future

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.memo import per_numbers
from ahb.prediction.predict import score
from ahb.wording.new_people import scored_lines

_ONE_AT_A_TIME = threading.Lock()  # the other cores are for pages and jobs
_FAILED = "The run's models could not be fitted again. The terminal that runs AHB has the details."


def is_warm(fit: Fit) -> bool:
    """The first call starts the work, in the background. It raises what stopped that."""
    if not (warming := _warming(fit)).done():
        return False
    if refusal := warming.result():
        raise InputError(refusal)
    return True


@per_numbers
def _warming(fit: Fit) -> "Future[str]":
    """Its result is a refusal's text, since an exception would keep the fit alive."""
    warming: Future[str] = Future()

    def warm() -> None:
        with _ONE_AT_A_TIME:
            try:
                # Scoring some of the study's own rows also loads the solver's kernels.
                scored_lines(fit, score(fit, fit.table.iloc[fit.study.positions[fit.focal[:20]]]))
            except InputError as refusal:
                warming.set_result(str(refusal))
            except Exception:
                logging.getLogger(__name__).exception("The models could not be fitted again")
                warming.set_result(_FAILED)
            else:
                warming.set_result("")

    threading.Thread(target=warm, daemon=True).start()
    return warming
