#include "arch/mapper.h"

#include <doctest/doctest.h>

#include "arch/legality.h"
#include "dialect/module.h"
#include "interp/arguments.h"
#include "interp/made_up.h"
#include "interp/run.h"
#include "support/random.h"
#include "tests/arch/kernels.h"
#include "tests/support/fixtures.h"
#include "tests/support/loop_kernel.h"
#include "tests/support/threads.h"

using namespace graft;
using namespace graft::test;

namespace {

/// Maps the graph, and checks that the mapping is legal and gives the expected results.
MapResult map_and_run(const Graph& graph, const Array& array, const std::vector<Run>& runs) {
  MapResult result = map_graph(graph, array);
  CHECK(error_of([&] { check_mapping(graph, result.mapping, array); }) == "no error");
  REQUIRE_FALSE(runs.empty());
  RunOptions options;
  options.latencies = array.latencies;
  CHECK(check_runs(graph, &result.mapping, runs, options).failure.value_or("") == "");
  CHECK(result.lower_bound <= result.mapping.ii);
  return result;
}

std::string fault_of(const Graph& graph, const Array& array) {
  return error_of([&] { map_graph(graph, array); });
}

/// Up to 4 by 4 tiles, with few registers, and some links missing.
Array random_array(Random& random) {
  Array array = standard_mesh(random.between(2, 4), random.between(2, 4));
  array.ctrl_mem_items = 40;
  if (random.one_in(3)) array.connect(Topology::king_mesh);
  array.links.erase(array.links.begin() + random.below(array.links.size()));
  for (Tile& tile : array.tiles) tile.registers = random.between(2, 20);
  array.latencies.named["mul_add"] = 1;
  for (const Op op : {Op::mul, Op::load_indexed, Op::store_indexed, Op::loop_control}) {
    array.latencies.named[(*OpTable::shipped())[op].name] = random.between(1, 3);
  }
  return array;
}

}  // namespace

TEST_CASE("each of Neura's folded graphs gets a right mapping with a proven II") {
  const std::vector<std::string> files = case_files(".folded.mlir");
  REQUIRE(files.size() > 50);
  for (const std::string& path : files) {
    CAPTURE(path);
    CHECK(map_and_run(case_graph(path), default_array(), read_runs(runs_beside(path))).optimal);
  }
}

TEST_CASE("every sample array gives right mappings") {
  for (const char* name : {"mesh_1x1", "mesh_2x2", "mesh_8x8", "king_4x4", "sparse_4x4"}) {
    for (const char* kernel : {"histogram", "gemm", "stencil", "find_first"}) {
      const std::string path = data_path(std::string("cases/") + kernel + "/rotated.folded.mlir");
      CAPTURE(name);
      CAPTURE(path);
      CHECK(map_and_run(case_graph(path), named_array(name), read_runs(runs_beside(path))).optimal);
    }
  }
}

TEST_CASE("loops that fill the array reach II 1 and 2") {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    for (const int ops : {14, 32}) {
      CAPTURE(seed);
      const Graph graph = random_loop_kernel(seed, ops);
      REQUIRE(graph.op_count() == ops);
      CHECK(map_and_run(graph, default_array(), make_up_runs(graph)).mapping.ii == (ops + 15) / 16);
    }
  }
}

TEST_CASE("a long chain that reads one value throughout fills the array") {
  Graph graph;
  const Type i32 = Type::integer(32);
  graph.arguments = {i32};
  graph.result = i32;
  const Value first = graph.add(Op::grant_once, i32, {graph.argument(0)});
  Value last = first;
  for (int op = 0; op < 450; ++op)
    last = graph.add(Op::add, i32, {last, op % 2 == 0 ? first : last});
  graph.add(Op::return_value, {}, {last});
  Array array = default_array();
  array.ctrl_mem_items = 40;
  CHECK(map_and_run(graph, array, make_up_runs(graph)).mapping.ii == 29);
}

