"""What is compiled ahead is all that a match and its first case need."""

import subprocess
import sys

_LOADED_LATER = """
import gc
import ahb
from ahb.boxes.ready import compile_solvers

def loaded():
    kernels = [each for each in gc.get_objects() if type(each).__name__ == "CPUDispatcher"]
    return {(each.__name__, kinds) for each in kernels for kinds in each.signatures}

compile_solvers()
before = loaded()
assert before
result = ahb.match(ahb.simulate("linear", 1300), "t", "y", ["x1", "x2", "x3"], n_jobs=1)
str(result.case(result.units.index[0]))
print(sorted({name for name, _ in loaded() - before}))
"""


def test_a_default_match_needs_no_further_kernel():
    command = [sys.executable, "-W", "ignore", "-c", _LOADED_LATER]
    assert subprocess.check_output(command, text=True).strip() == "[]"
