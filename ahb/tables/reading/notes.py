"""What the user is told about how a file was read."""

from ahb.findings import Finding


class Notes(list[Finding]):
    def say(self, about: str, sentence: str) -> None:
        self.append(Finding(f"reading.{about}", "note", sentence))

    def caution(self, about: str, sentence: str) -> None:
        """For a judgement that would change the result if it were wrong."""
        self.append(Finding(f"reading.{about}", "caution", sentence))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
