"""`ahb serve`: runs the dashboard's `app.py` as a script, with the same flags."""

import runpy
import sys
from pathlib import Path

from ahb.server.options import serve_parser

_PACKAGE = Path(__file__).resolve().parent.parent


def run(flags: list[str]) -> int:
    serve_parser().parse_args(flags)  # help and mistakes need not wait for the dashboard to load
    in_wheel = _PACKAGE / "_dashboard"
    folder = in_wheel if (in_wheel / "app.py").exists() else _PACKAGE.parent
    sys.path.insert(0, str(folder))
    sys.argv = ["ahb serve", *flags]
    runpy.run_path(str(folder / "app.py"), run_name="__main__")
    return 0
