#!/usr/bin/env bash
# Builds the wheel, installs it into fresh environments outside the checkout, and tests it there.
# Arguments go to pytest.
set -euo pipefail
# shellcheck source=tools/packages.sh
source "$(dirname "$0")/../../tools/packages.sh"

wheel=$("$root/run" wheel)
[[ -z ${WORDLOOM_DATA:-} ]] || WORDLOOM_DATA=$(realpath "$WORDLOOM_DATA")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$root/tests/python/try_wheel.sh" "$wheel" 3.12
"$root/tests/python/try_wheel.sh" "$wheel" 3.14

"$(python_tools)/bin/python" -m venv --system-site-packages peers
quietly peers/bin/python -m pip install --no-index "$wheel"
PATH=$scratch/peers/bin:$PATH PYTHONDONTWRITEBYTECODE=1 python -m pytest -q -p no:cacheprovider "$root"/tests/{python,laws} "$@"
