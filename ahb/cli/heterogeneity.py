"""`ahb heterogeneity`: whether a saved run's effects differ, and for whom."""

import argparse
import json

from ahb.api.result import Result
from ahb.atomic import check_destination
from ahb.errors import InputError
from ahb.progress import progress_bar
from ahb.storage.file import load_file


def run(arguments: argparse.Namespace) -> None:
    result = Result(*load_file(arguments.file))
    if path := arguments.output:
        if path.suffix.lower() != ".ahb":
            raise InputError(f'The run is saved as "{path}", so that name must end in .ahb.')
        check_destination(path)
    with progress_bar(at_once=True) as progress:
        found = result.heterogeneity(better=arguments.better, progress=progress)
    if path:
        result.save(path)
    print(json.dumps(result.annotations.heterogeneity) if arguments.json else found)
