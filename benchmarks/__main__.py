"""Run the benchmarks, and print their tables as Markdown."""

import argparse
import os
import platform
import warnings
from functools import partial
from pathlib import Path

import pandas as pd
import psutil

import ahb
from benchmarks import (
    accuracy,
    censoring,
    click,
    false_findings,
    features,
    first_result,
    further,
    heterogeneity,
    intervals,
    lalonde,
    likeness,
    new_people,
    reading,
    sampling,
    scale,
    solvers,
    speed,
    subgroup_tests,
    viewers,
)

SPEED = {
    "solvers": solvers.measure,
    "starting": speed.starting,
    "scale": scale.measure,
    "first": first_result.measure,
    "clicks": click.measure,
    "viewers": viewers.measure,
    "reading": reading.measure,
}
ESTIMATES = {
    "simulated": accuracy.simulated,
    "lalonde": lalonde.measure,
    "intervals": intervals.measure,
    "traps": false_findings.intervals,
    "hidden": false_findings.hidden,
    "censoring": censoring.measure,
    "sampling": sampling.measure,
    "further": further.measure,
    "constant": heterogeneity.false_alarms,
    "subgroups": subgroup_tests.measure,
    "power": heterogeneity.power,
}
ON_PUBLIC_DATA = {
    "speed": speed.beside_peers,
    "public": accuracy.public,
    "likeness": likeness.measure,
    "untouched": false_findings.left_alone,
    "new": new_people.errors,
    "scoring": new_people.speed,
    "features": features.measure,
}


def markdown(table: pd.DataFrame) -> str:
    lines = [list(table.columns), ["---"] * table.shape[1], *table.fillna("").to_numpy()]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def main() -> None:
    every = SPEED | ESTIMATES
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"all by default: {', '.join(every | ON_PUBLIC_DATA)}"
    )
    parser.add_argument("--data", type=Path, help="the folder of public data; see datasets.py")
    arguments = parser.parse_args()
    if arguments.data:
        every |= {name: partial(each, arguments.data) for name, each in ON_PUBLIC_DATA.items()}
    if unknown := set(arguments.names) - set(every):
        parser.error(f"cannot run {', '.join(unknown)}: it is unknown, or needs --data")

    warnings.simplefilter("ignore", ahb.MatchWarning)
    memory = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} cores, {memory:.0f} GiB, Python {platform.python_version()}")
    ahb.match(ahb.simulate(n=100), "t", "y", ["x1", "x2"])  # compiling is not what is timed
    for name in arguments.names or every:
        print(f"\n## {name}\n\n{markdown(pd.DataFrame(every[name]()))}", flush=True)


if __name__ == "__main__":
    main()
