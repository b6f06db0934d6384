#!/usr/bin/env bash
# Cross-compiles nn and the word2vec kernel for AArch64, and runs their tests under qemu-user.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/packages.sh
source tools/packages.sh

install_packages "$(debian_packages build test)" g++-aarch64-linux-gnu qemu-user
folder=build/aarch64
mkdir -p "$folder/include"

# The headers suit any processor. Of the two compiled libraries, fmt can do without its own, and
# Highway's is unpacked from Debian's arm64 package without being installed.
for name in Eigen unsupported nlohmann fmt hwy catch2; do
  ln -sfn "$(find /usr/include -maxdepth 2 -name "$name" -print -quit)" "$folder/include/$name"
done
if [[ ! -d $folder/usr ]]; then
  mkdir -p "$folder/lists/partial"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o "Dir::State::Lists=$PWD/$folder/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
  (cd "$folder" && "${apt[@]}" update && "${apt[@]}" download libhwy1:arm64 && dpkg-deb --extract libhwy1_*.deb .)
fi
libraries=$PWD/$folder/usr/lib/aarch64-linux-gnu

compile() {
  ccache aarch64-linux-gnu-g++ -std=c++20 -I. -isystem "$folder/include" -DFMT_HEADER_ONLY \
    -DSOURCE_FOLDER="\"$PWD\"" -DPROGRAM_FOLDER='""' "$1" -c "$2" -o "$folder/${2//\//_}.o"
}
export -f compile
export folder
{
  for source in nn/*/*.cpp models/engines/fused/{kernel,merge}.cpp; do
    if grep -q foreach_target "$source"; then echo "-O3 $source"; else echo "-O0 $source"; fi
  done
  printf -- '-O0 %s\n' tests/support/*.cpp tests/nn/{ops,keras}_test.cpp tests/models/engines/kernel_test.cpp
} | xargs -P "$(nproc)" -L 1 bash -c 'compile "$@"' compile

aarch64-linux-gnu-g++ "$folder"/*.o "$libraries/libhwy.so.1" -o "$folder/tests"
qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$libraries" "$folder/tests"
