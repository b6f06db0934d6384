# shellcheck shell=bash disable=SC2034
# What the project needs, and how it is installed. The scripts that source this use its variables.

# For train and vectors; for runs over several processes; and for the tests.
build_packages=(
  g++ make cmake
  libeigen3-dev nlohmann-json3-dev libfmt-dev libhwy-dev libicu-dev libcsv-dev libabsl-dev
  libarchive-dev zlib1g-dev libbz2-dev liblzma-dev libzstd-dev libcli11-dev node-d3
)
mpi_packages=(libopenmpi-dev openmpi-bin)
test_packages=(
  ninja-build ccache git catch2 libbenchmark-dev python3 curl bzip2 xz-utils zstd zip file dpkg-dev
  procps locales fasttext
)

cache=${XDG_CACHE_HOME:-$HOME/.cache}/wordloom

# Lets checkouts in different folders share compiled objects.
CCACHE_BASEDIR=${CCACHE_BASEDIR:-$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")}
export CCACHE_BASEDIR CCACHE_NOHASHDIR=1

# Prints those of the named Debian packages that are missing. On other systems, CMake says what is.
missing_packages() {
  command -v apt-get >/dev/null || return 0
  local installed package
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || echo "$package"
  done
}

# Shows what a command printed only if it fails.
quietly() {
  local said
  said=$("$@" </dev/null 2>&1) || {
    echo "$said" >&2
    return 1
  }
}

install_packages() {
  local missing sudo=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  quietly "${sudo[@]}" apt-get update -qq
  quietly "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    "${missing[@]}"
}

# Makes the conda-forge environment NAME with these packages, unless it is there, and prints its path.
conda_environment() {
  local folder=$cache/$1
  shift
  if [[ $(cat "$folder/packages" 2>/dev/null) != "$*" ]]; then
    command -v micromamba >/dev/null || {
      echo "This needs micromamba, to install from conda-forge: $*" >&2
      return 1
    }
    echo "Installing from conda-forge into $folder: $*" >&2
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$@" >&2 || return 1
    echo "$*" >"$folder/packages"
  fi
  echo "$folder"
}

# Python's tools for the interoperation tests and for linting.
python_tools() {
  conda_environment python python=3.11 gensim=4.4 numpy safetensors scikit-learn jsonschema ruff=0.16 mypy=2.3 \
    nanobind=2 pytest pandas networkx nbclient ipykernel
}

# What builds the wheel, for the version of Python that is given.
wheel_tools() {
  conda_environment "wheel-$1" "python=$1" pip numpy nanobind=2 scikit-build-core auditwheel patchelf
}

# The report's linters and browser driver.
install_node_packages() {
  command -v npm >/dev/null || install_packages npm
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund >&2
}
