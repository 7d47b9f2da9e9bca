"""The lessons' own matches are made once for a server, while the step before is being read."""

import threading
from collections.abc import Callable

from ahb.memo import memoised


@memoised
def prepare(*lessons: Callable[[], object]) -> None:
    """Each is memoised, so a request that comes sooner joins the work."""
    threading.Thread(target=lambda: [lesson() for lesson in lessons], daemon=True).start()
