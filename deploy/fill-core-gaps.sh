#!/bin/sh
# Brings online each core that is off below one that is on, as in some Jetson power modes. On ARM, ONNX Runtime
# indexes a list of the online cores by their numbers, and aborts or corrupts its heap past the list's end.
set -eu
cores=${1:-/sys/devices/system/cpu}
last=$(sed 's/.*[-,]//' "$cores/online")
for core in $(seq 1 "$last"); do
    switch=$cores/cpu$core/online
    if [ -e "$switch" ] && [ "$(cat "$switch")" = 0 ]; then echo 1 >"$switch"; fi
done
