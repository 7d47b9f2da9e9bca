"""Something that a reader should know about a file, a study or a result."""

from dataclasses import dataclass
from typing import Literal

from ahb.shown import Shown

Severity = Literal["problem", "caution", "ok", "note"]
SEVERITIES: tuple[Severity, ...] = ("problem", "caution", "ok", "note")  # worst first


@dataclass(frozen=True, repr=False)
class Finding(Shown):
    """Logic goes by `code` and `level`, which are stored. `text` may be reworded freely."""

    code: str  # "topic.check", such as "data.copy_of_outcome"
    level: Severity
    text: str
    columns: tuple[str, ...] = ()  # those that it is about

    @property
    def topic(self) -> str:
        return self.code.partition(".")[0]

    @property
    def label(self) -> str:
        return "Note" if self.level == "note" else "Warning"
