"""What the user is told about how a file was read."""

from dataclasses import dataclass, field, replace

from ahb.findings import Finding, Severity
from ahb.tables.reading.precedent import Precedent


@dataclass(frozen=True)
class Note(Finding):
    public: str = ""  # the text without what it quotes from the file, for readers who lack the data


@dataclass(frozen=True)
class Notes:
    """Gathers findings under the code "reading.<subject>", and the facts for `precedent`.

    Each part of a sentence that is taken from the file's cells must be given again, as a quote.
    """

    findings: list[Note] = field(default_factory=list)
    subject: str = "format"
    columns: tuple[str, ...] = ()
    precedent: Precedent = field(default_factory=Precedent)

    def about(self, subject: str) -> "Notes":
        return replace(self, subject=subject)

    def of(self, column: str) -> "Notes":
        return replace(self, columns=(column,))

    def say(self, sentence: str, *quotes: str) -> None:
        self._add("note", sentence, quotes)

    def caution(self, sentence: str, *quotes: str) -> None:
        """For a judgement that would change the result if it were wrong."""
        self._add("caution", sentence, quotes)

    def _add(self, level: Severity, sentence: str, quotes: tuple[str, ...]) -> None:
        public = sentence
        for quote in filter(None, quotes):
            public = public.replace(quote, "[withheld]")
        self.findings.append(Note(f"reading.{self.subject}", level, sentence, self.columns, public))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
