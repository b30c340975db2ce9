#include "arch/explain.h"

#include <doctest/doctest.h>

#include "tests/arch/kernels.h"
#include "tests/support/fixtures.h"
#include "tests/support/loop_kernel.h"

using namespace graft;
using namespace graft::test;

TEST_CASE("a recurrence is listed op by op, with the II without it") {
  const Graph fir = case_graph("fir/rotated.folded.mlir");
  const IIExplanation found = explain_ii(fir, default_array());
  REQUIRE_FALSE(found.limits.empty());
  std::vector<std::string> names;
  for (const RecurrenceStep& step : found.limits[0].cycle) names.push_back(fir.op_name(step.op));
  CHECK(names == std::vector<std::string>{"phi_start", "add", "icmp", "not", "grant_predicate"});
  CHECK(found.limits[0].ii_without == 3);
  CHECK_CONTAINS(found.text,
                 "kernel has II 5 on mesh_4x4, and no lower II is possible for this graph");
  CHECK_CONTAINS(found.text, "II >= 5: A recurrence of 5 ops takes 5 cycles in 1 round.");
  CHECK_CONTAINS(found.text, "    icmp on line ");
  CHECK_CONTAINS(found.text, "II would be 3 without this recurrence.");
  CHECK_CONTAINS(found.text, "The next limit is II >= 3. A recurrence of 3 ops");
  CHECK(ii_limits(fir, default_array()).at(0).bound_without == 3);
  CHECK(critical_recurrence(fir).size() == 5);
}

TEST_CASE("a dependence that is only assumed is named as such") {
  Graph graph = case_graph("vector_add/rotated.folded.mlir");
  CHECK(explain_ii(graph, default_array()).assumed.empty());
  graph.aliasing.may_overlap = true;
  const IIExplanation found = explain_ii(graph, default_array());
  CHECK(found.assumed.size() == 2);
  CHECK_CONTAINS(found.text, "only assumed to depend on each other");
}

TEST_CASE("a memory dependence names both accesses") {
  const Graph histogram = case_graph("histogram/rotated.folded.mlir");
  Array slow = default_array();
  slow.latencies = read_latencies({"l", "load: 6"}, *histogram.ops);
  const IIExplanation found = explain_ii(histogram, slow);
  CHECK(found.ii == 8);
  CHECK(found.limits.at(0).kind == IILimit::Kind::memory);
  CHECK_CONTAINS(found.text, "load on line 10 must follow store on line 12");
  CHECK_CONTAINS(found.text, "II would be 5 without this memory dependence.");
}

TEST_CASE("a short unit is named, with the II if every tile had it") {
  Array array = default_array();
  for (size_t id = 1; id < array.tiles.size(); ++id) std::erase(array.tiles[id].units, "grant");
  Graph graph;
  for (int i = 0; i < 6; ++i) graph.add(Op::grant_once, Type::boolean(), {graph.boolean(true)});
  const IIExplanation found = explain_ii(graph, array);
  CHECK_CONTAINS(found.text,
                 "II >= 6: The array is short of the unit 'grant': 6 ops share 1 tile.");
  CHECK_CONTAINS(found.text, "II would be 1 with 'grant' on every tile.");
}

TEST_CASE("too few tiles, fan-out and the control memory are explained") {
  const Graph fir = case_graph("fir/rotated.folded.mlir");
  CHECK_CONTAINS(explain_ii(fir, named_array("mesh_1x1")).text, "17 ops share 1 tile.");
  CHECK_CONTAINS(
      explain_ii(fan_graph(6), named_array("mesh_4x4")).text,
      "At II 2, 6 users of phi on line 1 must run within 1 cycle of it, and there is room for 5");
  const IIExplanation none = explain_ii(fir, array_of("per_cgra_defaults: {ctrl_mem_items: 4}"));
  CHECK(none.ii == 0);
  CHECK_CONTAINS(none.text, "no II below 5 is possible, and ctrl_mem_items is 4");
  CHECK_CONTAINS(none.text, "A recurrence of 5 ops");
  CHECK_CONTAINS(explain_ii(random_loop_kernel(0, 9), default_array()).text, "nothing limits it");
}
