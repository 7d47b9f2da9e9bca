"""How the data file was read, in sentences that quote no cell and name no unused column."""

from ahb.fit.fit import Fit
from ahb.tables.read_options import READ_SPECS, ReadOptions
from ahb.tables.reading.notes import counted
from ahb.tables.reading.record import given, record_of
from ahb.tables.text import is_usual_code
from ahb.wording.text import column_label, column_list, finding_text


def reading_sentences(fit: Fit) -> list[str]:
    """Empty if the table did not come from a file."""
    if (record := record_of(fit.table)) is None:
        return []
    used = fit.study.roles.columns
    record = record.of_columns(used)
    sentences = [finding_text(fit, note.public) for note in record.notes]
    if corrections := _corrections(fit, record.corrections):
        sentences.insert(0, f"The analyst set how to read the file. {corrections}")
    if changed := record.changed(used):
        what = f"These columns were made or changed: {column_list(fit, changed)}."
        sentences.append(
            "The table was edited after it was read, so the file alone may not give this result. "
            + what * bool(record.unchanged)
        )
    return [sentence.strip() for sentence in sentences]


def _corrections(fit: Fit, options: ReadOptions) -> str:
    parts = []
    for name, value in given(options).items():
        spec = READ_SPECS[name]
        if spec.kind == "codes":
            value = _codes(value)
        elif spec.kind == "column_codes":
            value = "; ".join(
                f"{_codes(codes)} in {column_label(fit, c)}" for c, codes in value.items()
            )
        elif spec.kind == "types":
            value = "; ".join(f"{column_label(fit, c)} is {kind}" for c, kind in value.items())
        parts.append(f"{spec.label}: {spec.choices.get(value, value)}.")
    return " ".join(parts)


def _codes(codes: tuple[str, ...]) -> str:
    """A code in words is the text of some cell."""
    shown = list(filter(is_usual_code, codes))
    hidden = len(codes) - len(shown)
    return ", ".join(shown + [f"{counted(hidden, 'code')} in words"] * bool(hidden))
