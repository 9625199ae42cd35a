#!/bin/bash
# Installs conda-forge's Python, for a system whose own is too old or too new, and prints its path.
set -euo pipefail
umask 022

FOLDER=/opt/radard-python
# Conda's client, in its last version with a wheel for the Nano's glibc 2.27.
CLIENT=py-rattler==0.2.1

if [[ ! -e $FOLDER/is-whole ]]; then
    echo "bringing Python 3.11 from conda-forge" >&2
    python=python3
    [[ $(/usr/bin/python3 --version) != "Python 3.6."* ]] || python=python3.8
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends ca-certificates $python-venv </dev/null >&2
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    rm -rf $FOLDER
    "/usr/bin/$python" -m venv "$work/client"
    # Ubuntu 18.04's pip is too old to see the aarch64 wheels.
    for package in "$(grep '^pip==' "${0%/*}/requirements.txt")" $CLIENT; do
        "$work/client/bin/python" -m pip install --quiet --disable-pip-version-check --no-cache-dir --only-binary :all: "$package" >&2
    done
    "$work/client/bin/python" "${0%/*}/conda_python.py" $FOLDER "$work/cache" >&2 ||
        { echo "no Python could be brought from conda-forge: install Python 3.11, and name it with --python" >&2; exit 2; }
    sync
    touch $FOLDER/is-whole
fi
echo $FOLDER/bin/python3.11
