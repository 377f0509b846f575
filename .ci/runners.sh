#!/usr/bin/env bash
# Installs the test runners that the tests drive, outside the package, and prints their folder.
# The tests take that folder from ARMSLENGTH_RUNNERS, and look in its node_modules/.bin and venv/bin:
#   export ARMSLENGTH_RUNNERS=$(.ci/runners.sh)
set -euo pipefail

vitest=4.1.12
jest=30.5.2
mocha=12.0.3
pytest=9.2.0
folder="${XDG_CACHE_HOME:-$HOME/.cache}/armslength/runners-$vitest-$jest-$mocha-$pytest"

if [ ! -e "$folder/installed" ]; then
  mkdir -p "$folder"
  npm install --prefix "$folder" --no-audit --no-fund --ignore-scripts "vitest@$vitest" "jest@$jest" "mocha@$mocha" >&2
  python3 -m venv "$folder/venv" >&2
  "$folder/venv/bin/pip" install --quiet "pytest==$pytest" >&2
  touch "$folder/installed"
fi
echo "$folder"
