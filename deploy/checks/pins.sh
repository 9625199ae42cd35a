#!/bin/bash
# Usage: pins.sh PYTHON3.8 WORK. Resolves the pins as a Nano would, and finds any package that they miss.
set -euo pipefail
python=$1 work=$2
rm -rf "$work"
"$python" -m venv "$work/venv"
pip=("$work/venv/bin/python" -m pip --quiet)
"${pip[@]}" install "$(grep '^pip==' deploy/requirements.txt)"
"${pip[@]}" wheel --no-deps --wheel-dir "$work/radard" .

# Each Python, the oldest glibc that it comes with, and the pins that are not for it.
for system in '3.8 27 >=' '3.10 27 >=' '3.11 27 >=' '3.13 41 <'; do
    read -r version glibc others <<<"$system"
    # pip would judge the markers by its own Python.
    grep -v -e '^#' -e '^systemd-python==' -e "python_version $others" deploy/requirements.txt | cut -d ';' -f 1 >"$work/pins.txt"
    platforms=(--platform manylinux2014_aarch64)
    for ((minor = 17; minor <= glibc; minor++)); do platforms+=(--platform "manylinux_2_${minor}_aarch64"); done
    "${pip[@]}" download --dest "$work/$version" --only-binary :all: --python-version "$version" "${platforms[@]}" \
        --requirement "$work/pins.txt" "$(echo "$work"/radard/*.whl)[setup]"
    pinned=$(wc -l <"$work/pins.txt")
    needed=$(find "$work/$version" -name '*.whl' ! -name 'radard-*' | wc -l)
    echo "Python $version, aarch64, glibc 2.$glibc: $needed wheels for $pinned pins"
    ((needed == pinned))
done
