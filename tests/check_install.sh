#!/usr/bin/env bash
# Installs radard outside the checkout, from a wheel and from a git URL, and replays a simulated fall.
# Usage: tests/check_install.sh PYTHON...
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone --quiet "$checkout" clone

for python in "$@"; do
  "$python" -m venv --clear venv
  venv/bin/pip wheel --quiet --no-deps --wheel-dir wheels ./clone
  for origin in wheels/radard-*.whl "git+file://$checkout"; do
    venv/bin/pip install --quiet --no-compile "$origin"
    [ -d fall ] || venv/bin/radard simulate fall --script demo --minutes 0.8 >/dev/null
    venv/bin/radard replay fall --json >messages
    grep --quiet '/activity"' messages
    grep --quiet '"type": "LYD"' messages
    grep --quiet '"type": "GTU"' messages
    echo "ok: $(venv/bin/python --version) from $origin"
    venv/bin/pip uninstall --quiet --yes radard
  done
done
