"""Time and peak memory of reading CSV files of growing size.

python benchmarks/reading.py 30 300     # sizes in MB
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ahb.tables.reading import read_table

ROWS_PER_BLOCK = 20_000


def write_csv(path: Path, megabytes: float) -> None:
    """An ID, a treatment, a category, a date, two counts, three amounts and five full floats."""
    random, rows = np.random.default_rng(0), 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            size = ROWS_PER_BLOCK
            block = {
                "id": np.arange(rows, rows + size),
                "treat": random.integers(0, 2, size),
                "city": random.choice(["Köln", "Lyon", "São Paulo"], size),
                "joined": np.datetime64("2020-01-01") + random.integers(0, 1500, size),
                **{f"count{at}": random.poisson(40, size) for at in range(2)},
                **{f"amount{at}": random.lognormal(7, 1, size).round(2) for at in range(3)},
                **{f"x{at}": random.normal(size=size) for at in range(5)},
            }
            options = pyarrow.csv.WriteOptions(include_header=not rows)
            pyarrow.csv.write_csv(pa.table(block), file, options)
            rows += size


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(path: Path) -> str:
    before, start = peak_megabytes(), time.perf_counter()
    table = read_table(path)
    return (
        f"{path.stat().st_size / 1e6:,.0f} MB, {len(table):,} rows of {table.shape[1]} columns: "
        f"{time.perf_counter() - start:.1f} s, {peak_megabytes() - before:,.0f} MB above the "
        f"{before:,.0f} MB held before reading"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=float, nargs="+")
    for megabytes in parser.parse_args().megabytes:
        # A new process each time, since peak memory never falls.
        fresh = multiprocessing.get_context("spawn")
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, fresh) as pool:
            path = Path(folder) / "table.csv"
            write_csv(path, megabytes)
            print(pool.submit(measure, path).result())


if __name__ == "__main__":
    main()
