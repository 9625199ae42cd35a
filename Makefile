PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-daemon test-install lint

demo: $(VENV)/.has-demo
	$(BIN)/radard demo

test: $(VENV)/.has-dev
	$(BIN)/pytest $(PYTEST_ARGS)

# With the daemon's dependencies alone, which is all that Python 3.8 can install.
test-daemon: $(VENV)/.has-test
	$(BIN)/pytest $(PYTEST_ARGS)

test-install:
	tests/check_install.sh $(or $(PYTHONS),$(PYTHON))

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet 'pip>=23'

# One stamp for each extra that has been installed.
.PRECIOUS: $(VENV)/.has-%
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

include $(wildcard make/*.mk)
