"""The data sets in a SAS transport file. Its library reads the first, and the rest as its rows."""

import io
import mmap
import re
from pathlib import Path

_RECORD = 80
_MEMBER = re.compile(
    rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD!{7}.{32}HEADER RECORD\*{7}DSC.{57}.{8}(.{32})",
    re.DOTALL,
)
_NO_ROWS = b"HEADER RECORD*******OBS"  # as a data set's last record


def data_sets(path: Path) -> dict[str, slice]:
    """Where each lies in the file, by its name."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if len(content) % _RECORD:
            raise ValueError("its last record is incomplete")
        starts = {
            found.start(): found[2][: 8 if found[1] == b"ER" else 32].decode("latin1").strip(" \0")
            for found in _MEMBER.finditer(content)
            if found.start() % _RECORD == 0
        }
        if not starts:
            raise ValueError("it holds no data set")
        places: dict[str, slice] = {}
        for start, end in zip(starts, [*list(starts)[1:], len(content)], strict=True):
            repeat = f" ({len(places) + 1})" * (starts[start] in places)
            places[starts[start] + repeat] = slice(start, end)
        return places


def first_with_rows(path: Path, places: dict[str, slice]) -> str:
    with path.open("rb") as file:
        for name, place in places.items():
            file.seek(place.stop - _RECORD)
            if file.read(len(_NO_ROWS)) != _NO_ROWS:
                return name
    return next(iter(places))


def alone(path: Path, place: slice) -> io.BytesIO:
    """A transport file of one data set."""
    with path.open("rb") as file:
        library = file.read(3 * _RECORD)
        file.seek(place.start)
        return io.BytesIO(library + file.read(place.stop - place.start))
