#include <doctest/doctest.h>

#include <map>
#include <set>

#include "arch/array.h"
#include "arch/config/writers.h"
#include "arch/mapper.h"
#include "dialect/module.h"
#include "tests/arch/kernels.h"
#include "tests/support/fixtures.h"
#include "tests/support/loop_kernel.h"

using namespace graft;
using namespace graft::config;
using namespace graft::test;

namespace {

/// Runs a configuration with names for values, and checks that each op gets its operands.
class Replay {
 public:
  explicit Replay(const Configuration& configuration)
      : config_(configuration), graph_(*configuration.graph) {}

  void run(int cycles) {
    for (cycle_ = 0; cycle_ < cycles; ++cycle_) {
      for (const TileProgram& tile : config_.tiles) step(tile);
      // A link holds its token for one cycle, in which something must read it.
      CHECK(unread_.empty());
      std::erase_if(held_,
                    [](const auto& entry) { return entry.first.second.kind == Port::Kind::link; });
      for (const auto& [place, token] : written_) {
        held_[place] = token;
        if (place.second.kind == Port::Kind::link) unread_.insert(place);
      }
      written_.clear();
    }
  }

 private:
  using Place = std::pair<int, Port>;
  using Token = std::pair<NodeId, int>;  // a value and its round

  /// The round that is due now of something first done at `time`, or -1.
  int round_of(int time) const {
    return cycle_ >= time && (cycle_ - time) % config_.ii == 0 ? (cycle_ - time) / config_.ii : -1;
  }
  Token read(int tile, Port port) {
    unread_.erase({tile, port});
    const auto found = held_.find({tile, port});
    return found == held_.end() ? Token{kNoNode, 0} : found->second;
  }
  void write(int tile, Port port, Token token) {
    if (port.kind == Port::Kind::link) {
      CHECK(config_.array->links[port.index].from == tile);
      tile = config_.array->links[port.index].to;
    }
    CHECK(written_.emplace(Place{tile, port}, token).second);
  }

  void check_operands(int tile, const Instruction& op, int round) {
    for (size_t i = 0; i < op.operands.size(); ++i) {
      const Operand& operand = op.operands[i];
      const Value value = graph_.operand(op.node, i);
      if (value.is_immediate()) {
        CHECK(operand.immediate == value);
      } else if (!operand.from_round_before) {
        CHECK(read(tile, operand.ports.at(0)) == Token{value.node(), round});
      } else if (round > 0) {
        for (size_t feed = 0; feed < graph_[value.node()].operand_count; ++feed) {
          CHECK(read(tile, operand.ports.at(feed)) ==
                Token{graph_.operand(value.node(), feed).node(), round - 1});
        }
      }
    }
  }

  void step(const TileProgram& tile) {
    for (const Move& move : tile.moves) {
      if (round_of(move.time) >= 0) write(tile.tile, move.to, read(tile.tile, move.from));
    }
    for (const Instruction& op : tile.instructions) {
      if (round_of(op.time) >= 0) check_operands(tile.tile, op, round_of(op.time));
      const int finished = round_of(op.time + op.latency - 1);
      for (NodeId result = 0; finished >= 0 && result < op.results.size(); ++result) {
        for (const Port port : op.results[result])
          write(tile.tile, port, {op.node + result, finished});
      }
    }
  }

  const Configuration& config_;
  const Graph& graph_;
  int cycle_ = 0;
  std::map<Place, Token> held_;
  std::map<Place, Token> written_;
  std::set<Place> unread_;
};

Function form(const std::string& name) {
  return read_module(read_source(data_path("forms/" + name))).functions.front();
}

Configuration configuration_of(const Function& function, const Array& array = default_array()) {
  return configure(function.graph, function.mapping.value_or(Mapping()), array);
}

}  // namespace

