#!/bin/bash
# Usage: aarch64.sh BIN WORK. Replays a simulated fall on an emulated Cortex-A57, the Nano's core, with the pinned
# aarch64 wheels, and compares the messages with this machine's. Needs micromamba and qemu-aarch64-static.
set -euo pipefail
bin=$1 work=$2
# The nearest that conda-forge has to the Nano's Python 3.8 and glibc 2.27.
[[ -d $work/python ]] || CONDA_OVERRIDE_GLIBC=2.28 micromamba create --quiet --yes --prefix "$work/python" \
    --platform linux-aarch64 --channel conda-forge python=3.9 sysroot_linux-aarch64=2.28 libstdcxx
rm -rf "$work/site" "$work/fall"
grep -v -e '^systemd-python==' -e '^pip==' -e 'python_version >=' deploy/requirements.txt | cut -d ';' -f 1 >"$work/pins.txt"
"$bin/python" -m pip install --quiet --no-compile --no-deps --target "$work/site" --only-binary :all: \
    --python-version 3.9 --platform manylinux2014_aarch64 --platform manylinux_2_27_aarch64 \
    --requirement "$work/pins.txt" .

"$bin/radard" simulate "$work/fall" --script demo
"$bin/radard" replay "$work/fall" --json >"$work/native.jsonl"
(cd "$work" && OPENBLAS_CORETYPE=ARMV8 PYTHONPATH=site qemu-aarch64-static -cpu cortex-a57 \
    -L python/aarch64-conda-linux-gnu/sysroot -E LD_LIBRARY_PATH=python/lib \
    python/bin/python3.9 -m radard replay fall --json >aarch64.jsonl)
"$bin/python" deploy/checks/same_messages.py "$work/native.jsonl" "$work/aarch64.jsonl"
