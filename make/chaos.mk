.PHONY: chaos chaos-faults chaos-short soak schemas

chaos: chaos-faults soak
	$(BIN)/pytest --quiet tests/alerts/test_engine_properties.py

chaos-faults: $(VENV)/.has-dev
	$(BIN)/python -m benchmarks.chaos $(CHAOS_ARGS)

chaos-short: $(VENV)/.has-dev
	$(BIN)/python -m benchmarks.chaos --rounds 1

soak: $(VENV)/.has-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.soak

schemas: $(VENV)/.has-dev
	$(BIN)/python -m radard.mqtt.schemas docs/schemas
