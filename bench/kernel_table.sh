#!/usr/bin/env bash
# Prints the per-kernel table of docs/results.md: graft's II and cycles beside Neura's.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../tests/data/cases"

field() { sed -n "s/.*\"$1\": *\([0-9][0-9]*\).*/\1/p" <<<"$2" | head -n 1; }

for graph in */*.cfg.mlir; do
  kernel=${graph%/*}
  shape=$(basename "$graph" .cfg.mlir)
  report=$(../../../build/graft compile "$graph" --check "$kernel/runs.json" --json)
  printf '%s\t%s\t%s\t%s\n' "$kernel" "$shape" "$(field ii "$report")" "$(field cycles "$report")"
done | awk -F '\t' '
  NR == FNR { neura_ii[$1, $2] = $9; neura_cycles[$1, $2] = $10; next }
  !($1 in seen) { seen[$1]; kernels[++count] = $1 }
  {
    cells[$1, $2 == "rotated"] = $3 " (" neura_ii[$1, $2] ") | " $4 " (" neura_cycles[$1, $2] ")"
    if (neura_ii[$1, $2] == "-") next
    ++compared
    ii += log($3 / neura_ii[$1, $2])
    cycles += log($4 / neura_cycles[$1, $2])
  }
  END {
    print "| Kernel | II, tested at the top | Cycles | II, rotated | Cycles |\n|---|---|---|---|---|"
    for (i = 1; i <= count; ++i) {
      name = kernels[i]
      print "| " name " | " cells[name, 0] " | " ((name, 1) in cells ? cells[name, 1] : " | ") " |"
    }
    printf "\nGeometric mean over the %d graphs that Neura maps: II %.2f and cycles %.2f of Neura'\''s.\n",
      compared, exp(ii / compared), exp(cycles / compared)
  }' baseline.tsv -
