# shellcheck shell=bash disable=SC2034
# What the project needs, and how it is installed. The scripts that source this use its variables.
# They all run on macOS's bash 3.2 too.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/wordloom
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

# Lets checkouts in different folders share compiled objects.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$root} CCACHE_NOHASHDIR=1

has() { command -v "$1" >/dev/null; }

# Shows what a command printed only if it fails.
quietly() {
  local said
  said=$("$@" </dev/null 2>&1) || {
    echo "$said" >&2
    return 1
  }
}

# Debian's packages for the parts of environment.yml that are named.
debian_packages() {
  local part
  for part; do
    case $part in
      build)
        echo g++ make cmake libeigen3-dev nlohmann-json3-dev libfmt-dev libhwy-dev libicu-dev libabsl-dev \
          libarchive-dev zlib1g-dev libbz2-dev liblzma-dev libzstd-dev libfast-float-dev libcli11-dev
        ;;
      mpi) echo libopenmpi-dev openmpi-bin ;;
      test)
        echo ninja-build ccache git catch2 libbenchmark-dev python3 curl bzip2 xz-utils zstd zip file dpkg-dev \
          procps locales fasttext
        ;;
    esac
  done
}

# Installs those of the named Debian packages that are missing, but only if the user agrees: at a
# prompt, or ahead by WORDLOOM_APT=yes. On other systems, whatever needs them says what is missing.
install_packages() {
  has apt-get || return 0
  local installed package missing='' answer=${WORDLOOM_APT:-} sudo=sudo
  # shellcheck disable=SC2048,SC2086
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' $* 2>/dev/null || true)
  # shellcheck disable=SC2048
  for package in $*; do
    grep -qxF "installed $package" <<<"$installed" || missing="$missing $package"
  done
  [[ -n $missing ]] || return 0
  [[ -n $answer || ! -t 0 || ! -t 2 ]] || read -r -p "Install these with apt-get:$missing? [y/N] " answer
  if [[ $answer != [yY]* ]]; then
    echo "This needs packages that are missing: sudo apt-get install$missing" >&2
    return 1
  fi
  echo "Installing with apt-get:$missing" >&2
  ((EUID != 0)) || sudo='env'
  quietly "$sudo" apt-get update -qq
  # shellcheck disable=SC2086
  quietly "$sudo" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing
}

has_conda() { has micromamba || has pixi; }

# conda_environment NAME PACKAGE...: sees that this environment of ours has these packages from
# conda-forge, and prints its path.
conda_environment() {
  local folder=$cache/$1 package missing=()
  shift
  for package; do
    grep -qsxF -e "$package" "$folder/packages" || missing+=("$package")
  done
  if ((${#missing[@]} > 0)); then
    echo "Installing from conda-forge into $folder: ${missing[*]}" >&2
    # One that was left half made has no list.
    [[ -f $folder/packages ]] || rm -rf "$folder"
    add_conda_packages "$folder" "$@" || return 1
    printf '%s\n' "${missing[@]}" >>"$folder/packages"
  fi
  if [[ -f $folder/pixi.toml ]]; then echo "$folder/.pixi/envs/default"; else echo "$folder"; fi
}

add_conda_packages() {
  local folder=$1 verb=create
  shift
  if has micromamba && [[ ! -f $folder/pixi.toml ]]; then
    [[ ! -d $folder ]] || verb=install
    quietly micromamba "$verb" --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
  elif has pixi && [[ ! -d $folder/conda-meta ]]; then
    [[ -d $folder ]] || quietly pixi init --channel conda-forge "$folder" || return 1
    quietly pixi add --manifest-path "$folder/pixi.toml" "$@"
  else
    echo "That takes micromamba or pixi, whichever made the folder; docs/install.md says where to get them." >&2
    return 1
  fi
}

# use_conda_toolchain PART...: installs these parts of environment.yml, and has CMake use them alone.
use_conda_toolchain() {
  local part package packages=()
  for part; do
    while read -r package; do packages+=("$package"); done < <(sed -n "/^  # $part\$/,/^\$/s/^  - //p" "$root/environment.yml")
  done
  # The oldest glibc that we support, so that what is built here runs there.
  [[ $(uname) != Linux ]] || packages+=("sysroot_linux-$(uname -m | sed s/x86_64/64/)=2.28")
  toolchain=$(conda_environment toolchain "${packages[@]}") || return 1
  export PATH=$toolchain/bin:$PATH CXX=$toolchain/bin/c++ CMAKE_PREFIX_PATH=$toolchain CMAKE_GENERATOR=Ninja
  [[ -x $CXX ]] || CXX=$toolchain/bin/clang++
  # A cluster's modules set these, for its own compiler.
  unset CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH
}
not_from_the_system='-DCMAKE_IGNORE_PREFIX_PATH=/;/usr;/usr/local;/opt/homebrew'

# What the interoperation tests and the Python package's tests use.
python_tools() {
  conda_environment python-3.12 python=3.12 gensim=4.4 numpy safetensors scikit-learn jsonschema pytest pandas \
    networkx nbclient ipykernel
}

lint_tools() { conda_environment lint python=3.11 ruff=0.16 mypy=2.3 nanobind=2 numpy; }

# What builds the wheel, for the version of Python that is given.
wheel_tools() {
  local repair=patchelf
  [[ $(uname) == Linux ]] || repair=delocate
  conda_environment "wheel-$1" "python=$1" pip wheel numpy nanobind=2 scikit-build-core "$repair"
}

# The report's linters and browser driver.
install_node_packages() {
  has npm || install_packages npm
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund >&2
}
