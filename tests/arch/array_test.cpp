#include <doctest/doctest.h>

#include <algorithm>

#include "tests/arch/kernels.h"
#include "tests/support/fixtures.h"

using namespace graft;
using namespace graft::test;

namespace {

std::string fault_of(const std::string& yaml) {
  return error_of([&] { array_of(yaml); });
}

std::string latency_fault(const std::string& yaml) {
  return error_of([&] { read_latencies({"l.yaml", yaml}, *OpTable::shipped()); });
}

const OpInfo& op(Op which) { return (*OpTable::shipped())[which]; }

}  // namespace

TEST_CASE("the default array is the one of mesh_4x4.yaml, with the unit math") {
  const Array read = named_array("mesh_4x4");
  const Array& built = default_array();
  CHECK(read.name == built.name);
  CHECK(read.ctrl_mem_items == built.ctrl_mem_items);
  CHECK(read.links == built.links);
  CHECK(read.notes.empty());
  REQUIRE(read.tiles.size() == built.tiles.size());
  for (size_t id = 0; id < read.tiles.size(); ++id) {
    std::vector<std::string> units = built.tiles[id].units;
    std::erase(units, "math");
    CHECK(read.tiles[id].units == units);
    CHECK(read.tiles[id].registers == built.tiles[id].registers);
  }
}

TEST_CASE("links are numbered tile by tile, counting only those that exist") {
  CHECK(default_array().links[19] == Link{6, 2});
  const Array king = named_array("king_4x4");
  CHECK(king.links.size() == 84);
  CHECK(king.links[2] == Link{0, 5});
  const Array sparse = named_array("sparse_4x4");
  CHECK(sparse.links.size() == 40);
  CHECK(sparse.tile_count() == 15);
  CHECK(sparse.tile_at(1, 2) == -1);
  CHECK(sparse.tile_at(2, 2) == 10);
}

TEST_CASE("link overrides remove one direction, and added links come last") {
  const Array array = array_of(R"(
per_cgra_defaults: {rows: 1, columns: 3}
link_overrides:
  - {src_tile_x: 0, src_tile_y: 0, dst_tile_x: 2, dst_tile_y: 0}
  - {src_tile_x: 1, src_tile_y: 0, dst_tile_x: 0, dst_tile_y: 0, existence: false}
  - {src_tile_x: 1, src_tile_y: 0, dst_tile_x: 2, dst_tile_y: 0, existence: true}
)");
  CHECK(array.links == std::vector<Link>{{0, 1}, {1, 0, false}, {1, 2}, {2, 1}, {0, 2}});
}

TEST_CASE("an op is offered only by a tile that has all its units") {
  const Array array = array_of(R"(
tile_defaults: {fu_types: [add], num_registers: 8}
tile_overrides:
  - {tile_x: 1, tile_y: 0, fu_types: [mul], num_registers: 20}
  - {tile_x: 2, tile_y: 0, fu_types: [div], existence: false}
)");
  CHECK(array.offers(op(Op::mul)));
  CHECK_FALSE(array.offers(op(Op::mul_add)));
  CHECK_FALSE(array.offers(op(Op::div)));
  CHECK_FALSE(array.offers(op(Op::merge)));
  CHECK(array.register_id(2, 3) == 31);
}

TEST_CASE("the unit of an op that a rule file defines is a valid name") {
  const std::string yaml = "tile_defaults: {fu_types: [sub_mul]}";
  CHECK_CONTAINS(fault_of(yaml), "unknown unit 'sub_mul'");
  OpTable table = *OpTable::shipped();
  OpInfo info = op(Op::mul_add);
  info.name = info.spelling = "sub_mul";
  info.units = {"sub_mul"};
  table.add(info);
  CHECK(read_array({"a.yaml", yaml}, table).offers(info));
}

TEST_CASE("a setting without effect gets one note with its line") {
  const Array array = array_of(R"(cgra_defaults:
  rows: 2
  memory: {banks: 4}
tile_defaults:
  {num_registers: 8, fu_types: [add, vfmul]}
tile_overrides:
  - {tile_x: 0, tile_y: 0, num_registers: 8, fu_types: [vfmul]}
link_defaults: {bandwidth: 64}
link_overrides:
simulator:
  execution_model: serial
)");
  CHECK(array.rows == 2);
  REQUIRE(array.notes.size() == 4);
  CHECK_CONTAINS(array.notes[0], "a.yaml:3: memory has no effect");
  CHECK_CONTAINS(array.notes[1], "a.yaml:5: the unit vfmul has no effect");
  CHECK_CONTAINS(array.notes[2], "a.yaml:8: bandwidth has no effect");
  CHECK_CONTAINS(array.notes[3], "a.yaml:10: simulator has no effect");
}

