#include "arch/legality.h"

#include <doctest/doctest.h>

#include "dialect/module.h"
#include "tests/arch/kernels.h"
#include "tests/support/fixtures.h"

using namespace graft;
using namespace graft::test;

namespace {

Hop link(int id, int time) { return {Hop::Kind::link, id, -1, time}; }
Hop reg(int number, int time) { return {Hop::Kind::reg, number, number, time}; }

/// Two constants and their sum, all on tile (0, 0), at times 0, 1 and 2.
struct Sum {
  Sum() {
    const Type word = Type::integer(32);
    const Value a = graph.add(Op::constant, word, {graph.integer(word, 1)}, 1);
    const Value b = graph.add(Op::constant, word, {graph.integer(word, 2)}, 2);
    graph.add(Op::add, word, {a, b}, 3);
    mapping.ii = 3;
    mapping.placements = {{0, 0, 0, 0}, {0, 0, 0, 1}, {0, 0, 0, 2}};
    mapping.routes = {{2, 0, 0, {reg(0, 0), reg(0, 1)}}, {2, 1, 0, {reg(8, 1)}}};
  }

  std::string fault() const {
    return error_of([&] { check_mapping(graph, mapping, array); });
  }

  Graph graph;
  Mapping mapping;
  Array array = default_array();
};

}  // namespace

TEST_CASE("a mapping that Neura wrote is legal on its array, and not on another") {
  const Function fir = read_module(read_source(data_path("forms/fir.mapped.mlir"))).functions[0];
  const auto fault_on = [&](const Array& array) {
    return error_of([&] { check_mapping(fir.graph, *fir.mapping, array); });
  };
  CHECK(fault_on(default_array()) == "no error");
  CHECK_CONTAINS(fault_on(named_array("mesh_2x2")), "fir.mapped.mlir:3: grant_once does not fit");
  CHECK_CONTAINS(fault_on(named_array("king_4x4")), "which does not leave tile");
}

TEST_CASE_FIXTURE(Sum, "a value may wait in a register, or go out and come back") {
  CHECK(fault() == "no error");
  mapping.routes[0].hops = {link(0, 0), link(2, 1)};
  CHECK(fault() == "no error");
}

TEST_CASE_FIXTURE(Sum, "each rule of the mapped form is checked") {
  SUBCASE("control memory") {
    array.ctrl_mem_items = 2;
    CHECK_CONTAINS(fault(), "whose ctrl_mem_items is 2");
  }
  SUBCASE("unit") {
    array.tiles[0].units = {"constant"};
    CHECK_CONTAINS(fault(), "tile (0, 0) has no unit 'add'");
  }
  SUBCASE("issue slot") {
    mapping.ii = 2;
    CHECK_CONTAINS(fault(), "tile (0, 0) is already taken in slot 0, for constant on line 1");
  }
  SUBCASE("finishing slot") {
    array.latencies = read_latencies({"l", "add: 2"}, *graph.ops);
    CHECK_CONTAINS(fault(), "the output of tile (0, 0) is already taken in slot 0");
  }
  SUBCASE("latency") {
    array.latencies = read_latencies({"l", "constant: 4"}, *graph.ops);
    CHECK_CONTAINS(fault(), "has a gap at time 3");
  }
  SUBCASE("read port") {
    mapping.routes[1].hops = {reg(1, 1)};
    CHECK_CONTAINS(fault(), "the read port of register file 0 of tile (0, 0) is already taken");
  }
  SUBCASE("write port") {
    mapping.routes[0].hops = {reg(0, 0), reg(9, 1)};
    CHECK_CONTAINS(fault(), "the write port of register file 1");
  }
  SUBCASE("register") {
    mapping.routes[1].hops = {reg(0, 1)};
    CHECK_CONTAINS(fault(), "register 0 of tile (0, 0) is already taken in slot 1");
  }
  SUBCASE("a stay longer than II") {
    mapping.placements[2].time = 5;
    mapping.routes[0].hops = {reg(0, 0), reg(0, 1), reg(0, 2), reg(0, 3), reg(0, 4)};
    CHECK_CONTAINS(fault(), "register 0 of tile (0, 0) is already taken in slot 0");
  }
  SUBCASE("link") {
    mapping.placements[2] = {1, 1, 0, 2};
    mapping.routes[0].hops = {reg(0, 0), link(0, 1)};
    mapping.routes[1].hops = {link(0, 1)};
    CHECK_CONTAINS(fault(), "link 0 is already taken in slot 1");
  }
  SUBCASE("missing register and link") {
    mapping.routes[1].hops = {reg(32, 1)};
    CHECK_CONTAINS(fault(), "takes register 32, which tile (0, 0) lacks");
    mapping.routes[1].hops = {link(999, 1)};
    CHECK_CONTAINS(fault(), "takes link 999, which does not leave tile (0, 0)");
  }
  SUBCASE("arrival") {
    mapping.routes[0].hops.pop_back();
    CHECK_CONTAINS(fault(),
                   "ends on tile (0, 0) at time 1, and is needed on tile (0, 0) at time 2");
  }
  SUBCASE("missing route") {
    mapping.routes.pop_back();
    CHECK_CONTAINS(fault(), "operand 1 has no route");
  }
}