TEST_CASE("a configuration brings each op the operands of its mapping") {
  const OpTable& ops = *OpTable::shipped();
  const std::vector<Array> arrays{
      default_array(), named_array("king_4x4"), named_array("mesh_2x2"),
      varied(varied(default_array(), "topology", "torus", ops), "latency.mul", "3", ops)};
  for (uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const Graph graph =
        seed < 8 ? random_loop_kernel(seed, 20) : case_graph("gemm/rotated.folded.mlir");
    const Array& array = arrays[seed % arrays.size()];
    const MapResult result = map_graph(graph, array);
    Replay(configure(graph, result.mapping, array)).run(result.length + 4 * result.mapping.ii);
  }
  for (const char* name : {"fir.mapped.mlir", "fir.plain.mlir"}) {
    const Function function = form(name);
    Replay(configuration_of(function)).run(40);
  }
}

TEST_CASE("the YAML and the assembly spell an op with its file's id") {
  const Function fir = form("fir.plain.mlir");
  const TextOptions options{{fir.graph, {"arg1=32"}}};
  const Configuration configuration = configuration_of(fir);
  CHECK_CONTAINS(to_yaml(configuration, options), R"(
                - opcode: "GEP"
                  id: 22
                  time_step: 5
                  invalid_iterations: 2
                  src_operands:
                    - {operand: "arg0", color: "RED"}
                    - {operand: "NORTH", color: "RED"}
                  dst_operands:
                    - {operand: "$0", color: "RED"}
)");
  const std::string assembly = to_assembly(configuration, options);
  CHECK(
      assembly.starts_with("# Compiled II: 2\n\nPE(1,0):\n{\n  LOAD, [$0] -> [EAST, RED] (t=6, "
                           "inv_iters=3)\n} (idx_per_ii=0)\n"));
  CHECK_CONTAINS(assembly, "GEP, [#32], [WEST, RED] -> [SOUTH, RED] (t=5, inv_iters=2)");
  CHECK_CONTAINS(assembly, "GRANT_ONCE, [#1] -> [$0]");
  CHECK_CONTAINS(assembly, "ICMP_SLT, [NORTH, RED], [#32]");
  CHECK(zeonica_notes(configuration, options) ==
        std::vector<std::string>{
            "Zeonica runs ICMP_SLT as unsigned: for negative numbers, compile with --arch zeonica",
            "Zeonica needs a number for arg0: give --arg arg0=N"});
}

TEST_CASE("only JSON holds what Neura's formats cannot encode") {
  const Graph loops = case_graph(data_path("forms/triangular.predicate.mlir"));
  const Configuration nested =
      configure(loops, map_graph(loops, default_array()).mapping, default_array());
  CHECK_CONTAINS(error_of([&] { to_yaml(nested); }), "cannot encode");
  CHECK_CONTAINS(to_json(nested), "\"runs_once\": false");

  const Graph fir = case_graph("fir/rotated.folded.mlir");
  const Array slow = array_of("latencies: {mul: 3}");
  const Configuration late = configure(fir, map_graph(fir, slow).mapping, slow);
  CHECK_CONTAINS(error_of([&] { to_assembly(late); }), "cannot encode a latency of 3 cycles");
  CHECK_CONTAINS(to_json(late), "\"latency\": 3");

  const Function histogram = form("histogram.placed.mlir");
  const Array spatial = shipped_array("spatial");
  const Configuration placed = configuration_of(histogram, spatial);
  CHECK_CONTAINS(error_of([&] { to_yaml(placed); }), "placed form");
  CHECK_CONTAINS(to_json(placed), "\"channel\": 1");
}

TEST_CASE("an argument is filled in only with a value of its type") {
  Graph graph;
  graph.arguments = {Type::integer(8), Type::floating(32), Type::pointer()};
  const auto filled = [&](const std::string& setting, uint32_t index) {
    return Bindings(graph, {setting}).resolve(graph.immediate(graph.argument(index))).text();
  };
  CHECK(filled("0=255", 0) == "-1");
  CHECK(filled("%arg0=-128", 0) == "-128");
  CHECK(filled("arg1=3", 1) == "3.0");
  CHECK(filled("arg1=3", 2) == "%arg2");
  CHECK_CONTAINS(error_of([&] { filled("0=256", 0); }), "no value of type i8");
  CHECK_CONTAINS(error_of([&] { filled("2=-4", 0); }), "its address");
  CHECK_CONTAINS(error_of([&] { filled("3=1", 0); }), "no such argument");
  CHECK_CONTAINS(error_of([&] { filled("@table=1", 0); }), "no array of that name");
}
