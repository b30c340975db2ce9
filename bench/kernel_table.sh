#!/usr/bin/env bash
# Prints the per-kernel table of docs/results.md: graft's II and cycles beside Neura's.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../tests/data/cases"

field() { sed -n "s/.*\"$1\": *\([0-9][0-9]*\).*/\1/p" <<<"$2" | head -n 1; }

for graph in */*.cfg.mlir; do
  kernel=${graph%/*}
  printf '%s\t%s' "$kernel" "$(basename "$graph" .cfg.mlir)"
  for array in plain ../arch/mesh_4x4.yaml; do
    report=$(../../../build/graft compile "$graph" --arch "$array" --check "$kernel/runs.json" --json)
    printf '\t%s\t%s' "$(field ii "$report")" "$(field cycles "$report")"
  done
  echo
done | awk -F '\t' '
  NR == FNR { neura_ii[$1, $2] = $9; neura_cycles[$1, $2] = $10; next }
  !($1 in seen) { seen[$1]; kernels[++count] = $1 }
  {
    ++graphs
    cells[$1, $2 == "rotated"] = neura_ii[$1, $2] " / " $3 " / " $5 " | " neura_cycles[$1, $2] " / " $4 " / " $6
    if (neura_ii[$1, $2] == "-") next
    ++compared
    for (column = 3; column <= 6; ++column) {
      sum[column] += log($column / (column % 2 ? neura_ii[$1, $2] : neura_cycles[$1, $2]))
    }
  }
  END {
    print "| Kernel | II, tested at the top | Cycles | II, rotated | Cycles |\n|---|---|---|---|---|"
    for (i = 1; i <= count; ++i) {
      name = kernels[i]
      print "| " name " | " cells[name, 0] " | " ((name, 1) in cells ? cells[name, 1] : " | ") " |"
    }
    printf "\nGeometric means over the %d of %d graphs that Neura maps, as shares of its figures:\n", compared, graphs
    printf "plain: II %.2f, cycles %.2f\n", exp(sum[3] / compared), exp(sum[4] / compared)
    printf "default: II %.2f, cycles %.2f\n", exp(sum[5] / compared), exp(sum[6] / compared)
  }' baseline.tsv -
