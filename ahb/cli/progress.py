"""A progress bar for the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from ahb.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Drawn only where standard error is a terminal."""
    shape = "{desc:<22} {percentage:3.0f}% {bar} {elapsed}"
    with tqdm(total=1.0, bar_format=shape, leave=False, disable=None) as bar:

        def show(stage: str, share: float) -> None:
            bar.n = share
            bar.set_description_str(stage)

        yield show
