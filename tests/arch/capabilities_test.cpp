#include <doctest/doctest.h>

#include "arch/array.h"
#include "arch/explain.h"
#include "arch/fit.h"
#include "arch/legality.h"
#include "arch/needs.h"
#include "arch/search/placer.h"
#include "interp/arguments.h"
#include "interp/made_up.h"
#include "interp/run.h"
#include "support/random.h"
#include "tests/arch/kernels.h"
#include "tests/support/fixtures.h"
#include "tests/support/loop_kernel.h"

using namespace graft;
using namespace graft::test;

namespace {

using Names = std::vector<std::string>;

const OpTable& ops() { return *OpTable::shipped(); }

Array with(const std::string& key, const std::string& value, const Array& array = default_array()) {
  return varied(array, key, value, ops());
}

Names kinds(const Graph& graph, const Array& array) {
  Names found;
  for (const Misfit& misfit : misfits(graph, array)) found.emplace_back(kind_name(misfit.kind));
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::string failure(const Graph& graph, const Mapping& mapping, const Array& array,
                    const std::vector<Run>& runs) {
  RunOptions options;
  options.latencies = array.latencies;
  return check_runs(graph, &mapping, runs, options).failure.value_or("");
}

/// Halves its argument so many times.
Graph divisions(int count) {
  Graph graph;
  const Type i32 = Type::integer(32);
  graph.arguments = {i32};
  graph.result = i32;
  Value value = graph.add(Op::grant_once, i32, {graph.argument(0)});
  for (int i = 0; i < count; ++i) value = graph.add(Op::div, i32, {value, graph.integer(i32, 2)});
  graph.add(Op::return_value, {}, {value});
  return graph;
}

}  // namespace

TEST_CASE("the shipped arrays have their capabilities") {
  CHECK(shipped_array_names() == Names{"edge", "edge8", "plain", "spatial", "staged", "zeonica"});
  const Array plain = load_array("plain", "", ops());
  CHECK_FALSE(plain.capabilities.operand_merge);
  CHECK_FALSE(plain.capabilities.loop_restart);
  CHECK_FALSE(plain.lock_step());
  CHECK(plain.capabilities.phi_inputs == 2);
  CHECK(plain.capabilities.immediate_operands == 2);
  CHECK_FALSE(plain.offers(ops()[Op::mul_add]));
  CHECK(plain.offers(ops()[Op::icmp]));
  CHECK(shipped_array("staged")
            .capabilities.sequencer.value_or(Capabilities::Sequencer())
            .switch_cycles == 4);
  CHECK(
      shipped_array("spatial").capabilities.steering.value_or(Capabilities::Steering()).channels ==
      3);
  for (const std::string& name : shipped_array_names()) CHECK(shipped_array(name).notes.empty());
  CHECK_CONTAINS(error_of([] { load_array("plane", "", ops()); }), "plain, spatial, staged");
}

TEST_CASE("faulty capabilities are refused at their line") {
  const auto fault = [](const std::string& yaml) { return error_of([&] { array_of(yaml); }); };
  CHECK_CONTAINS(fault("capabilities:\n  lockstep: false"), "a.yaml:2:3: unknown key 'lockstep'");
  CHECK_CONTAINS(fault("capabilities: {phi_inputs: 1}"), "from 2 to");
  CHECK_CONTAINS(fault("capabilities: {without_ops: [icmp.neq]}"), "did you mean 'icmp.");
  CHECK_CONTAINS(fault("capabilities: {steering: {channels: 1}}"), "lacks queue_depth");
  CHECK_CONTAINS(fault("per_cgra_defaults:\n\trows: 2\n\tcolumns: 2\n"),
                 "a.yaml:2:1: this line is indented with a tab");
}

TEST_CASE("each capability turns away the graphs that need it") {
  const Graph gcd = case_graph("gcd/top_tested.folded.mlir");
  CHECK(kinds(gcd, default_array()).empty());
  CHECK(kinds(gcd, with("without_ops", "icmp.ne")) == Names{"without_ops"});
  CHECK(kinds(gcd, with("without_ops", "icmp.ule")).empty());
  CHECK(kinds(case_graph("gcd/rotated.folded.mlir"), with("operand_merge", "false")) ==
        Names{"operand_merge"});
  CHECK(kinds(case_graph("three_way/top_tested.folded.mlir"), with("phi_inputs", "2")) ==
        Names{"phi_inputs"});
  CHECK(kinds(case_graph(data_path("forms/triangular.predicate.mlir")),
              with("loop_restart", "false")) == Names{"loop_restart"});

  const Array strict = with("without_ops", "icmp.ne");
  CHECK_CONTAINS(error_of([&] { map_graph(gcd, strict); }), "can run icmp.ne");
  const Mapping mapping = map_graph(gcd, default_array()).mapping;
  CHECK_CONTAINS(error_of([&] { check_mapping(gcd, mapping, strict); }), "without_ops");
  CHECK(needs_of(gcd, mapping).capabilities == Names{"without_ops"});
}

TEST_CASE("an immediate that the array cannot hold becomes a constant") {
  Graph graph;
  const Type i32 = Type::integer(32);
  graph.arguments = {Type::pointer()};
  const Value once = graph.add(Op::grant_once, i32, {graph.integer(i32, 7)});
  graph.add(Op::store_indexed, Type::boolean(), {once, graph.argument(0), graph.integer(i32, 1)});
  graph.add(Op::return_void, {}, {once});
  const Array array = with("immediate_operands", "2");
  CHECK(kinds(graph, array) == Names{"immediate_operands"});
  legalize(graph, array);
  CHECK(kinds(graph, array).empty());
  CHECK(run(graph, nullptr, {Argument::integers({0, 0})}).arguments[0].values[1].integer() == 7);
}

TEST_CASE("without lock step, every mapping keeps memory in order") {
  const Array elastic = with("lock_step", "false");
  for (const char* kernel : {"store_then_load", "reverse", "histogram", "prefix_sum", "butterflies",
                             "two_passes", "bicg"}) {
    const std::string path = data_path(std::string("cases/") + kernel + "/top_tested.folded.mlir");
    CAPTURE(path);
    const Graph graph = case_graph(path);
    const MapResult result = map_graph(graph, elastic);
    CHECK(unprotected_edges(graph, result.mapping).empty());
    CHECK(failure(graph, result.mapping, elastic, read_runs(runs_beside(path))) == "");
  }
}

TEST_CASE("a run without lock step finds the accesses that stalls could swap") {
  // At II 1 the store and the load cannot share a tile.
  Graph graph;
  const Type i32 = Type::integer(32);
  graph.arguments = {Type::pointer()};
  graph.result = i32;
  const Value address = graph.add(Op::grant_once, Type::pointer(), {graph.argument(0)});
  const Value seven = graph.add(Op::grant_once, i32, {graph.integer(i32, 7)});
  graph.add(Op::store, Type::boolean(), {seven, address});
  graph.add(Op::return_value, {}, {graph.add(Op::load, i32, {address})});
  const std::vector<Run> runs{{{Argument::integers({1})}}};
  const Array elastic = with("lock_step", "false");

  const Mapping loose = map_graph(graph, default_array()).mapping;
  REQUIRE(loose.ii == 1);
  CHECK(failure(graph, loose, default_array(), runs) == "");
  CHECK_CONTAINS(failure(graph, loose, elastic, runs), "could do so first if tiles stall");
  CHECK(needs_of(graph, loose).capabilities == Names{"lock_step"});

  const Mapping tied = map_graph(graph, elastic).mapping;
  CHECK(tied.ii == 2);
  CHECK(failure(graph, tied, elastic, runs) == "");
  CHECK(needs_of(graph, tied).empty());
}

TEST_CASE("a run without lock step lets ops go on while the return stalls") {
  // The loop returns in its first round, and its second would load past the end.
  Graph graph;
  const Type i32 = Type::integer(32);
  graph.arguments = {Type::pointer()};
  graph.result = i32;
  const Value one = graph.integer(i32, 1);
  const Value first = graph.add(Op::grant_once, i32, {graph.integer(i32, 0)});
  const Value before = graph.add(Op::prev, i32, {first});
  const Value index = graph.add(Op::phi_start, i32, {first, before});
  graph.operands(before.node())[0] = graph.add(Op::add, i32, {index, one});
  graph.add(Op::return_value, {}, {graph.add(Op::load_indexed, i32, {graph.argument(0), index})});
  const std::vector<Run> runs{{{Argument::integers({5})}}};
  const Array elastic = with("lock_step", "false");

  Mapping mapping = map_graph(graph, elastic).mapping;
  CHECK(failure(graph, mapping, elastic, runs) == "");
  mapping.placements.back().x = 9;  // a tile of its own
  CHECK(failure(graph, mapping, default_array(), runs) == "");
  CHECK_CONTAINS(failure(graph, mapping, elastic, runs), "in a round after the return's");
}

TEST_CASE("without lock step, a value is returned only after the stores") {
  const Graph graph = case_graph("no_loop/top_tested.folded.mlir");
  const Mapping mapping = map_graph(graph, with("lock_step", "false")).mapping;
  CHECK(unprotected_edges(graph, mapping, Draining::never).empty());
}

TEST_CASE("the placer gives up on ties that stay broken, however many sweeps it has") {
  Graph graph;
  graph.result = Type::integer(32);
  graph.arguments = {graph.result, Type::pointer()};
  const Value value = graph.add(Op::grant_once, graph.result, {graph.argument(0)});
  const Value address = graph.add(Op::grant_once, Type::pointer(), {graph.argument(1)});
  graph.add(Op::store, Type::boolean(), {value, address});
  graph.add(Op::return_value, {}, {value});
  const Array array = with("lock_step", "false");
  const search::TaskGraph kernel(graph, array.latencies);
  const search::Problem problem(kernel, array);
  const search::BankModel banks(kernel, array);
  const std::vector<search::Tie> ties = search::find_ties(kernel, Draining::never);
  REQUIRE((problem.admits(1) && !ties.empty()));
  // At II 1 no two ops share a tile, so no tie can hold.
  search::Placer placer(problem, ties, banks, 1, 1, false);
  REQUIRE(placer.start(nullptr));
  CHECK_FALSE(placer.anneal(1 << 29, 50));
}

TEST_CASE("an op with state starts a round only when the last is over") {
  const Type i32 = Type::integer(32);
  const auto table = std::make_shared<OpTable>(ops());
  OpInfo info = ops()[Op::not_];
  info.name = info.spelling = "toggle";
  info.stateful = true;
  const Op toggle = table->add(info);
  Graph graph(table);
  const Value once = graph.add(Op::grant_once, i32, {graph.integer(i32, 1)});
  graph.add(Op::return_void, {}, {graph.add(toggle, i32, {once})});
  Array array = default_array();
  name_latency(array.latencies, *table, toggle, 3);
  CHECK(ii_bound(graph, array).ii == 3);
}

TEST_CASE("random loops map rightly without lock step and with unpipelined units") {
  for (uint64_t seed = 0; seed < 16; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Graph graph = random_loop_kernel(seed, random.between(8, 28));
    Array array = with("lock_step", "false", with("unpipelined", "mul+mem_indexed"));
    name_latency(array.latencies, ops(), Op::mul, random.between(1, 3));
    name_latency(array.latencies, ops(), Op::load, random.between(1, 2));
    graph.aliasing.may_overlap = seed % 2 != 0;
    const Mapping mapping = map_graph(graph, array).mapping;
    CHECK(error_of([&] { check_mapping(graph, mapping, array); }) == "no error");
    CHECK(failure(graph, mapping, array, make_up_runs(graph)) == "");
  }
}

TEST_CASE("a fused op inherits the latencies of its parts") {
  const Array array = array_of("latencies: {mul: 3, fadd: 4, load: 2}");
  CHECK(array.latencies.of(*OpTable::shipped(), Op::mul_add) == 3);
  CHECK(array.latencies.of(*OpTable::shipped(), Op::fmul_fadd) == 4);
  CHECK(array.latencies.of(*OpTable::shipped(), Op::fadd_fadd) == 7);
  CHECK(array.latencies.of(*OpTable::shipped(), Op::load_indexed) == 2);
  const Latencies more = read_latencies({"l", "fmul_fadd: 1\nadd: 2"}, ops(), array.latencies);
  CHECK(more.of(*OpTable::shipped(), Op::fmul_fadd) == 1);
  CHECK(more.of(*OpTable::shipped(), Op::mul_add) == 4);
}

TEST_CASE("an op's latency attribute is obeyed") {
  Graph graph = divisions(2);
  const MapResult fast = map_graph(graph, default_array());
  graph[1].latency = 5;
  const MapResult slow = map_graph(graph, default_array());
  CHECK(slow.length == fast.length + 4);
  CHECK(slow.mapping.placements[1].latency == 5);
  CHECK_CONTAINS(error_of([&] { check_mapping(graph, fast.mapping, default_array()); }),
                 "the attribute `latency`");
  Latencies adopted;
  adopt_stated_latencies(adopted, graph);
  CHECK(adopted.of(*OpTable::shipped(), Op::div) == 5);
}

TEST_CASE("a mapping that gave a fused op one cycle is told which line restores it") {
  Graph graph = divisions(1);
  graph[1].op = Op::mul_add;
  graph.set_operands(1, std::vector(3, Value::wire(0)));
  const Mapping mapping = map_graph(graph, default_array()).mapping;
  const Array slow = with("latency.mul", "3");
  CHECK_CONTAINS(error_of([&] { check_mapping(graph, mapping, slow); }), "add `mul_add: 1`");
  CHECK(error_of([&] { check_mapping(graph, mapping, with("latency.mul_add", "1", slow)); }) ==
        "no error");
}

TEST_CASE("an unpipelined unit takes no new op until the last has finished") {
  const Array pipelined = with("latency.div", "4", with("size", "2x1"));
  const Array held = with("unpipelined", "div", pipelined);
  const Graph graph = divisions(3);
  const Mapping overlapping = map_graph(graph, pipelined).mapping;
  CHECK(overlapping.ii < 4);
  CHECK_CONTAINS(error_of([&] { check_mapping(graph, overlapping, held); }),
                 "unpipelined unit 'div'");
  const MapResult result = map_graph(graph, held);
  CHECK(result.mapping.ii == 8);
  CHECK(result.optimal);
  CHECK(error_of([&] { check_mapping(graph, result.mapping, held); }) == "no error");
  CHECK_CONTAINS(explain_ii(graph, held).text,
                 "II >= 8: 3 ops share an unpipelined unit on 2 tiles");
}

TEST_CASE("a mapping with the link ids of the first release still fits") {
  const Array array = array_of(
      "link_overrides: [{src_tile_x: 0, src_tile_y: 0, dst_tile_x: 1, dst_tile_y: 0, existence: "
      "false}]");
  Array without_gaps = array;
  without_gaps.links.erase(without_gaps.links.begin());
  const Graph graph = case_graph("fir/rotated.folded.mlir");
  Mapping mapping = map_graph(graph, without_gaps).mapping;
  CHECK(error_of([&] { check_mapping(graph, mapping, array); }) == "no error");
  adopt_link_ids(graph, mapping, array);
  CHECK(error_of([&] { check_mapping(graph, mapping, array_of("architecture: {name: whole}")); }) ==
        "no error");
}

TEST_CASE("an array that is written reads back the same") {
  const Array odd = array_of(R"(
architecture: {name: "a: b"}
per_cgra_defaults: {rows: 3, columns: 4, base_topology: torus}
latencies: {gep: 2, mul_add: 1, unpipelined: [div]}
tile_overrides: [{tile_x: 1, tile_y: 1, existence: false}, {tile_x: 2, tile_y: 1, fu_types: []}]
link_overrides:
  - {src_tile_x: 0, src_tile_y: 0, dst_tile_x: 1, dst_tile_y: 0, existence: false}
  - {src_tile_x: 0, src_tile_y: 0, dst_tile_x: 2, dst_tile_y: 2}
  - {src_tile_x: 0, src_tile_y: 0, dst_tile_x: 1, dst_tile_y: 0}
)");
  for (const Array& array : {odd, shipped_array("edge"), shipped_array("plain"),
                             shipped_array("spatial"), shipped_array("staged")}) {
    const Array again = array_of(to_yaml(array, ops()));
    CHECK(to_yaml(again, ops()) == to_yaml(array, ops()));
    CHECK(again.name == array.name);
    CHECK(again.links == array.links);
    CHECK(again.latencies.named == array.latencies.named);
    CHECK(again.lock_step() == array.lock_step());
    CHECK(again.capabilities.without_ops == array.capabilities.without_ops);
    for (size_t id = 0; id < array.tiles.size(); ++id) {
      CHECK(again.tiles[id].exists == array.tiles[id].exists);
      CHECK((!array.tiles[id].exists || again.tiles[id].units == array.tiles[id].units));
    }
  }
}

TEST_CASE("every capability can be varied, and is written as it was set") {
  const Array edge = shipped_array("edge");
  CHECK(with("width", "64", edge).capabilities.width == 64);
  const auto words = [](const Array& array) {
    return array_of(to_yaml(array, ops())).scratchpad().value_or(Scratchpad()).words();
  };
  CHECK(words(edge) == 8 * 1024);
  CHECK(words(with("scratchpad.banks", "2", edge)) == 2 * 1024);
  CHECK(words(with("scratchpad.banks", "2", with("scratchpad.kib", "1", edge))) == 256);
  CHECK(with("without_ops", "mul+icmp.ne").capabilities.without_ops == Names{"mul", "icmp.ne"});
  CHECK(with("phi_inputs", "3").capabilities.phi_inputs == 3);
  CHECK(error_of([] { with("width", "16"); }) == "width=16: width must be 32 or 64");
  CHECK_CONTAINS(error_of([] { with("scratchpad.banks", "4"); }), "`load: 2`");
  CHECK_CONTAINS(error_of([&] { with("lock_step", "false", edge); }), "needs lock step");
}

TEST_CASE("a value that is wider than the array does not fit") {
  Graph graph = divisions(1);
  const Array narrow = with("width", "32");
  CHECK(kinds(graph, narrow).empty());
  graph[1].type = Type::index();
  CHECK(kinds(graph, narrow) == Names{"width"});
  CHECK_CONTAINS(error_of([&] { map_graph(graph, narrow); }),
                 "div has a value of type index, but the array mesh_4x4 has `width: 32`");
}

TEST_CASE("a variation changes one setting") {
  const Array larger = with("size", "6x5");
  CHECK(larger.links == standard_mesh(6, 5).links);
  CHECK(larger.tiles[5].has("mem"));
  CHECK_FALSE(larger.tiles[11].has("mem"));
  CHECK(with("size", "3x3", with("topology", "torus")).links.size() == 36);
  CHECK(with("registers", "8").tiles[0].registers == 8);
  CHECK(with("steering.channels", "2")
            .capabilities.steering.value_or(Capabilities::Steering())
            .queue_depth == 4);
  CHECK(error_of([] { with("registers", "many"); }) ==
        "registers=many: num_registers must be a whole number from 0 to 1024");
  CHECK_CONTAINS(error_of([] { with("register", "8"); }), "did you mean 'registers'");
  CHECK_CONTAINS(error_of([] { with("size", "6"); }), "write it as 6x4");
}
