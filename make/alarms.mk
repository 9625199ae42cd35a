# The figures in docs/detection.md and docs/simulator.md.
.PHONY: alarm-figures alarm-limits realism

alarm-figures: $(VENV)/.has-sim
	$(BIN)/radard evaluate --alarms --motion '$(NEEDS_MOTION)'

alarm-limits: $(VENV)/.has-sim
	$(BIN)/python benchmarks/limits.py docs/floor.png

realism: $(VENV)/.has-sim
	mkdir -p build
	$(BIN)/python benchmarks/realism.py '$(or $(RECORDING),$(error give RECORDING=, of a moving person))' build/realism.png
