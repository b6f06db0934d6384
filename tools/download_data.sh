#!/usr/bin/env bash
# Downloads the outside corpora and evaluation sets. Files that are already there are kept.
# Usage: download_data.sh [NAME...], where NAME is part of a path, such as "sherlock" or "eval".
# WORDLOOM_MANIFEST and WORDLOOM_DOWNLOADS replace the list of files and the folder data/.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
manifest=${WORDLOOM_MANIFEST:-$root/tools/data_manifest.txt}
folder=${WORDLOOM_DOWNLOADS:-$root/data}
partial=
trap 'rm -f -- "$partial"' EXIT

fail() {
  echo "error: $*" >&2
  return 1
}

sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi; }
has_checksum() { [[ $2 == - || $(sha256 <"$1") == "$2 "* ]]; }

is_wanted() {
  local path=$1 name
  shift
  for name in "${@:-}"; do
    if [[ $path == *"$name"* ]]; then return 0; fi
  done
  return 1
}

download() {
  local file=$folder/$1 checksum=$2 url=$3 type progress=--silent
  if [[ -e $file ]]; then
    has_checksum "$file" "$checksum" ||
      fail "$file differs from the published file; move it away to download it again" || return
    echo "have $file"
    return
  fi
  mkdir -p "$(dirname "$file")" || return
  partial=$(dirname "$file")/.download-$$
  if [[ -t 2 ]]; then progress=--progress-bar; fi
  type=$(curl --fail --location --show-error "$progress" --retry 2 --connect-timeout 30 \
    --speed-limit 100 --speed-time 60 --write-out '%{content_type}' --output "$partial" "$url") ||
    fail "cannot download $url; if you have the file, put it at $file" || return
  # A network's sign-in page comes with status 200, and not every file has a checksum.
  [[ $type != text/html* && -s $partial ]] || fail "$url gave a web page or nothing" || return
  has_checksum "$partial" "$checksum" || fail "$url does not match its checksum" || return
  mv -- "$partial" "$file" && echo "downloaded $file"
}

command -v curl >/dev/null || fail "downloading needs curl; install it"
status=0
paths=()
found=false
while read -r path checksum url <&3 || [[ $path ]]; do
  if [[ ! $path || $path == \#* ]]; then continue; fi
  paths+=("$path")
  if is_wanted "$path" "$@"; then
    found=true
    download "$path" "$checksum" "$url" || status=1
    rm -f -- "$partial"
  fi
done 3<"$manifest"
if ! $found; then
  fail "no file is called $*; choose from ${paths[*]}" || exit 2
fi
exit $status
