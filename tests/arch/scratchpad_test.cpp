#include <doctest/doctest.h>

#include "arch/explain.h"
#include "arch/legality.h"
#include "arch/mapper.h"
#include "dialect/module.h"
#include "interp/arguments.h"
#include "interp/mapped_memory.h"
#include "tests/arch/kernels.h"
#include "tests/support/fixtures.h"

using namespace graft;
using namespace graft::test;

namespace {

/// One loop with two loads and a store in every cycle.
struct ThreePasses {
  Function function =
      read_module(read_source(data_path("edge/three_passes.mapped.mlir"))).functions.front();
  Array array = shipped_array("edge");
  std::vector<Run> runs = read_runs(data_path("edge/three_passes/runs.json"));

  Outcome outcome() const {
    const Verdict verdict =
        check_runs(function.graph, &function.mapping.value(), runs, {array.latencies});
    REQUIRE(verdict.failure.value_or("") == "");
    return verdict.outcomes[0];
  }
};

/// A loop that loads `a[i * stride + offset]` for each offset.
Graph strided_loads(int stride, const std::vector<int>& offsets) {
  Graph graph;
  const Type i32 = Type::integer(32);
  const auto number = [&](int value) { return graph.integer(i32, value); };
  graph.arguments = {Type::pointer()};
  const Value always = graph.add(Op::constant, Type::boolean(), {graph.boolean(true)});
  const Value i = graph.add(
      Op::loop_control, i32,
      {always, graph.keyword("increment"), number(0), number(64 * stride), number(stride)});
  graph[i.node()].runs_once = 1;
  const Value more = graph.add(Op::result, Type::boolean(), {i});
  for (const int offset : offsets) {
    graph.add(Op::load_indexed, i32,
              {graph.argument(0), graph.add(Op::add, i32, {i, number(offset)})});
  }
  const Value ends = graph.add(Op::not_, Type::boolean(), {more});
  graph.add(Op::return_void, {}, {graph.add(Op::grant_predicate, Type::boolean(), {ends, ends})});
  return graph;
}

}  // namespace

TEST_CASE_FIXTURE(ThreePasses, "accesses to one bank stall the array") {
  check_mapping(function.graph, function.mapping.value(), array);
  CHECK(function.graph.first_banks == std::vector{0, 2, 4, 0, 0});
  CHECK_CONTAINS(to_text(function.graph), "graft.first_banks = array<i32: 0, 2, 4, 0, 0>");
  CHECK(outcome().steps == 1040);
  CHECK(outcome().stall_cycles == 0);
  function.graph.first_banks.clear();
  CHECK(outcome().steps == 2056);
  CHECK(outcome().stall_cycles == 1016);
  array.latencies.scratchpad.reset();
  CHECK(outcome().steps == 1040);
}

TEST_CASE_FIXTURE(ThreePasses, "a run whose arrays do not fit the scratchpad is refused") {
  array.latencies.scratchpad = {.banks = 8, .kib = 8};
  CHECK_CONTAINS(error_of([&] { outcome(); }), "but the scratchpad holds 8192");
  array.latencies.scratchpad = {.banks = 4};
  CHECK_CONTAINS(error_of([&] { outcome(); }), "names bank 4, but the scratchpad has 4");
}

TEST_CASE("the busiest bank sets the stall, and an array waits for its first bank") {
  const std::vector<BankRequest> requests{{0, 1}, {1, 1}, {0, 1}, {2, 3}, {2, 3}};
  CHECK(waits_of(requests, {}, 4).longest == 2);
  CHECK(waits_of(requests, std::vector{0, 1}, 4).longest == 1);
  CHECK(waits_of(requests, std::vector{0, 0, 2}, 4).longest == 4);
  CHECK(words_to_hold(std::vector<int64_t>{5, 0, 2}, std::vector{1, 3, 1}, 4) == 11);
}

TEST_CASE_FIXTURE(ThreePasses, "the layout alone takes the stalls out of a streaming loop") {
  function.graph.first_banks.clear();
  Activity activity;
  run(function.graph, &function.mapping.value(), runs[0].arguments,
      {.latencies = array.latencies, .activity = &activity});
  function.graph.first_banks = choose_first_banks(activity, 5, array.scratchpad().value());
  CHECK(outcome().steps == 1040);
}

TEST_CASE("the mapper keeps colliding accesses apart, and expects the stalls that remain") {
  const Array edge = shipped_array("edge");
  const auto stalls_in_a_run = [&](const Graph& graph, const MapResult& mapped) {
    const Arguments arguments{Argument::integers(std::vector<int64_t>(1024))};
    return run(graph, &mapped.mapping, arguments, {edge.latencies}).stall_cycles;
  };
  const Graph pairs = strided_loads(8, {0, 8, 1, 9, 2, 10, 3, 11});
  const MapResult apart = map_graph(pairs, edge);
  CHECK(apart.mapping.ii == 2);
  CHECK(apart.stalls == 0);
  CHECK(stalls_in_a_run(pairs, apart) == 0);
  CHECK(expected_collisions(pairs, apart.mapping, edge).empty());

  const Graph column = strided_loads(8, {0, 200, 400});
  const MapResult together = map_graph(column, edge);
  CHECK(together.pace() == 3);
  CHECK(static_cast<double>(stalls_in_a_run(column, together)) / 64 ==
        doctest::Approx(together.stalls).epsilon(0.1));
  const std::vector<Collision> found = expected_collisions(column, together.mapping, edge);
  REQUIRE_FALSE(found.empty());
  CHECK(found[0].chance == 1);
}
