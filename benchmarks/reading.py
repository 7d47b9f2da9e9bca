"""Reading a clean CSV file beside pandas. As a script, the time and peak memory of large files.

python benchmarks/reading.py 30 300     # sizes in MB
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ahb.tables.reading import read_table

ROWS = 100_000
REPEATS = 5
ROWS_PER_BLOCK = 20_000


def clean_tables() -> Iterator[tuple[str, pd.DataFrame]]:
    random = np.random.default_rng(0)

    def with_gaps(values: np.ndarray) -> pd.Series:
        return pd.Series(values).mask(random.random(ROWS) < 0.1)

    yield "numbers", pd.DataFrame(random.normal(size=(ROWS, 12))).add_prefix("x")
    mixed = {
        "id": [f"P{number:07}" for number in random.permutation(ROWS)],
        "treat": random.integers(0, 2, ROWS),
        "city": random.choice(["Köln", "Lyon", "São Paulo"], ROWS),
        "smoker": with_gaps(random.choice(["yes", "no"], ROWS)),
        "joined": np.datetime64("2020-01-01") + random.integers(0, 1500, ROWS),
        "age": random.integers(18, 90, ROWS),
        "income": with_gaps(random.lognormal(10, 1, ROWS).round(2)),
        "bmi": with_gaps(random.normal(25, 4, ROWS).round(1)),
        "score": random.normal(size=ROWS),
        "outcome": random.normal(size=ROWS),
    }
    yield "an ID, categories, a date, numbers and gaps", pd.DataFrame(mixed)
    answers, amounts = random.integers(0, 5, (ROWS, 70)), random.normal(size=(ROWS, 30)).round(3)
    wide = pd.DataFrame(answers).add_prefix("answer").join(pd.DataFrame(amounts).add_prefix("x"))
    yield "a survey's answers and amounts", wide


def cpu_seconds(read: Callable[[Path], object], path: Path) -> float:
    return min(timeit.repeat(lambda: read(path), "gc.enable()", time.process_time, REPEATS, 1))


def measure() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, table in clean_tables():
            table.to_csv(path, index=False)
            ours, theirs = cpu_seconds(read_table, path), cpu_seconds(pd.read_csv, path)
            yield {
                f"{ROWS:,} rows of": name,
                "Columns": str(table.shape[1]),
                "`read_table`": f"{ours:.3f} s",
                "pandas": f"{theirs:.3f} s",
                "Ratio": f"{ours / theirs:.1f}",
            }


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


def time_and_memory(path: Path) -> str:
    before, start = peak_megabytes(), time.process_time()
    table = read_table(path)
    return (
        f"{path.stat().st_size / 1e6:,.0f} MB, {len(table):,} rows of {table.shape[1]} columns: "
        f"{time.process_time() - start:.1f} s, {peak_megabytes() - before:,.0f} MB above the "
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
            print(pool.submit(time_and_memory, path).result())


if __name__ == "__main__":
    main()
