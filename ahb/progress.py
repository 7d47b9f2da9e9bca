"""How long work tells of its progress. An exception from the listener stops the work."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # a stage in words, and the share of it that is done


def silent(stage: str, share: float) -> None:
    """The default listener."""
