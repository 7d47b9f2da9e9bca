"""How long work tells of its progress. An exception from the listener stops the work."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Progress = Callable[[str, float], None]  # a stage in words, and the share of it that is done

QUICK_SECONDS = 1.5  # work that ends sooner draws nothing
_REDRAW_SECONDS = 0.25
_SHAPE = "{desc:<22} {percentage:3.0f}% {bar} {elapsed}"


def silent(stage: str, share: float) -> None:
    """The default listener."""


@contextmanager
def progress_bar(wanted: Progress | bool = True, *, at_once: bool = False) -> Iterator[Progress]:
    """A listener that draws a bar, if someone is watching. A caller's own listener stands in."""
    if callable(wanted) or not (wanted and _is_watched()):
        yield wanted if callable(wanted) else silent
        return
    from tqdm import tqdm  # as plain text, which a notebook shows without any extension

    delay, ended = 0 if at_once else QUICK_SECONDS, threading.Event()
    # By its defaults, tqdm would not draw a share that falls, as at a new stage.
    always: dict[str, Any] = {"mininterval": 0, "miniters": -1}
    with tqdm(total=1.0, bar_format=_SHAPE, leave=False, delay=delay, **always) as bar:

        def listen(stage: str, share: float) -> None:
            is_new, bar.desc, bar.n = stage != bar.desc, stage, share
            if is_new:
                bar.update(0)

        def redraw() -> None:
            """Also while a stage, such as compiling, has nothing to report."""
            while not ended.wait(_REDRAW_SECONDS):
                bar.update(0)

        clock = threading.Thread(target=redraw, daemon=True)
        clock.start()
        try:
            yield listen
        finally:
            ended.set()
            clock.join()


def _is_watched() -> bool:
    """Whether standard error is a terminal or a notebook's cell."""
    stream, notebook = sys.stderr, sys.modules.get("ipykernel.iostream")
    in_notebook = notebook is not None and isinstance(stream, notebook.OutStream)
    return in_notebook or (hasattr(stream, "isatty") and stream.isatty())
