# The shipped model, and the figures in its card, docs/training.md and docs/study.md.
include models/recipe.mk
NEEDS_MOTION = $(or $(MOTION),$(error give MOTION=, the folder of BVH clips: see docs/captured-motion.md))
STUDY_DATA ?= build/study-data

.PHONY: model model-figures fine-tuning-figures study-figures

model: $(VENV)/.has-train
	mkdir -p build/base-model
	git archive $(MODEL_BASE_COMMIT):models/bathroom | tar -x -C build/base-model
	$(BIN)/radard train --from build/base-model $(MODEL_RECIPE) --motion '$(NEEDS_MOTION)' --out models/bathroom

model-figures: $(VENV)/.has-sim
	$(BIN)/radard evaluate --scenes $(MODEL_TEST_SCENES) --motion '$(NEEDS_MOTION)' --plot models/confusion.png

fine-tuning-figures: $(VENV)/.has-train
	$(BIN)/python -m benchmarks.fine_tuning

study-figures: $(VENV)/.has-train | $(STUDY_DATA)
	$(BIN)/python -m benchmarks.compare_backbones $(STUDY_DATA)

$(STUDY_DATA): | $(VENV)/.has-train
	$(BIN)/radard simulate $@ --people 7 --minutes 2
