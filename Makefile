PYTHON ?= python3
BIN := .venv/bin
INSTALLER := $(BIN)/python -m pip install
INSTALL := $(INSTALLER) --quiet --constraint constraints.txt

.PHONY: demo serve test lint format constraints

demo: .venv/runtime-installed
	$(BIN)/python examples/demo.py

serve: .venv/runtime-installed
	$(BIN)/graphlabel serve $(ARGS)

# Two test processes with one thread each suit two cores. Files are handed out in the order in
# which they are collected, which is shuffled. ARGS=--random-order-seed=N repeats an order.
test: .venv/dev-installed
	OMP_NUM_THREADS=1 LOKY_MAX_CPU_COUNT=1 $(BIN)/pytest --numprocesses 2 --dist loadfile \
	  --no-loadscope-reorder --random-order $(ARGS)

lint: .venv/dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/dev-installed
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

# Pins what .venv holds. Dropping torch's +cpu lets the pin match its CUDA builds too.
constraints:
	{ echo "# The tested version of every dependency. Written by 'make constraints'."; \
	  $(BIN)/python -m pip freeze --exclude-editable --exclude uv | sed 's/+.*//'; } > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	  "graphlabel needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/runtime-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/runtime-installed
