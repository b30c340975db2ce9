// Graphs and arrays for the tests of this folder.
#pragma once

#include <string>

#include "driver/compile.h"
#include "tests/support/netlists.h"

namespace graft::test {

inline Array spatial_array(int queue_depth = 4, int side = 8) {
  Array array = standard_mesh(side, side);
  array.capabilities.steering = {queue_depth, 2, 3};
  return array;
}

inline Graph read_graph(const std::string& path) {
  return read_module(read_source(path)).functions[0].graph;
}

inline Graph steering_graph(const std::string& netlist) {
  Graph graph = graph_of(netlist);
  graph.form = Form::steering;
  return graph;
}

inline Compiled steered(const Graph& graph, const Array& array, std::vector<Run> runs = {}) {
  static const Rulebook rules;
  return compile(graph, rules, array, {.target = Target::steering, .runs = std::move(runs)});
}

/// `name` is like "fir/rotated".
inline Compiled steered_case(const std::string& name, const Array& array) {
  const std::string path = data_path("cases/" + name + ".cfg.mlir");
  return steered(read_graph(path), array, read_runs(runs_beside(path)));
}

}  // namespace graft::test

// A CHECK that shows the whole text when it fails.
#define CHECK_CONTAINS(text, part)                            \
  do {                                                        \
    const std::string whole = (text);                         \
    CHECK_MESSAGE(graft::test::contains(whole, part), whole); \
  } while (false)
