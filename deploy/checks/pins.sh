#!/bin/bash
# Usage: pins.sh PYTHON3.8 WORK. Resolves the pins as a Nano would, and finds any package that they miss.
set -euo pipefail
python=$1 work=$2
rm -rf "$work"
"$python" -m venv "$work/venv"
pip=("$work/venv/bin/python" -m pip --quiet)
"${pip[@]}" install "$(grep '^pip==' deploy/requirements.txt)"
"${pip[@]}" wheel --no-deps --wheel-dir "$work/radard" .
grep -v -e '^#' -e '^systemd-python==' deploy/requirements.txt >"$work/pins.txt"

platforms=(--platform manylinux2014_aarch64)
for minor in {17..27}; do platforms+=(--platform "manylinux_2_${minor}_aarch64"); done
for version in 3.8 3.10; do
    "${pip[@]}" download --dest "$work/$version" --only-binary :all: --python-version $version "${platforms[@]}" \
        --requirement "$work/pins.txt" "$work"/radard/*.whl
    pinned=$(wc -l <"$work/pins.txt")
    needed=$(find "$work/$version" -name '*.whl' ! -name 'radard-*' | wc -l)
    echo "Python $version, aarch64, glibc 2.27: $needed wheels for $pinned pins"
    ((needed == pinned))
done
