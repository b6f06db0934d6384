#!/usr/bin/env bash
# ./run bench [--corpus FILE] [PART...]: see compare.py for the parts. With none, all of them.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=tools/packages.sh
source "$here/../../tools/packages.sh"

install_packages time
python=${WORDLOOM_PEERS:-$(conda_environment peers python=3.11 keras tensorflow-cpu gensim scikit-learn)}/bin/python
exec "$python" "$here/compare.py" "$@"
