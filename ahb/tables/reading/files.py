"""Opening a file: its size, its compression and its format, which its first bytes tell."""

import gzip
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ahb.errors import InputError
from ahb.tables import limits
from ahb.tables.reading.notes import Notes

FORMAT_NAMES = {
    "text": "a text file",
    "workbook": "a workbook",
    "stata": "a Stata file",
    "spss": "an SPSS file",
    "sas": "a SAS file",
    "xport": "a SAS transport file",
    "parquet": "a Parquet file",
}
_SIGNATURES = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "spss": rb"\$FL[23]",
    "sas": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "parquet": rb"PAR1[\x00-\x08\x0e-\x1f]",
}
_NOT_TABLES = {
    "a PDF document": rb"%PDF-",
    "a web page or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|\?xml|html|table)",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"',
    "an R data file": rb"RD[XA][23]\n|X\n\x00\x00\x00",
    "a Git LFS pointer, not the data": rb"version https://git-lfs",
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
SAVE_AS = "Save the table as CSV, Excel, Stata, SPSS, SAS or Parquet."


@contextmanager
def unpacked(path: Path, name: str, notes: Notes) -> Iterator[Path]:
    """The file itself, or a temporary copy of the one file that a gzip or zip holds."""
    head = _head(path, name)
    limits.check_file_size(name, path.stat().st_size)
    member = _only_member(path, name) if head.startswith(b"PK\x03\x04") else None
    if member is None and not head.startswith(b"\x1f\x8b"):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "unpacked"
        with (
            refusing_damage(name, "a compressed file"),
            zipfile.Path(path, member).open("rb") if member else gzip.open(path) as packed,
            copy.open("wb") as target,
        ):
            while block := packed.read(1 << 24):
                limits.check_unpacked_size(target.tell() + len(block))
                target.write(block)
        if member:
            notes.say(f'Unpacked "{member}" from the zip file.', f'"{member}"')
        else:
            notes.say("Unpacked from gzip.")
        if _head(copy, name).startswith(b"PK\x03\x04"):
            _only_member(copy, name)  # a packed workbook has an unpacked size of its own
        yield copy


def format_of(path: Path, name: str) -> str:
    head = _head(path, name)
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, head):
            return kind
    for what, signature in _NOT_TABLES.items():
        if re.match(signature, head):
            raise InputError(f'"{name}" is {what}, which cannot be read as a table. {SAVE_AS}')
    return "text"


@contextmanager
def refusing_damage(
    name: str, what: str, causes: str = "cut off, damaged or encrypted"
) -> Iterator[None]:
    """Turn a format library's failure into a refusal. On damaged bytes they raise any type."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is not an Exception
        raise InputError(
            f'"{name}" looks like {what}, but cannot be read ({str(error)[:120] or "no detail"}). '
            f"It may be {causes}. Save or copy it again."
        ) from error


def _head(path: Path, name: str) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f'"{name}" is a folder or a stream. Give the path of a file.')
        with path.open("rb") as file:
            head = file.read(256)
    except OSError as error:
        raise InputError(f'Cannot open "{name}": {error.strerror}. Check the path.') from None
    if not head:
        raise InputError(f'"{name}" is empty. Export the table again.')
    return head


def _only_member(path: Path, name: str) -> str | None:
    """The one file in a zip, or None if the zip is a workbook."""
    with refusing_damage(name, "a workbook or zip file"), zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    limits.check_unpacked_size(sum(member.file_size for member in members))
    names = [member.filename for member in members if not member.is_dir()]
    if _WORKBOOK_PARTS.intersection(names):
        return None
    names = [each for each in names if not each.startswith("__MACOSX/")]
    if len(names) != 1:
        way_out = "Unpack it, and choose the one that holds the table."
        raise InputError(f'"{name}" is no workbook, but a zip of {len(names)} files. {way_out}')
    return names[0]
