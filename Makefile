PYTHON ?= python3
BIN := .venv/bin
PINS := -c requirements.txt -c tests/requirements.txt

.PHONY: run test test-slow lint wheel-check lowest-check benchmarks requirements

run: .venv/installed
	$(BIN)/python app.py $(ARGS)

test: WHICH := not slow
test-slow: WHICH := slow
test test-slow: .venv/dev .venv/compiled
	$(BIN)/python -m compileall -q ahb layouts callbacks
	$(BIN)/pytest -n 2 --dist loadfile -m "$(WHICH)" $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/dev
	$(BIN)/python .ci/check_install.py $(ARGS)

lowest-check: .venv/dev
	$(BIN)/python .ci/check_install.py --lowest

benchmarks: .venv/compiled
	$(BIN)/python -m pip install -q $(PINS) -e ".[benchmarks]"
	$(BIN)/python -m benchmarks $(ARGS)

# pyproject.toml lists the dependencies; this pins them. ARGS=--upgrade moves the pins on.
requirements: .venv/dev
	$(BIN)/uv pip compile -q pyproject.toml $(UV_FLAGS) $(ARGS) -o requirements.txt
	$(BIN)/uv pip compile -q pyproject.toml $(UV_FLAGS) $(ARGS) -c requirements.txt \
		--extra dev --extra dask --extra bart -o tests/requirements.txt
UV_FLAGS := --universal --python-version 3.11 --no-annotate --custom-compile-command "make requirements"

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("AHB needs Python 3.11 or newer. Name one with: make PYTHON=python3.12 ...")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q $(PINS) -e .
	touch $@

.venv/dev: .venv/installed tests/requirements.txt
	$(BIN)/python -m pip install -q $(PINS) -e ".[dev,dask,bart]"
	touch $@

# Ahead of time, so that no test or benchmark waits for it.
.venv/compiled: .venv/installed $(wildcard ahb/boxes/*.py)
	@echo "Compiling the solvers. This happens once, and takes about half a minute."
	$(BIN)/python -W ignore -c 'import ahb; ahb.match(ahb.simulate(n=100), "t", "y", ["x1", "x2"])'
	touch $@
