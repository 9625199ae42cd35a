# The figures in docs/commissioning.md.
.PHONY: commissioning-figures

commissioning-figures: $(VENV)/.has-sim
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.commissioning
