"""`python -m ahb` is the `ahb` command."""

import sys

from ahb.cli import main

if __name__ == "__main__":
    sys.exit(main())
