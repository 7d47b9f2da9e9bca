"""Show that a change moves no number: `python -m benchmarks.unchanged REVISION`.

The revision's code and the working tree's each match the examples and the simulated designs.
Boxes, unit effects, weights and estimates must agree in every bit, and so must what the working
tree reads from the revision's saved runs. Standard errors may differ by rounding.
"""

import os
import pickle
import subprocess
import sys
import tarfile
import tempfile
import warnings
from operator import attrgetter
from pathlib import Path
from typing import Any

import pandas as pd

import ahb
from ahb.roles import Roles
from ahb.simulation import DESIGNS
from ahb.tables.examples import EXAMPLES


def numbers(result: ahb.Result) -> dict[str, Any]:
    # Not a condition's text, which follows the labels.
    bounds = attrgetter("name", "low", "high", "levels", "missing", "binding", "bearing")
    boxes = [list(map(bounds, result.box(unit).values())) for unit in result.units.index]
    parts = {name: getattr(result, name) for name in ("steps", "units", "weights", "predictions")}
    return {"boxes": pd.DataFrame(boxes), **parts}


def record(folder: Path) -> None:
    """Match every study with whichever `ahb` was imported."""
    studies = {name: (ahb.load_example(name), vars(each.roles)) for name, each in EXAMPLES.items()}
    for design in DESIGNS:
        table = ahb.simulate(design)
        studies[design] = table, vars(Roles("t", "y", tuple(table.filter(regex="^x").columns)))
    folder.mkdir()
    for name, (table, roles) in studies.items():
        result = ahb.match(table, **roles)
        result.save(folder / f"{name}.ahb")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(numbers(result)))


def require_same(before: dict[str, Any], now: dict[str, Any]) -> None:
    pd.testing.assert_frame_equal(before["steps"], now["steps"], rtol=1e-12, atol=0)
    if not before["steps"]["estimate"].equals(now["steps"]["estimate"]):
        sys.exit("The estimates differ.")
    for part in ("boxes", "units", "weights", "predictions"):
        if not before[part].equals(now[part]):
            sys.exit(f"The {part} differ.")


def main(revision: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        code, before, now = (Path(scratch, name) for name in ("code", "before", "now"))
        archive = Path(scratch, "code.tar")
        subprocess.run(["git", "archive", "-o", archive, revision, "ahb"], check=True)
        with tarfile.open(archive) as packed:
            packed.extractall(code, filter="data")
        command = [sys.executable, __file__, "--record", str(before)]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(code)}, check=True)
        record(now)
        for saved in sorted(before.glob("*.pickle")):
            print(saved.stem, end=": ", flush=True)
            expected = pickle.loads(saved.read_bytes())
            require_same(expected, pickle.loads((now / saved.name).read_bytes()))
            require_same(expected, numbers(ahb.load(saved.with_suffix(".ahb"))))
            print("the same")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ahb.MatchWarning)
    if sys.argv[1] == "--record":
        print(f"Recording with {Path(ahb.__file__).parent}")
        record(Path(sys.argv[2]))
    else:
        main(sys.argv[1])