TEST_CASE("accesses that all depend on each other keep their order") {
  Graph graph;
  const Type i32 = Type::integer(32);
  graph.arguments = {Type::pointer()};
  const Value once = graph.add(Op::grant_once, i32, {graph.integer(i32, 0)});
  for (int step = 1; step <= 5; ++step) {
    const Value index = graph.add(Op::load_indexed, i32, {graph.argument(0), once});
    const Value value = graph.add(Op::add, i32, {once, graph.integer(i32, step % 3)});
    graph.add(Op::store_indexed, Type::boolean(), {value, graph.argument(0), index});
  }
  graph.add(Op::return_void, {}, {once});
  std::vector<Run> runs{{{Argument::integers({0, 0, 0})}}};
  complete_runs(graph, runs);
  Array array = default_array();
  map_and_run(graph, array, runs);
  array.latencies.lock_step = false;
  map_and_run(graph, array, runs);
}

TEST_CASE("random loops map rightly onto random arrays with latencies") {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Graph graph = random_loop_kernel(seed, random.between(8, 24));
    map_and_run(graph, random_array(random), make_up_runs(graph));
  }
}

TEST_CASE("a larger mesh never gives a higher II, even with hardly any effort") {
  MapOptions options;
  options.effort = 0.02;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const Graph graph = random_loop_kernel(seed, 9 + static_cast<int>(seed) * 2);
    int before = 64;
    for (const int side : {2, 3, 4, 5, 8}) {
      CAPTURE(seed);
      CAPTURE(side);
      const int ii = map_graph(graph, standard_mesh(side, side), options).mapping.ii;
      CHECK(ii <= before);
      before = ii;
    }
  }
}

TEST_CASE("the mapping is the same for every number of threads") {
  MapOptions options;
  options.effort = 0.3;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Graph graph = random_loop_kernel(seed, 16);
    const auto mapped_with = [&](int threads) {
      return on_threads(threads, [&] {
        const MapResult result = map_graph(graph, default_array(), options);
        return to_text(graph, &result.mapping);
      });
    };
    CHECK(mapped_with(1) == mapped_with(4));
  }
}

TEST_CASE("the schedule is as short as the longest path allows") {
  const MapResult result = map_graph(case_graph("fir/rotated.folded.mlir"), default_array());
  CHECK(result.mapping.ii == 5);
  CHECK(result.length == 8);
}

TEST_CASE("the bounds count recurrences, units, latencies and fan-out") {
  const Graph fir = case_graph("fir/rotated.folded.mlir");
  CHECK(ii_bound(fir, default_array()).recurrence == 5);
  CHECK(ii_bound(fir, default_array()).resource == 2);
  CHECK(ii_bound(fir, named_array("mesh_1x1")).ii == 17);
  Array slow = default_array();
  slow.latencies = read_latencies({"l", "icmp: 3"}, *fir.ops);
  CHECK(ii_bound(fir, slow).recurrence == 7);
  CHECK(ii_bound(fan_graph(5), default_array()).ii == 2);
  CHECK(ii_bound(fan_graph(6), default_array()).ii == 3);
  CHECK(ii_bound(fan_graph(6), named_array("king_4x4")).ii == 2);
}

TEST_CASE("latencies that cannot share a full tile raise the bound") {
  const Graph fir = case_graph("fir/rotated.folded.mlir");
  Array single = named_array("mesh_1x1");
  single.latencies = read_latencies({"l", "mul: 2"}, *fir.ops);
  const MapResult result = map_graph(fir, single);
  CHECK(result.mapping.ii == 18);
  CHECK(result.optimal);
}

TEST_CASE("latencies that cannot share the only tile with their unit raise the bound") {
  Array array = default_array();
  for (size_t id = 1; id < array.tiles.size(); ++id) std::erase(array.tiles[id].units, "grant");
  Graph graph;
  graph.add(Op::grant_once, Type::boolean(), {graph.boolean(true)});
  graph.add(Op::grant_always, Type::boolean(), {graph.boolean(true)});
  CHECK(ii_bound(graph, array).ii == 2);
  array.latencies = read_latencies({"l", "grant_once: 2"}, *graph.ops);
  CHECK(ii_bound(graph, array).ii == 3);
}

