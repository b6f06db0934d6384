#!/usr/bin/env bash
# Compiles every C++ source for macOS on Apple's processors, with its C library and libc++. Nothing
# is linked or run. An argument is a pattern for the paths to try.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/packages.sh
source tools/packages.sh

# Its libc++ 19 lacks what Xcode 16's does, such as jthread and from_chars for floats.
zig=$(conda_environment zig zig=0.14.1)/bin/zig
use_conda_toolchain build test
python=$(wheel_tools 3.12)
nanobind=$("$python/bin/python" -m nanobind --include_dir)

# A folder of a library is one unit, as in a build. Highway's kernels stand alone.
units() {
  local folder
  for folder in $(git ls-files '*.cpp' | grep -E '^(nn|models|apps)/' | grep -v ^apps/examples | xargs dirname | sort -u); do
    git grep -L foreach_target -- ":(glob)$folder/*.cpp" | xargs
  done
  git grep -l foreach_target -- '*.cpp'
  git ls-files 'apps/examples/*.cpp' 'tests/*.cpp'
}

compile() {
  local unit
  unit=$scratch/${1//\//_}
  printf '#include "%s"\n' "$@" >"$unit"
  "$zig" c++ -target aarch64-macos -std=c++20 -O0 -g0 -fno-sanitize=all -Wall -Werror -Wno-sign-compare \
    -Wno-unused-private-field -I . -idirafter "$toolchain/include" -isystem "$toolchain/include/eigen3" -isystem "$nanobind" \
    -isystem "$python/include/python3.12" -DPy_LIMITED_API=0x030C0000 \
    -DWORDLOOM_VERSION='""' -DSOURCE_FOLDER='""' -DPROGRAM_FOLDER='""' -c "$unit" -o "$unit.o"
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export -f compile
export zig toolchain python nanobind scratch ZIG_LOCAL_CACHE_DIR=$scratch ZIG_GLOBAL_CACHE_DIR=$scratch
units | grep -E "^(${1:-.})" | xargs -P "$cores" -L 1 bash -c 'compile "$@"' compile
echo "Every source compiles for macOS."