TEST_CASE("registers that Neura counts differently get a note, and stay as written") {
  const Array array = array_of(
      "tile_overrides:\n  - {tile_x: 0, tile_y: 0, num_registers: 12}\n  - {tile_x: 1, tile_y: "
      "0}\n  - {tile_x: 2, tile_y: 0}\n");
  REQUIRE(array.notes.size() == 3);
  CHECK_CONTAINS(array.notes[0], "graft gives a tile 32 registers and Neura 64");
  CHECK_CONTAINS(array.notes[1],
                 "a.yaml:2: graft uses all 12 registers, but Neura rounds them down to 8");
  CHECK_CONTAINS(array.notes[2], "a.yaml:3: an override without num_registers");
  CHECK(array.tiles[0].registers == 12);
  CHECK(array.tiles[1].registers == 32);
}

TEST_CASE("a misspelt name gets its line and the nearest valid one") {
  CHECK_CONTAINS(fault_of("per_cgra_defaults:\n  colums: 2\n"),
                 "a.yaml:2:3: unknown key 'colums' in per_cgra_defaults; did you mean 'columns'?");
  CHECK_CONTAINS(fault_of("tile_defaults:\n  fu_types: [add, mull]\n"),
                 "a.yaml:2:19: unknown unit 'mull'; did you mean 'mul'?");
  CHECK_CONTAINS(fault_of("per_cgra_defaults: {base_topology: kingmesh}"), "mean 'king_mesh'?");
  CHECK_CONTAINS(fault_of("tile_override: []"), "did you mean 'tile_overrides'?");
}

TEST_CASE("what graft does not model is refused") {
  CHECK_CONTAINS(fault_of("multi_cgra_defaults:\n  rows: 2"),
                 "a.yaml:2:9: graft maps onto one CGRA");
  CHECK_CONTAINS(fault_of("link_defaults:\n  latency: 2"), "a.yaml:2:12: graft models only links");
  CHECK_CONTAINS(fault_of("per_cgra_defaults: {base_topology: ring}"), "does not model the ring");
  CHECK_CONTAINS(fault_of("tile_overrides: [{cgra_x: 1, tile_x: 0, tile_y: 0}]"),
                 "cgra_x must be 0");
}

TEST_CASE("a malformed array file is refused with the cause") {
  const std::pair<const char*, const char*> cases[] = {
      {"", "a.yaml: the file describes no array"},
      {"hello", "the file must hold lines such as"},
      {"a: [1,", "bad YAML"},
      {"# old\rcgra_defaults: {}\r", "the lines end in a carriage return alone"},
      {"per_cgra_defaults: {rows: 17}", "rows must be a whole number from 1 to 16"},
      {"per_cgra_defaults: {rows: 2.5}", "rows must be a whole number"},
      {"per_cgra_defaults:\n  rows:\n", "a.yaml:2:3: rows must be a whole number"},
      {"per_cgra_defaults:\n  rows: 2\n  rows: 3", "'rows' was already given on line 2"},
      {"tile_defaults: {fu_types: add}", "fu_types must be a list"},
      {"tile_overrides: [{tile_x: 4, tile_y: 0}]", "tile_x must be a whole number from 0 to 3"},
      {"tile_overrides: [{tile_x: 1}]", "an entry of tile_overrides lacks tile_y"},
      {"tile_overrides: [{tile_x: 1, tile_y: 0, existence: nope}]", "must be true or false"},
      {"cgra_defaults: {}\nper_cgra_defaults: {}", "give one"},
      {"cgra_defaults: {rows: 2}\n---\ncgra_defaults: {rows: 3}", "a.yaml:2:1: a second YAML"},
      {"cgra_defaults: {rows: 1, columns: 1}\n"
       "tile_overrides: [{tile_x: 0, tile_y: 0, existence: false}]",
       "no tile is left"},
      {"link_overrides: [{src_tile_x: 0, src_tile_y: 0, dst_tile_x: 0, dst_tile_y: 0}]",
       "two different tiles"},
  };
  for (const auto& entry : cases) CHECK_CONTAINS(fault_of(entry.first), entry.second);
  CHECK_CONTAINS(fault_of(std::string(100000, '[')), "nested too deeply");
}

TEST_CASE("array files are read as people save them") {
  const Array array =
      array_of("---\r\n# two rows\r\nper_cgra_defaults:\r\n  rows: \"2\" # here\r\n  columns: 3");
  CHECK(array.tile_count() == 6);
  CHECK(array.name == "a");
}

TEST_CASE("latencies are read by op") {
  const Latencies latencies = read_latencies({"l.yaml", "mul: 3\ngep: 2\n"}, *OpTable::shipped());
  CHECK(latencies.of(*OpTable::shipped(), Op::mul) == 3);
  CHECK(latencies.of(*OpTable::shipped(), Op::gep_typed) == 2);
  CHECK(latencies.of(*OpTable::shipped(), Op::add) == 1);
  CHECK_CONTAINS(latency_fault("add: 1\nfmull: 2"), "l.yaml:2:1: unknown op 'fmull'");
  CHECK_CONTAINS(latency_fault("fmull: 2"), "did you mean 'fmul'?");
  CHECK_CONTAINS(latency_fault("mul: 0"), "mul must be a whole number from 1 to 64");
}
