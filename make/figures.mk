include models/recipe.mk
NEEDS_MOTION = '$(or $(MOTION),$(error give MOTION=, the folder of captured motion: see docs/simulator.md))'
ROOM_STATE = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m radard.training.room_state --motion $(NEEDS_MOTION)
BENCHMARK := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 '$(abspath $(BIN))/python' -m benchmarks

.PHONY: model held-out-figures results baseline model-figures fine-tuning-figures study-figures commissioning-figures chaos chaos-short \
	soak speed spi-figures dashboard-load realism realism-people simulator-speed backstop-figures room-state-model teaching-figures

##@ The model, and the figures in docs/results.md

build/first-round/manifest.json: models/recipe.mk | $(VENV)/.has-train
	$(BIN)/radard train $(LABELS_FIRST) --motion $(NEEDS_MOTION) --out $(@D)

model: build/first-round/manifest.json ## Train the shipped bundle (MOTION=folder)
	$(BIN)/radard train --from $(<D) $(LABELS_SECOND) --motion $(NEEDS_MOTION) --out build/model
	$(ROOM_STATE) $(ROOM_STATE_RECIPE) build/model
	cp build/model/* models/bathroom

room-state-model: $(VENV)/.has-train ## Train only its room-state network (MOTION=folder)
	$(ROOM_STATE) $(ROOM_STATE_RECIPE) models/bathroom

held-out-figures: $(VENV)/.has-sim ## Activity labels on unseen sources of capture (MOTION=folder)
	$(BENCHMARK).held_out $(NEEDS_MOTION)

results: $(VENV)/.has-sim ## Alarms and presence (MOTION=folder)
	$(BENCHMARK).results $(NEEDS_MOTION) $(RESULTS_ARGS)

teaching-figures: $(VENV)/.has-train ## What five marked alarms teach a room (MOTION=folder)
	$(BENCHMARK).teaching $(NEEDS_MOTION)

# The last commit with 0.2.0's detection, under today's simulator.
BASELINE_COMMIT := 0b216cb
baseline: $(VENV)/.has-sim ## The same for 0.2.0's rules (MOTION=folder)
	rm -rf build/baseline && mkdir -p build/baseline
	git archive $(BASELINE_COMMIT) radard models ':!radard/sim' | tar -x -C build/baseline
	cp -r radard/sim build/baseline/radard && mv build/baseline/models build/baseline/radard
	motion=$$(realpath $(NEEDS_MOTION)) && cd build/baseline && PYTHONPATH='$(CURDIR)' \
		$(BENCHMARK).results "$$motion" --baseline $(RESULTS_ARGS)

backstop-figures: $(VENV)/.has-train ## Long lies and long sits, with and without the network (MOTION=folder)
	$(BENCHMARK).backstop $(NEEDS_MOTION)

model-figures: $(VENV)/.has-sim ## Activity labels (MOTION=folder)
	$(BENCHMARK).model_figures $(NEEDS_MOTION)

fine-tuning-figures: $(VENV)/.has-train ## What a site's recordings gain
	$(BENCHMARK).fine_tuning

study-figures: $(VENV)/.has-train ## The study's backbones against ours
	$(BENCHMARK).compare_backbones

commissioning-figures: $(VENV)/.has-sim ## Learning the mounting, and calibration
	$(BENCHMARK).commissioning

chaos: $(VENV)/.has-dev ## 2,000 faults along the real chain, and 10,000 sequences in a model of it
	$(BENCHMARK).chaos --record
	RADARD_SEQUENCES=10000 $(BIN)/pytest --quiet tests/dashboard/test_chain.py

chaos-short: $(VENV)/.has-dev ## One round of those faults, as in CI
	$(BENCHMARK).chaos --rounds 1 --chains 1

soak: $(VENV)/.has-dev ## 48 hours of frames
	$(BENCHMARK).soak

speed: $(VENV)/.has-dev $(VENV)/.has-train ## A window, and each command
	$(BENCHMARK).speed

spi-figures: $(VENV)/.has-dev ## The SPI reader, for ten minutes
	$(BENCHMARK).spi_reader

dashboard-load: $(VENV)/.has-dev ## 500 rooms, and a year of history
	$(BENCHMARK).dashboard_load

simulator-speed: $(VENV)/.has-sim ## From a scene to its maps
	$(BENCHMARK).simulator_speed

realism-people: $(VENV)/.has-sim ## Simulated heights, silences and breaths against real ones
	$(BENCHMARK).realism_people

realism: $(VENV)/.has-sim ## The simulator against a real recording (RECORDING=folder)
	mkdir -p build
	$(BENCHMARK).realism '$(or $(RECORDING),$(error give RECORDING=, of a moving person))' build/realism.png
