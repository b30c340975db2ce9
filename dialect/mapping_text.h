// The attributes of mapped and placed form: mapping_info on the function, and mapping_locs on each
// op. Placed form has no times, and an `ii` of 0.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "dialect/statement.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft::mlir {

/// A mapping that has no placements or routes yet.
Mapping read_mapping_info(Parser& in, const Attribute& info, Form form);

std::string mapping_info_text(const Mapping& mapping);
std::string placement_text(const Placement& placement, int ii);
std::string hops_text(std::span<const Hop> hops, int ii);

// The placements and routes of a function in mapped or placed form. The text puts hops on moves,
// which the graph does not keep, so each move's hops become a route to every operand behind it.

class RouteReader {
 public:
  RouteReader(Parser& in, const Graph& graph, Mapping& mapping)
      : in_(in), graph_(graph), mapping_(mapping) {}

  /// Reads the hops of a data_mov or ctrl_mov, and returns a number for that move.
  uint32_t read_move(const Statement& statement);
  void place(const Statement& statement, NodeId node);

  /// An operand came through this move, or through kNoMove.
  void add_arrival(NodeId user, uint32_t operand, uint32_t move) {
    arrivals_.push_back({user, operand, move});
  }
  /// Feeds must come in the order of their reserves, and then of each one's operands.
  void add_feed(NodeId prev, uint32_t move) { feeds_.push_back({prev, move}); }

  /// An operand that came through no move gets no route, which the array's check reports.
  void finish();

 private:
  struct Arrival {
    NodeId user;
    uint32_t operand;
    uint32_t move;
  };
  struct Feed {
    NodeId prev;
    uint32_t move;
  };

  Parser& in_;
  const Graph& graph_;
  Mapping& mapping_;
  std::vector<std::vector<Hop>> hops_;  // of each move
  std::vector<Arrival> arrivals_;
  std::vector<Feed> feeds_;
};

}  // namespace graft::mlir