TEST_CASE("where registers are the limit, values are kept short-lived or the search ends") {
  const std::string path = data_path("cases/around_inner_loop/top_tested.predicate.mlir");
  const Graph graph = case_graph(path);
  Array single = named_array("mesh_1x1");
  CHECK(map_and_run(graph, single, read_runs(runs_beside(path))).mapping.ii == 118);
  single.tiles[0].registers = 17;
  single.ctrl_mem_items = 119;
  CHECK_CONTAINS(fault_of(graph, single),
                 "found no mapping of kernel with an II from its lower bound, 118");
}

TEST_CASE("above max_ii the mapper gives up without throwing") {
  const Graph fir = case_graph("fir/rotated.folded.mlir");
  MapOptions options;
  options.max_ii = 4;
  const MapResult result = map_graph(fir, default_array(), options);
  CHECK_FALSE(result.found());
  CHECK(result.lower_bound == 5);
  options.max_ii = 5;
  std::vector<int> reported;
  options.progress = [&](const MapProgress& progress) { reported.push_back(progress.ii); };
  CHECK(map_graph(fir, default_array(), options).mapping.ii == 5);
  CHECK(reported == std::vector{5});
}

TEST_CASE("where no mapping exists the message says why") {
  Graph fir = case_graph("fir/rotated.folded.mlir");
  SUBCASE("control memory") {
    CHECK_CONTAINS(fault_of(fir, array_of("per_cgra_defaults: {ctrl_mem_items: 4}")),
                   "needs an II of at least 5 (a recurrence of 5 ops through phi_start on line");
    CHECK_CONTAINS(fault_of(random_loop_kernel(1, 5000), default_array()),
                   "(5000 ops share 16 tiles), but ctrl_mem_items of the array mesh_4x4 is 20");
  }
  SUBCASE("a missing unit, with YAML that mends it") {
    const std::string yaml =
        "tile_defaults: {fu_types: [add, mem, cmp, logic, grant, phi, return]}\n";
    const std::string fault = fault_of(fir, array_of(yaml));
    CHECK_CONTAINS(fault, "no tile of the array a can run mul, which needs the unit 'mul'");
    std::string advice = fault.substr(fault.find("tile_overrides:"));
    CHECK(map_graph(fir, array_of(yaml + advice)).mapping.ii == 5);
  }
  SUBCASE("tiles that cannot reach each other") {
    const Array split = array_of(R"(
per_cgra_defaults: {rows: 1, columns: 3}
tile_defaults: {fu_types: [add, mul, cmp, logic, grant, phi, return]}
tile_overrides:
  - {tile_x: 1, tile_y: 0, existence: false}
  - {tile_x: 2, tile_y: 0, fu_types: [mem]})");
    CHECK_CONTAINS(fault_of(fir, split), "load must run on tile (2, 0), and its input from gep");
    CHECK_CONTAINS(fault_of(fir, split), "the tiles cannot reach each other");
  }
  SUBCASE("too few ports") {
    const Array tiny =
        array_of("per_cgra_defaults: {rows: 1, columns: 1}\ntile_defaults: {num_registers: 8}");
    CHECK_CONTAINS(fault_of(fir, tiny),
                   "takes 2 values in one cycle, but a tile that runs it gets at most 1");
  }
  SUBCASE("another form") {
    fir.form = Form::steering;
    CHECK_CONTAINS(fault_of(fir, default_array()), "modulo mapping needs predicate form");
  }
  SUBCASE("an unknown op") {
    fir.kept.push_back({Op::unknown, "neura.mystery"});
    fir[fir.add(Op::unknown, {}, {}, 77).node()].kept = static_cast<uint32_t>(fir.kept.size() - 1);
    CHECK_CONTAINS(fault_of(fir, default_array()), ":77: graft does not know the op neura.mystery");
  }
}

TEST_CASE("an array in two parts, or without registers, can still be used") {
  const std::string path = data_path("cases/fir/rotated.folded.mlir");
  const Array halves = array_of(R"(
per_cgra_defaults: {rows: 1, columns: 5}
tile_overrides: [{tile_x: 2, tile_y: 0, existence: false}])");
  const MapResult result = map_and_run(case_graph(path), halves, read_runs(runs_beside(path)));
  CHECK(result.mapping.ii == 9);
  map_and_run(case_graph(path), array_of("tile_defaults: {num_registers: 0}"),
              read_runs(runs_beside(path)));
}
