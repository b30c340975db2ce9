#!/usr/bin/env bash
# Builds one libFuzzer target under AddressSanitizer and UBSan, in build-fuzz/, and runs it.
# Needs the packages clang and libclang-rt-dev.
set -euo pipefail

target=${1:-}
seconds=${2:-600}
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
case $target in
  graph) seeds=(tests/data/forms/* tests/data/cases/{fir,memref_matmul,three_way}/*.{cfg,folded}.mlir) ;;
  rules) seeds=(patterns/*.rules tests/data/rules/*.rules) ;;
  *)
    echo "Usage: tests/fuzz/run.sh graph|rules [SECONDS [LIBFUZZER_OPTIONS...]]" >&2
    exit 2
    ;;
esac

flags="-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all"
cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DGRAFT_FUZZ=ON -DGRAFT_TESTS=OFF \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=clang++ \
  -DCMAKE_CXX_FLAGS="$flags -fsanitize=address,undefined,fuzzer-no-link"
cmake --build build-fuzz -j "${JOBS:-$(nproc)}" --target "fuzz_$target"

corpus=build-fuzz/corpus/$target
mkdir -p "$corpus"
for seed in "${seeds[@]}"; do
  if [[ -f $seed ]]; then cp "$seed" "$corpus/${seed//\//-}"; fi
done
exec "build-fuzz/tests/fuzz/fuzz_$target" "$corpus" -max_total_time="$seconds" -max_len=16384 -timeout=20 \
  -artifact_prefix="build-fuzz/$target-" "${@:3}"
