#!/usr/bin/env bash
# Builds one fuzz target and runs it under ASan and UBSan: tests/fuzz/run.sh vector_file 600
# Its corpus and findings stay in build/fuzz/TARGET/.
set -euo pipefail
cd "$(dirname "$0")/../.."
if [[ $# -ne 2 || ! -f tests/fuzz/$1.cpp ]]; then
  echo "usage: $0 TARGET SECONDS, where tests/fuzz/TARGET.cpp exists" >&2
  exit 2
fi
target=$1
corpus=build/fuzz/$target/corpus

cmake --preset release >/dev/null
cmake --build build --target wordloom_vectors wordloom_train
cmake --preset asan -B build/fuzz -DWORDLOOM_FUZZ=ON >/dev/null
cmake --build build/fuzz --target "fuzz_$target"

write_vectors() {
  printf 'a 1 0.5\né -2 1e-9\n<unk> 0 3\n' | build/bin/vectors convert - "$corpus/$1" --to "$1"
}

mkdir -p "$corpus"
case $target in
  vector_file)
    for format in text binary glove safetensors; do write_vectors "$format"; done
    gzip <"$corpus/binary" >"$corpus/gzip"
    ;;
  model_file)
    write_vectors safetensors
    # Without its checksum, a changed file gets further than the first check.
    LC_ALL=C sed 's/wordloom_/stranger_/g' "$corpus/safetensors" >"$corpus/unchecked"
    ;;
  config)
    cp configs/{royal_*,cats_dogs,football,s*_*,shakespeare,glove}.json "$corpus"
    echo '{"model": {"layers": [{"type": "Dense", "units": 2}]}, "corpus": {"phrases": {"passes": 1}}}' >"$corpus/layers"
    ;;
  graph)
    for output in softmax negative_sampling hierarchical_softmax; do
      build/bin/train --config configs/royal_cbow.json --set model.output=$output --out "$corpus/../run" >/dev/null
      python3 -c 'import json, sys; file = sys.stdin.buffer
print(json.loads(file.read(int.from_bytes(file.read(8), "little")))["__metadata__"]["graph"])' \
        <"$corpus/../run/model.safetensors" >"$corpus/$output"
    done
    ;;
  evaluation_set)
    printf ': section\na b c d\nA É c x\n' >"$corpus/analogies"
    printf '# comment\nWord 1,Word 2,Rating\na\tb\t1.5\n"a",c,2\nb;d;3,5\n' >"$corpus/pairs"
    printf 'a b\nc\td\n' >"$corpus/dictionary"
    ;;
esac

exec "build/fuzz/bin/fuzz_$target" "$corpus" -max_total_time="$2" -timeout=10 -print_funcs=0 \
  -malloc_limit_mb=512 -artifact_prefix="build/fuzz/$target/"
