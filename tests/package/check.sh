#!/usr/bin/env bash
# usage: check.sh installed|deb|fetched SOURCE_FOLDER BUILD_FOLDER
# Takes Wordloom in one of a user's three ways, in a folder outside the checkout.
set -euxo pipefail
check=$1 source=$2 build=$3
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$source/tests/package/user" .
unset LD_LIBRARY_PATH CXXFLAGS CMAKE_BUILD_TYPE
export CCACHE_BASEDIR=$scratch

# nn must do without these.
only_nn=(--no-warn-unused-cli)
for package in ICU LibArchive ZLIB absl CLI11 MPI Catch2 benchmark; do
  only_nn+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done

# Fails if grep finds something.
lacks() { if grep "$@"; then return 1; else (($? == 1)); fi; }

royal_family() {
  local prefix=$1
  ldd "$prefix/bin/train" | grep libwordloom >libraries
  lacks -vF "=> $scratch/$prefix/" libraries
  "$prefix/bin/train" --config "$prefix/share/wordloom/configs/royal_family.json" --quiet
  "$prefix/bin/vectors" similar out/royal_family king
  grep -w queen out/royal_family/vectors.txt
}

installed() {
  cmake --install "$build" --prefix "$scratch/first" >/dev/null
  mv first "moved here"
  royal_family "moved here"
  lacks -rlIF -e "$source/" -e "$scratch/first" "moved here"/lib*

  cmake -S user -B user/build -DCMAKE_PREFIX_PATH="$scratch/moved here" "${only_nn[@]}"
  cmake --build user/build
  user/build/plain
  user/build/native

  # The installed examples use the other two targets. Every installed header joins one of them.
  cp -r "moved here/share/wordloom/examples" .
  find "moved here/include/wordloom" -name '*.hpp' -printf '#include <%P>\n' | sort >>examples/my_train/main.cpp
  cmake -S examples -B examples/build -DCMAKE_PREFIX_PATH="$scratch/moved here"
  cmake --build examples/build --target my_train
  examples/build/bin/examples/my_train --config examples/my_train/attention.json --quiet
}

deb() {
  command -v dpkg-shlibdeps && [[ -f $build/CPackConfig.cmake ]] || exit 77
  cpack --config "$build/CPackConfig.cmake" -B .
  dpkg-deb --field wordloom_*.deb Depends >depends
  for library in libicu libarchive libfmt libhwy libstdc++; do grep -qF "$library" depends; done
  lacks -e -dev -e wordloom depends
  dpkg-deb --extract wordloom_*.deb unpacked
  royal_family unpacked/usr
}

fetched() {
  # A repository of the files as they are now, committed or not.
  git init --quiet --initial-branch main wordloom
  cp -r "$source"/{CMakeLists.txt,LICENSE,cmake,nn,models,apps,tests} wordloom
  git -C wordloom add --all
  git -C wordloom -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message Test

  cmake -S user -B user/build -DWORDLOOM_URL="file://$scratch/wordloom" \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${only_nn[@]}"
  grep -x 'CMAKE_BUILD_TYPE:STRING=' user/build/CMakeCache.txt
  grep '"command".*/user/main.cpp' user/build/compile_commands.json >commands
  lacks -E -e ' -(O[1-3]|DNDEBUG|Wshadow|fno-|fvisibility)' commands
  ctest --test-dir user/build --show-only | grep -x 'Total Tests: 0'
  cmake --build user/build --target plain --parallel "$(nproc)"
  user/build/plain
}

"$check"
