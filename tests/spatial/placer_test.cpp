#include <doctest/doctest.h>

#include "interp/random/random_program.h"
#include "tests/spatial/kernels.h"
#include "tests/support/seeds.h"
#include "tests/support/threads.h"

namespace graft {
namespace {

using namespace test;

/// A loop in which the index meets a value that is `length` ops further on.
Graph unbalanced(int length) {
  std::string late = "i";
  for (int k = 0; k < length; ++k) late = "mul(" + late + ", 3)";
  return steering_graph(R"(i, more = loop_control(initial(true), "increment", 0, 200, 1)
    sum = carry(initial(0), more, prev add(true_steer(sum, more), sub(i, )" +
                        late + R"()))
    return_value(false_steer(sum, more)))");
}

std::string refusal(const std::string& name, const Array& array) {
  return error_of([&] { steered_case(name, array); });
}

}  // namespace

TEST_CASE("loops without a long recurrence take one cycle for an iteration") {
  for (const char* name :
       {"fir/rotated", "fir/top_tested", "vector_add/top_tested", "gemm/rotated"}) {
    const PlacedReport report = steered_case(name, spatial_array()).placed.value();
    INFO(name);
    CHECK(report.deadlock_free);
    CHECK(report.loops.back().cycles < 1.25);
    if (report.loops.size() > 1) CHECK(report.loops[0].limit == LoopPace::Limit::inner_loop);
  }
}

TEST_CASE("buffers balance paths that rejoin, and where they cannot the report blames the queue") {
  const Compiled roomy = map_and_check(unbalanced(12), spatial_array(2));
  CHECK(roomy.placed->buffers > 0);
  CHECK(roomy.placed->loops.at(0).cycles < 1.1);

  Array slow = spatial_array(2);
  slow.latencies = read_latencies({"l.yaml", "mul: 8"}, *OpTable::shipped());
  const Compiled cramped = map_and_check(unbalanced(12), slow);
  CHECK(cramped.placed->loops.at(0).limit == LoopPace::Limit::full_queue);
  CHECK_CONTAINS(cramped.placed->loops.at(0).cause, "is full at");
}

TEST_CASE("a recurrence between distant units is limited by its route") {
  Array array = spatial_array();
  for (Tile& tile : array.tiles) {
    if (tile.x != 0) std::erase(tile.units, "mul");
    if (tile.x != 7) std::erase(tile.units, "logic");
  }
  const Graph graph = steering_graph(R"(_, more = loop_control(initial(true), "increment", 0, 30, 1)
    x = carry(initial(1), more, prev xor(mul(true_steer(x, more), 3), 5))
    return_value(false_steer(x, more)))");
  const LoopPace pace = map_and_check(graph, array).placed->loops.at(0);
  CHECK(pace.limit == LoopPace::Limit::route);
  CHECK(pace.cycles == doctest::Approx(14).epsilon(0.05));
}

TEST_CASE("a graph that does not fit is told what is short, and which array would do") {
  const std::string small = refusal("gemm/top_tested", spatial_array(4, 2));
  CHECK_CONTAINS(small, "does not fit on mesh_2x2");
  CHECK_CONTAINS(small, "ops need a tile each, and there are 4");
  const int side = std::stoi(small.substr(small.find("it fits on ") + 11));
  CHECK(refusal("gemm/top_tested", spatial_array(4, side)) == "no error");

  Array one_port = spatial_array();
  for (Tile& tile : one_port.tiles) {
    if (tile.x + tile.y > 0)
      std::erase_if(tile.units, [](const auto& unit) { return unit.starts_with("mem"); });
  }
  CHECK_CONTAINS(refusal("vector_add/rotated", one_port),
                 "3 ops need the unit mem_indexed, and 1 tile has it");

  Array apart = spatial_array(4, 5);
  for (Link& link : apart.links) link.exists = false;
  CHECK_CONTAINS(refusal("fir/rotated", apart), "no links lead");
}

TEST_CASE("a placement is the same for any number of threads, and survives being written") {
  std::vector<std::string> texts;
  for (const int threads : {1, 4}) {
    const Compiled compiled =
        on_threads(threads, [] { return steered_case("bicg/rotated", spatial_array()); });
    texts.push_back(to_text(compiled.program.graph(), compiled.program.mapping()));
  }
  CHECK(texts[0] == texts[1]);
  const Function read = read_module({"placed.mlir", texts[0]}).functions[0];
  check_placed(read.graph, read.mapping.value(), spatial_array());
  CHECK(!check_runs(read.graph, &*read.mapping, read_runs(data_path("cases/bicg/runs.json")))
             .failure);
}

// GRAFT_SEEDS=FIRST:COUNT tries other seeds.
TEST_CASE("random programs agree in placed form, with queues of 2 and of 4") {
  const std::vector<uint64_t> seeds = test::chosen_seeds(30);
  const Rulebook rules;
  for (const uint64_t seed : seeds) {
    const RandomProgram program = random_program(seed);
    CompileOptions options{.target = Target::steering, .map = {.effort = 0.1}};
    for (const Arguments& input : program.inputs) options.runs.push_back({input});
    for (const int depth : {2, 4}) {
      Array array = spatial_array(depth, 12);
      array.capabilities.steering = {depth, 3, 6};
      // `compile` compares the placed graph with the program on every input.
      const std::string error =
          error_of([&] { CHECK(compile(program.graph, rules, array, options).placed); });
      CHECK_MESSAGE(error == "no error", "seed ", seed, ", queues of ", depth, ": ", error);
    }
  }
}

}  // namespace graft
