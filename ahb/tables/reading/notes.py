"""What the user is told about how a file was read."""

from dataclasses import dataclass, field


@dataclass
class Notes:
    sentences: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    def say(self, sentence: str) -> None:
        self.sentences.append(sentence)

    def caution(self, sentence: str) -> None:
        """A note on a judgement that would change the result if it were wrong."""
        self.sentences.append(sentence)
        self.cautions.append(sentence)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
