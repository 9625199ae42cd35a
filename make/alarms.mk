# The figures in docs/results.md and docs/simulator.md.
.PHONY: results realism

results: $(VENV)/.has-sim
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.results '$(NEEDS_MOTION)' $(RESULTS_ARGS)

realism: $(VENV)/.has-sim
	mkdir -p build
	$(BIN)/python benchmarks/realism.py '$(or $(RECORDING),$(error give RECORDING=, of a moving person))' build/realism.png
