#!/usr/bin/env bash
# Unpacks a .deb, and uses its program and its library from an empty folder.
set -euo pipefail

deb=$(realpath "$1")
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

dpkg-deb --extract "$deb" unpacked
prefix=$work/unpacked/usr
examples=$prefix/share/graft/examples
test -x "$prefix/bin/graft-llvm"
test -f "$prefix/share/bash-completion/completions/graft"

"$prefix/bin/graft" compile "$examples/fir.c" --check "$examples/fir.runs.json" -o fir.mlir
"$prefix/bin/graft" view fir.mlir -o fir.html
test -s fir.html

# The script's figures must be those of the program. The tests' cache saves it the time of Yosys.
PYTHONPATH=$prefix/lib/python3/dist-packages XDG_CACHE_HOME=$root/build/cache \
  /usr/bin/python3 "$examples/study.py" plots "$examples/fir.c"
test -s plots/time_against_area.pdf
"$prefix/bin/graft" sweep "$examples/fir.c" --vary size=2x2,3x2,3x3,4x4 --unroll 4 --csv |
  diff --ignore-case --strip-trailing-cr - plots/scaling.csv

cmake -S "$examples/library" -B found -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$prefix"
use() {
  cmake --build "$1"
  "$1/example" "$examples/fir.c" | tee output
  grep -q '^returns 192 ' output
}
use found

# The fetched copy is built from this checkout. With the flags of build/, ccache has its objects.
if commit=$(git -C "$root" rev-parse HEAD 2>/dev/null); then
  cmake -S "$examples/library" -B cloned -G Ninja --log-level=WARNING \
    -DGRAFT_GIT="$root" -DGRAFT_TAG="$commit"
fi
rm -rf "$root/build-fetched"
cmake -S "$examples/library" -B "$root/build-fetched" -G Ninja --log-level=WARNING \
  -DGRAFT_GIT="$root" -DFETCHCONTENT_SOURCE_DIR_GRAFT="$root" -DGRAFT_WERROR=ON
ninja -C "$root/build-fetched" -t commands graft_engine >listed
grep -q -- ' -O2 .*unity_rewrite' listed
use "$root/build-fetched"
rm -rf "$root/build-fetched"
echo "package: $(basename "$deb") works"
