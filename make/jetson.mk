# What can be checked of the Jetson without one. These download a lot, and stay out of CI.
CHECKS ?= .venv-checks
PYTHON38 ?= python3.8
PYTHON313 ?= python3.13
HOME_SUITE ?= trixie
BUNDLE ?= models/bathroom
TENSORRT_CLONE ?= $(CHECKS)/TensorRT.git

.PHONY: check-jetson check-pins check-tensorrt-bindings check-tensorrt-sources \
	check-tensorrt-build check-aarch64 check-install check-home check-home-assistant

##@ Checks against other people's software

check-jetson: check-pins check-tensorrt-bindings check-tensorrt-sources check-tensorrt-build check-aarch64 ## The pins, TensorRT and an emulated Nano

check-home-assistant: $(CHECKS)/home-assistant/.installed $(VENV)/.has-dev ## The entities and the blueprint, running
	$(<D)/bin/python deploy/checks/home_assistant.py $(BIN)/radard

check-pins:
	deploy/checks/pins.sh $(PYTHON38) $(CHECKS)/pins

check-tensorrt-bindings: $(CHECKS)/tensorrt-8.5/.installed
	$(<D)/bin/python deploy/checks/tensorrt_names.py

check-tensorrt-sources: | $(TENSORRT_CLONE)
	$(PYTHON) deploy/checks/tensorrt_names.py $(TENSORRT_CLONE) $(addprefix release/,8.0 8.2 8.5 8.6 10.3 11.1)

check-tensorrt-build: $(CHECKS)/tensorrt-rtx/.installed
	timeout 600 $(<D)/bin/python deploy/checks/tensorrt_build.py $(BUNDLE)

check-aarch64: $(VENV)/.has-dev
	deploy/checks/aarch64.sh $(BIN) $(CHECKS)/aarch64

check-install: ## The installers and the playbook, in a booted container (root, debootstrap, systemd-nspawn)
	deploy/checks/scratch_root.sh $(CHECKS)/install bookworm lifecycle.sh

check-home: ## install.sh --home on Raspberry Pi OS's Debian, through to an answered page (the same, and ntfy)
	deploy/checks/scratch_root.sh $(CHECKS)/install $(HOME_SUITE) home.sh

$(CHECKS)/tensorrt-8.5/.installed:
	$(PYTHON38) -m venv $(@D)
	$(@D)/bin/pip install --quiet tensorrt==8.5.2.2 'nvidia-cudnn-cu11==8.9.*'
	touch $@

$(CHECKS)/tensorrt-rtx/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet 'tensorrt-rtx-cu13-libs==1.7.1.*' 'tensorrt-rtx-cu13-bindings==1.7.1.*'
	touch $@

$(CHECKS)/home-assistant/.installed:
	$(PYTHON313) -m venv $(@D)
	$(@D)/bin/pip install --quiet homeassistant paho-mqtt
	touch $@

$(TENSORRT_CLONE):
	git clone --bare --depth 1 --no-single-branch https://github.com/NVIDIA/TensorRT.git $@
