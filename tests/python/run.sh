#!/usr/bin/env bash
# Builds the wheel, installs it into fresh environments outside the checkout, and tests it there.
# Arguments go to pytest.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tools/packages.sh
source "$root/tools/packages.sh"

wheel=$("$root/run" wheel)
[[ -z ${WORDLOOM_DATA:-} ]] || WORDLOOM_DATA=$(realpath "$WORDLOOM_DATA")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# install NAME BASE: an environment that has the wheel, and the packages of BASE.
install() {
  "$2/bin/python" -m venv --system-site-packages "$1"
  quietly "$1/bin/python" -m pip install --no-index "$wheel"
}

install plain "$(wheel_tools 3.11)"
plain/bin/wordloom train --config configs/royal_family.json | grep Done
plain/bin/wordloom vectors similar out/royal_family king | grep queen
plain/bin/python -c 'import wordloom; print(wordloom.train(config="royal_family").vectors)'
if ldd plain/lib/*/site-packages/wordloom/{_core*.so,train,vectors} | grep '=>' | grep -v "$scratch" |
  grep -vE 'lib(c|m|z|gcc_s|stdc\+\+)\.so'; then
  echo "The wheel needs these libraries, and lacks them." >&2
  exit 1
fi

install peers "$(python_tools)"
PATH=$scratch/peers/bin:$PATH PYTHONDONTWRITEBYTECODE=1 python -m pytest -q -p no:cacheprovider "$root"/tests/{python,laws} "$@"
