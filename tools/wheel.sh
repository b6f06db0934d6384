#!/usr/bin/env bash
# ./run wheel [PYTHON_VERSION]: builds dist/wordloom-*.whl, with the libraries that it needs inside.
# One built for 3.12 serves every later Python too.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/packages.sh
source tools/packages.sh

version=${1:-3.12}
[[ $version == 3.1[01] ]] || version=3.12
tools=$(wheel_tools "$version")/bin
# Never the system's compiler, whose wheel would need that system's glibc.
use_conda_toolchain build
bare=$(mktemp -d)
trap 'rm -rf "$bare"' EXIT

echo "Building the wheel, which takes a few minutes the first time." >&2
settings=(-Cbuild-dir=build/wheel -Cwheel.py-api=cp312)
# As a shared library, libarchive would bring libraries for formats that we never read.
if [[ $(uname) == Linux ]]; then
  settings+=("-Ccmake.define.LibArchive_LIBRARY=$toolchain/lib/libarchive.a"
    -Ccmake.define.CMAKE_CXX_STANDARD_LIBRARIES=-lcrypto)
  export LDFLAGS=-Wl,--as-needed,--exclude-libs,libarchive.a
fi
CMAKE_ARGS=$not_from_the_system quietly "$tools/python" -m pip wheel . --no-build-isolation --no-deps --no-index \
  --wheel-dir "$bare" "${settings[@]}"
PATH=$tools:$PATH "$tools/python" tools/bundle.py "$bare"/*.whl "$toolchain" "$PWD/dist"
