// What placed form means: its timing, its legality and its deadlocks.
#include <doctest/doctest.h>

#include "arch/spatial/netlist.h"
#include "arch/spatial/timing.h"
#include "interp/run.h"
#include "tests/spatial/kernels.h"

namespace graft {
namespace {

using namespace test;

Function histogram() {
  Function function =
      read_module(read_source(data_path("forms/histogram.placed.mlir"))).functions[0];
  function.mapping.value().queue_depth = 4;
  return function;
}

std::vector<Run> histogram_runs() { return read_runs(data_path("cases/histogram/runs.json")); }

spatial::Liveness liveness_of(const Graph& graph, int depth) {
  const spatial::Netlist netlist(graph, {});
  return spatial::check_liveness(netlist, std::vector(netlist.queues.size(), depth));
}

/// The zeros wait in a queue until the whole loop is over.
constexpr const char* kPilesUp = R"(
  _, more = loop_control(initial(true), "increment", 0, #n, 1)
  return_value(order(false_steer(more, more), order(more, 0))))";

}  // namespace

TEST_CASE("a token takes a cycle for each link, and at least one from an op with a unit") {
  const Function function = histogram();
  check_placed(function.graph, *function.mapping, spatial_array());
  const Verdict verdict = check_runs(function.graph, &*function.mapping, histogram_runs());
  REQUIRE(!verdict.failure);
  CHECK(verdict.outcomes[0].steps == 128);

  const PlacedReport report =
      report_placed(function.graph, *function.mapping, spatial_array(), histogram_runs());
  REQUIRE(report.loops.size() == 1);
  CHECK(report.loops[0].cycles == doctest::Approx(5).epsilon(0.1));
  CHECK(report.loops[0].limit == LoopPace::Limit::recurrence);
  CHECK_CONTAINS(report.loops[0].cause, "store_indexed");
  CHECK(report.deadlock_free);
}

TEST_CASE("the placer's timing agrees with the interpreter, for any depth and latency") {
  for (const char* name : {"gemv/rotated", "insertion_sort/top_tested", "three_way/top_tested"}) {
    const Compiled compiled = steered_case(name, spatial_array(2));
    const Arguments arguments = read_runs(runs_beside(data_path("cases/") + name))[0].arguments;
    Mapping mapping = *compiled.program.mapping();
    RunOptions options;
    options.latencies =
        read_latencies({"l.yaml", "mul: 3\nload_indexed: 2"}, *compiled.program.graph().ops);
    const spatial::Netlist netlist(compiled.program.graph(), options.latencies);
    std::vector<spatial::Firing> firings;
    for (const auto& firing :
         trace_tokens(compiled.program.graph(), mapping, arguments, options, SIZE_MAX).firings) {
      firings.push_back({netlist.cell_of[firing.op], firing.takes, firing.gives});
    }
    spatial::Timing timing(netlist, firings);
    for (; mapping.queue_depth < 6; ++mapping.queue_depth) {
      std::vector<spatial::QueueTiming> queues(netlist.queues.size());
      for (const Route& route : mapping.routes) {
        const uint32_t queue = netlist.queue_at(route.user, route.operand);
        const int links = static_cast<int>(route.hops.size());
        queues[queue] = {netlist.delay(queue, links), mapping.queue_depth + links};
      }
      CHECK(timing.cycles(queues) ==
            run(compiled.program.graph(), &mapping, arguments, options).steps);
    }
  }
}

TEST_CASE("the legality check names what is wrong with a placement") {
  const Function function = histogram();
  const Graph& graph = function.graph;
  const auto fault = [&](const std::function<void(Mapping&, Array&)>& change) {
    Mapping mapping = *function.mapping;
    Array array = spatial_array();
    change(mapping, array);
    return error_of([&] { check_placed(graph, mapping, array); });
  };
  const NodeId add = first_of(graph, Op::add);
  const NodeId load = first_of(graph, Op::load_indexed);
  CHECK_CONTAINS(fault([&](Mapping& m, Array&) { m.placements[add] = m.placements[load]; }),
                 "has taken");
  CHECK_CONTAINS(fault([&](Mapping& m, Array&) {
                   m.placements[load] = {27, 3, 3};
                 }),
                 "cannot run it");
  CHECK_CONTAINS(fault([&](Mapping& m, Array&) { m.placements[load].x = 99; }), "has no tile");
  CHECK_CONTAINS(fault([&](Mapping& m, Array&) { m.placements[add] = {}; }), "is not placed");
  CHECK_CONTAINS(fault([](Mapping& m, Array&) { m.routes[0].hops.clear(); }), "ends on tile");
  CHECK_CONTAINS(fault([](Mapping& m, Array&) { m.routes[0].hops[0].id = 9999; }), "no link from");
  CHECK_CONTAINS(fault([](Mapping& m, Array&) { m.routes.pop_back(); }), "has no route");
  CHECK_CONTAINS(fault([](Mapping&, Array& a) {
                   a.capabilities.steering = {4, 1, 3};
                 }),
                 "one flow op too many");
  CHECK_CONTAINS(fault([](Mapping&, Array& a) {
                   a.capabilities.steering = {4, 2, 1};
                 }),
                 "channels are taken");
  CHECK_CONTAINS(fault([](Mapping&, Array& a) { a.capabilities.steering.reset(); }),
                 "with 'steering'");
}

TEST_CASE("a stream that piles up tokens is found, and the graph is refused") {
  const Graph graph = steering_graph(kPilesUp);
  CHECK(run(graph, nullptr, {Argument::integer(50)}).returned.value().integer() == 0);
  const spatial::Liveness liveness = liveness_of(graph, 4);
  CHECK(!liveness.proved);
  CHECK(liveness.full_queue.has_value());

  const std::string error = error_of(
      [&] { map_and_check(graph, spatial_array(), {.runs = {{{Argument::integer(50)}}}}); });
  CHECK_CONTAINS(error, "does not work with queues of 4: deadlock");
  CHECK_CONTAINS(error, "waits for room in the queue of 4 tokens");
  // A run that is too short to show it does not make it a proof.
  CHECK(!map_and_check(graph, spatial_array(), {.runs = {{{Argument::integer(2)}}}})
             .placed->deadlock_free);
}

TEST_CASE("a deadlock that only some data cause is not proved away") {
  // Each true loses the add a token.
  const Graph graph = steering_graph(R"(
    i, more = loop_control(initial(true), "increment", 0, #n, 1)
    sum = add(i, false_steer(i, icmp(i, #k, "eq")))
    return_value(false_steer(carry(initial(0), more, sum), more)))");
  CHECK(!liveness_of(graph, 4).proved);
}

TEST_CASE("a graph that needs longer queues gets buffers, and is then free of deadlock") {
  // The carry is its own source, so its queue must hold one token and have room for another.
  const Graph graph = steering_graph(R"(
    _, more = loop_control(initial(true), "increment", 0, #n, 1)
    x = carry(initial(7), more, prev x)
    return_value(false_steer(x, more)))");
  CHECK(!liveness_of(graph, 1).proved);
  CHECK(liveness_of(graph, 2).proved);
  const Compiled placed = map_and_check(graph, spatial_array(1));
  CHECK(placed.placed->deadlock_free);
  CHECK(placed.placed->buffers > 0);
}

}  // namespace graft
