PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: help demo demo-ward test test-daemon test-install lint schemas

help:
	@awk -F ':.*## ' '/^##@/ {print "\n" substr($$0, 5)} /^[a-z-]+:.*## / {printf "  %-23s%s\n", $$1, $$2}' $(MAKEFILE_LIST)

##@ Try it

demo: $(VENV)/.has-demo ## A simulated fall, from radar frames to the dashboard
	$(BIN)/radard demo

demo-ward: $(VENV)/.has-demo ## Six rooms, until Ctrl-C
	$(BIN)/radard demo --rooms 6

##@ Develop

test: $(VENV)/.has-dev ## All tests
	$(BIN)/pytest $(PYTEST_ARGS)

test-daemon: $(VENV)/.has-test ## With the daemon's dependencies alone, as on Python 3.8
	$(BIN)/pytest $(PYTEST_ARGS)

test-install: ## Install the last commit from a wheel and a git URL
	tests/check_install.sh $(or $(PYTHONS),$(PYTHON))

lint: $(VENV)/.has-dev ## ruff, mypy and the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: $(VENV)/.has-dev ## Write docs/schemas from the code
	$(BIN)/python -m radard.mqtt.schemas docs/schemas

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet 'pip>=23'

# One stamp for each extra that has been installed.
.PRECIOUS: $(VENV)/.has-%
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

include $(wildcard make/*.mk)
