.PHONY: demo-ward dashboard-load

demo-ward: $(VENV)/.has-demo
	$(BIN)/radard demo --rooms 6

dashboard-load: $(VENV)/.has-dev
	$(BIN)/python -m benchmarks.dashboard_load
