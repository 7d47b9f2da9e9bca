"""What a fresh process loads. Each library here takes a tenth of a second or more."""

import subprocess
import sys

HEAVY = {"dash", "numba", "numpy", "pandas", "plotly", "pyarrow", "scipy", "sklearn"}


def loaded_after(code):
    script = f"{code}\nimport sys; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split()), done


def test_help_the_version_and_a_usage_error_load_no_heavy_library():
    loaded, done = loaded_after("""
from contextlib import suppress
from ahb.cli import main
commands = "serve match outcomes heterogeneity predict report export".split()
for flags in ["--help", "--version", "match", "serve --port x", *(f"{c} -h" for c in commands)]:
    with suppress(SystemExit):
        main(flags.split())
""")
    assert not HEAVY & loaded
    assert "--min-matches" in done.stdout and "table-one" in done.stdout
    assert "are required" in done.stderr and "must be from 0 to 65535" in done.stderr


def test_names_load_on_first_use():
    loaded, _ = loaded_after("""
import sys, ahb
assert "numpy" not in sys.modules and {*ahb.__all__, "plots"} <= set(dir(ahb))
assert ahb.tables.reading.read_file and "scipy" not in sys.modules
assert "ATT" in repr(ahb.settings.Settings())
assert ahb.plots.balance.love_plot and ahb.diagnostics.placebo.placebo
assert ahb.wording.text.without_isolates and not hasattr(ahb, "nothing")
names = {}
exec("from ahb import *", names)
assert names["match"] is ahb.match and "settings" not in names
""")
    assert not {"dash", "docx", "pyomo", "statsmodels"} & loaded
