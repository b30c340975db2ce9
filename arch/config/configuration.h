// What each tile of an array does, with routes turned into the moves that the tiles make.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arch/array.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft::config {

/// Where a tile reads or writes a value. What is written in one cycle can be read in the next.
struct Port {
  enum class Kind : uint8_t {
    reg,    // `index` is a register of the tile
    link,   // `index` is a link of the array: one that ends here if read, or starts here if written
    local,  // only in placed form: `index` is the id of an op on this tile
  };

  Kind kind = Kind::reg;
  int index = 0;
  int channel = 0;  // only in placed form: of the link, or which result of the op

  friend auto operator<=>(const Port&, const Port&) = default;
};

struct Operand {
  Value immediate;                 // of the graph, if the operand is one
  std::vector<Port> ports;         // otherwise; of several, the operand is the one that is valid
  bool from_round_before = false;  // a reserve: in round 0 it is invalid, and no port is read
  Type type;
};

/// An op of the graph. It issues its round r in cycle `time` + r * II.
struct Instruction {
  NodeId node = kNoNode;
  int id = 0;  // its dfg_id
  int time = 0;
  int latency = 1;                         // it writes its results in cycle `time` + `latency` - 1
  std::vector<Operand> operands;           // as the node's, so attributes are keyword immediates
  std::vector<std::vector<Port>> results;  // the destinations of each
};

/// A step of a route that leaves a register or link. It runs in cycles `time` + r * II.
struct Move {
  int id = 0;
  int time = 0;
  Port from;
  Port to;
  bool to_reserves = false;  // it serves only ctrl_movs
};

/// In one slot a tile issues at most one instruction, and each port has at most one writer.
/// Everything in a cycle reads before anything writes.
struct TileProgram {
  int tile = 0;                           // its id in the array
  std::vector<Instruction> instructions;  // by time
  std::vector<Move> moves;                // by time
};

struct Configuration {
  const Graph* graph = nullptr;
  const Array* array = nullptr;
  int ii = 0;                      // 0 in placed form, which has no times either
  std::vector<TileProgram> tiles;  // by id; idle ones are left out
};

/// The mapping must have passed its legality check. The graph and the array must outlive the
/// result.
Configuration configure(const Graph& graph, const Mapping& mapping, const Array& array);

/// Whether the host must load the array's initial values before every launch, and not only before
/// the first.
bool is_reset_for_each_launch(const Global& global);

/// The op's name in capitals, with the word of a compare or cast: ICMP_SLT.
std::string opcode(const Graph& graph, NodeId id);

/// The side of `tile` at which a link starts or ends, such as EAST (x + 1) or SOUTHWEST. Empty if
/// the link joins tiles that are not neighbours.
std::string side_of(const Array& array, int tile, int link);

// Whether a graph with 64-bit values is right on tiles that keep only their low halves.

/// The first op of a predicate graph that needs more than 32 bits. Indices need no more, nor do
/// sums and products of which only the low half is used. Arguments and the counters of loops are
/// taken to fit.
std::optional<NodeId> first_wide_op(const Graph& graph);

}  // namespace graft::config
