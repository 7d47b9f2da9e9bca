"""The `ahb` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from ahb.cli import heterogeneity, match, outcomes, predict, serve, share
from ahb.console import print_any_text
from ahb.errors import InputError
from ahb.wording.options import as_flags

_REFUSED = 2
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    print_any_text()
    argv = list(sys.argv[1:] if argv is None else argv)
    if argv[:1] == ["serve"]:
        return serve.run(argv[1:])
    parser = argparse.ArgumentParser(prog="ahb", description="Adaptive Hyper-Box matching.")
    parser.add_argument("--version", action="version", version=version("ahb"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("serve", help="start the dashboard")
    match.add_to(commands)
    outcomes.add_to(commands)
    heterogeneity.add_to(commands)
    predict.add_to(commands)
    share.add_to(commands)
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except (InputError, OSError) as refusal:
        print(f"ahb: {as_flags(str(refusal))}", file=sys.stderr)
        return _REFUSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0
