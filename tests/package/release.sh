#!/usr/bin/env bash
# The ways to install that are too slow for every change, and seldom break. Run it before a release.
# It tries the last commit, in a scratch folder. Arguments name the checks; none means all.
set -euo pipefail
# shellcheck source=tools/packages.sh
source "$(dirname "$0")/../../tools/packages.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git clone --quiet "$root" wordloom

# The README's two commands, as on a system that has no compiler.
conda() {
  (cd wordloom && CXX=false ./run train --config configs/royal_family.json && ./run test)
  grep -qF "$cache/toolchain" wordloom/build/CMakeCache.txt
}

older_pythons() {
  local version
  for version in 3.10 3.11; do
    wordloom/tests/python/try_wheel.sh "$(wordloom/run wheel "$version")" "$version"
  done
}

# With the system's compiler and libraries.
from_source() {
  "$(wheel_tools 3.12)/bin/python" -m venv --system-site-packages env
  local pip=(env/bin/python -m pip install --no-index --no-build-isolation) sdist
  sdist=$(cd wordloom && ../env/bin/python -c 'from scikit_build_core import build; print(build.build_sdist(".."))' | tail -n 1)
  if "${pip[@]}" "git+file://$scratch/wordloom" -Ccmake.define.CMAKE_DISABLE_FIND_PACKAGE_ICU=ON >said 2>&1; then return 1; fi
  grep 'apt-get install libicu-dev' said
  quietly "${pip[@]}" "$sdist"
  env/bin/wordloom train --config royal_family | grep Done
}

(($# > 0)) || set -- conda older_pythons from_source
for check; do "$check"; done
