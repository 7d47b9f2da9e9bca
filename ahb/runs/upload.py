"""An upload's folder: the file as it came (or an example's name), and the form as last left."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ahb.errors import InputError
from ahb.runs.records import ItemRecord, read_record, write_record
from ahb.storage.file import load_file
from ahb.tables.examples import EXAMPLES, Example, load_example
from ahb.tables.reading import Reading, ReadOptions, list_sheets, read_file
from ahb.tables.reading.files import format_of, unpacked
from ahb.tables.reading.notes import Notes
from ahb.tables.reading.record import record_of

DRAFT_PARTS = ("reading", "roles", "settings", "answers")
_SAVING = threading.Lock()


@dataclass(frozen=True)
class Upload:
    folder: Path

    RECORD = "upload.json"

    @property
    def id(self) -> str:
        return self.folder.name

    @cached_property
    def record(self) -> ItemRecord:
        return ItemRecord.read(self.folder / self.RECORD)

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def example(self) -> Example | None:
        return EXAMPLES.get(self.record.example or "")

    @property
    def source(self) -> Path:
        return self.folder / "source"

    @property
    def is_raw_file(self) -> bool:
        """An example, or the table of an imported run, has been read already."""
        return self.example is None and not self.record.saved_run

    def read(self, options: ReadOptions) -> Reading:
        if self.record.saved_run:
            return self._saved_table()
        if (example := self.example) is None:
            return read_file(self.source, options, name=self.name)
        notes = Notes(subject="source")
        notes.say(example.description)
        notes.say(f"Source: {example.credit}.")
        return Reading(
            load_example(str(self.record.example)),
            ReadOptions(),
            tuple(notes.findings),
            (),
            "example",
        )

    def _saved_table(self) -> Reading:
        (fit, _), notes = load_file(self.source, self.name), Notes(subject="source")
        notes.say("This is the table inside the saved run, as it was read then.")
        if not fit.provenance.built_in_model or fit.provenance.separate_training:
            notes.caution(
                "The saved run used its author's own predictions, model or training table, which "
                "its file does not hold. A new run fits the built-in model on this table."
            )
        table = fit.table.rename(columns=str)
        if record := record_of(table):
            notes.findings.extend(record.notes)
            if record.changed(table.columns):
                notes.say("Its author edited the table after reading it from a file.")
        if fit.study.roles.id_column is not None:
            table = table.reset_index(drop=True)
        return Reading(table, ReadOptions(), tuple(notes.findings), (), "saved run")

    def format(self) -> str | None:
        """Of a raw file. None if no correction could make it a table, as for a PDF."""
        try:
            with unpacked(self.source, self.name, Notes()) as source:
                return format_of(source, self.name)
        except InputError:
            return None

    def sheets(self) -> list[str]:
        """For a file that could not be read, so that another sheet can be chosen."""
        try:
            return list_sheets(self.source, self.name)
        except InputError:
            return []

    def draft(self, part: str) -> dict[str, Any]:
        """The user's choices so far, for one of `DRAFT_PARTS`."""
        return read_record(self.folder / f"draft-{part}.json")

    def save_draft(self, part: str, choices: dict[str, Any]) -> None:
        write_record(self.folder / f"draft-{part}.json", choices)

    def save_revision(self, page: str, revision: int, parts: Mapping[str, Any]) -> None:
        """The whole draft, unless a later one from the same page has overtaken it."""
        with _SAVING:
            last = self.draft("revision")
            if last.get("page") == page and last.get("revision", 0) >= revision:
                return
            for part in DRAFT_PARTS:
                if parts[part] != self.draft(part):
                    self.save_draft(part, parts[part])
            self.save_draft("revision", {"page": page, "revision": revision})
