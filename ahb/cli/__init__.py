"""The `ahb` command."""

import sys
from collections.abc import Sequence

from ahb.cli.parser import command_parser
from ahb.console import print_any_text
from ahb.errors import InputError
from ahb.imports import imported
from ahb.wording.options import as_flags

_REFUSED = 2
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    print_any_text()
    argv = list(sys.argv[1:] if argv is None else argv)
    if argv[:1] == ["serve"]:
        return imported("ahb.cli.serve:run")(argv[1:])
    arguments = command_parser().parse_args(argv)
    try:
        imported(arguments.run)(arguments)
    except (InputError, OSError) as refusal:
        print(f"ahb: {as_flags(str(refusal))}", file=sys.stderr)
        return _REFUSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0
