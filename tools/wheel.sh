#!/usr/bin/env bash
# ./run wheel [PYTHON_VERSION]: builds dist/wordloom-*.whl, with the libraries that it needs inside.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/packages.sh
source tools/packages.sh

install_packages "${build_packages[@]}" ninja-build ccache
version=${1:-3.11}
tools=$(wheel_tools "$version")/bin
bare=$(mktemp -d)
trap 'rm -rf "$bare"' EXIT

echo "Building the wheel, which takes a few minutes the first time." >&2
quietly "$tools/python" -m pip wheel . --no-build-isolation --no-deps --no-index --wheel-dir "$bare" \
  --config-settings "build-dir=build/wheel-$version" \
  --config-settings cmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache
PATH=$tools:$PATH quietly auditwheel repair --wheel-dir "$bare/repaired" "$bare"/*.whl
mkdir -p dist
wheel=$(basename "$bare"/repaired/*.whl)
mv "$bare/repaired/$wheel" dist/
echo "$PWD/dist/$wheel"
