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
test -f "$prefix/share/bash-completion/completions/graft"

"$prefix/bin/graft" compile "$examples/fir.c" --check "$examples/fir.runs.json" -o fir.mlir
"$prefix/bin/graft" view fir.mlir -o fir.html
test -s fir.html

cmake -S "$examples/library" -B found -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$prefix"
cmake --build found
found/example "$examples/fir.c" | tee output
grep -q '^returns 192 ' output

# Building a fetched copy would compile all of graft again, so only the example's own file is built.
if commit=$(git -C "$root" rev-parse HEAD 2>/dev/null); then
  cmake -S "$examples/library" -B fetched -G Ninja --log-level=WARNING \
    -DGRAFT_GIT="$root" -DGRAFT_TAG="$commit"
  cmake --build fetched --target CMakeFiles/example.dir/main.cpp.o
fi
echo "package: $(basename "$deb") works"
