#!/usr/bin/env bash
# Checks the format of all code, and runs each language's linter and type checker.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/packages.sh
source tools/packages.sh

install_packages clang-format-19 clang-tidy-19 shellcheck
install_node_packages
python=$(lint_tools)/bin

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.cpp' '*.hpp' | xargs -0 clang-format-19 --dry-run --Werror
files '*.sh' run .ci/run | xargs -0 shellcheck --external-sources
files '*.py' | xargs -0 "$python/ruff" check --quiet
files '*.py' | xargs -0 "$python/ruff" format --check --quiet
files 'tools/*.py' 'tests/bench/*.py' 'apps/examples/*.py' | MYPYPATH=apps/python xargs -0 "$python/mypy" --strict --ignore-missing-imports
"$python/mypy" --strict apps/python/wordloom
npm run --silent lint
# The page's copy of d3 is the one that package-lock.json pins.
for module in apps/report/d3/*.js; do cmp "$module" node_modules/d3-*/dist/"${module##*/}"; done
# Nothing is built there: it gives the command that compiles each file by itself.
cmake -B build/lint -DWORDLOOM_UNITY=OFF -DWORDLOOM_WHEEL=ON -DPython_EXECUTABLE="$python/python" >/dev/null
tools/tidy.py
