// A user's rule file, and an array that has a unit for each of its ops.
#pragma once

#include <doctest/doctest.h>

#include "driver/compile.h"
#include "engine/graph/graph.h"
#include "tests/frontend/scratch.h"
#include "tests/support/netlists.h"

namespace graft::test {

struct Units {
  explicit Units(const std::string& text, bool default_rules = true)
      : file(scratch.write("units.rules", text)), rules(std::vector{file}, default_rules) {
    array.ctrl_mem_items = 64;
    for (size_t op = OpTable::shipped()->size(); op < rules.ops()->size(); ++op) {
      const OpInfo& info = (*rules.ops())[static_cast<Op>(op)];
      for (Tile& tile : array.tiles)
        tile.units.insert(tile.units.end(), info.units.begin(), info.units.end());
    }
  }

  /// Throws unless the result gives what the runs expect, also once it is written and read again.
  Compiled compiled(Graph graph, const std::vector<Run>& runs, Target target) const {
    legalize(graph);
    graph = read_module({"in.mlir", to_text(graph)}, {rules.ops()}).functions[0].graph;
    const CompileOptions options{
        .target = target, .map = {.effort = 0.2, .prove = false}, .runs = runs};
    Compiled made = compile(graph, rules, array, options);
    const Module read = read_module(
        {"out.mlir", to_text(made.program.graph(), made.program.mapping())}, {rules.ops()});
    const Verdict verdict = check_runs(program_of(read.functions[0]), array, runs);
    if (verdict.failure) throw Error(*verdict.failure);
    return made;
  }

  Scratch scratch;
  std::string file;
  Rulebook rules;
  Array array = default_array();
};

inline Graph kernel_of(const std::string& name) {
  return read_module(read_source(data_path("cases/" + name + ".mlir"))).functions[0].graph;
}

inline std::vector<Run> runs_of(const std::string& name) {
  return read_runs(runs_beside(data_path("cases/" + name + ".mlir")));
}

}  // namespace graft::test
