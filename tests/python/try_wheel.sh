#!/usr/bin/env bash
# try_wheel.sh WHEEL PYTHON_VERSION: installs a wheel beside NumPy alone, outside the checkout, and
# uses it.
set -euo pipefail
# shellcheck source=tools/packages.sh
source "$(dirname "$0")/../../tools/packages.sh"

wheel=$(realpath "$1")
base=$(conda_environment "plain-$2" "python=$2" pip numpy)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$base/bin/python" -m venv --system-site-packages plain
quietly plain/bin/python -m pip install --no-index "$wheel"
plain/bin/wordloom train --config configs/royal_family.json | grep Done
plain/bin/wordloom vectors similar out/royal_family king | grep queen
plain/bin/python -c 'import wordloom; print(wordloom.train(config="royal_family").vectors)'

[[ $(uname) == Linux ]] || exit 0
site=plain/lib/python$2/site-packages
if ldd "$site"/wordloom/{_core*.so,train,vectors} | grep '=>' | grep -v "$scratch" |
  grep -vE 'lib(c|m|dl|rt|pthread|gcc_s)\.so'; then
  echo "The wheel needs these libraries, and lacks them." >&2
  exit 1
fi
grep -q Unicode "$site"/wordloom-*.dist-info/licenses/icu/LICENSE
# On the oldest glibc that it claims.
use_conda_toolchain build
old=$("$CXX" -print-sysroot)/lib64
"$old"/ld-2.28.so --library-path "$old:$toolchain/lib" "$PWD/$site/wordloom/train" \
  --config "$site/wordloom/configs/cats_dogs.json" | grep Done
