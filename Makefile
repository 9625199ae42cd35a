PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint

demo: $(VENV)/.has-demo
	$(BIN)/radard demo

test: $(VENV)/.has-dev
	$(BIN)/pytest $(PYTEST_ARGS)

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# One stamp for each extra that has been installed.
.PRECIOUS: $(VENV)/.has-%
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

include $(wildcard make/*.mk)
