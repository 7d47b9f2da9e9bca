"""What the user is told about how a file was read."""

from dataclasses import dataclass, field

from ahb.findings import Finding


@dataclass(frozen=True)
class Notes:
    """Gathers findings under the code "reading.<subject>"."""

    findings: list[Finding] = field(default_factory=list)
    subject: str = "format"

    def about(self, subject: str) -> "Notes":
        return Notes(self.findings, subject)

    def say(self, sentence: str) -> None:
        self.findings.append(Finding(f"reading.{self.subject}", "note", sentence))

    def caution(self, sentence: str) -> None:
        """For a judgement that would change the result if it were wrong."""
        self.findings.append(Finding(f"reading.{self.subject}", "caution", sentence))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
