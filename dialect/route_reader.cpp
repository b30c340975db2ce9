#include "dialect/route_reader.h"

#include <algorithm>

#include "dialect/mapping_text.h"
#include "dialect/value_names.h"

namespace graft::mlir {
namespace {

constexpr size_t kMaxHops = size_t{1} << 24;

}  // namespace

uint32_t RouteReader::read_move(const Statement& statement) {
  hops_.push_back(read_hops(in_, statement, mapping_.ii));
  return static_cast<uint32_t>(hops_.size() - 1);
}

void RouteReader::place(const Statement& statement, NodeId id) {
  mapping_.placements.resize(graph_.size());
  mapping_.placements[id] = read_placement(in_, statement, mapping_);
}

void RouteReader::finish() {
  mapping_.placements.resize(graph_.size());
  size_t total = 0;
  const auto add_route = [&](const Arrival& arrival, uint32_t feed, uint32_t move) {
    total += hops_[move].size() + 1;
    if (total > kMaxHops) graph_.fail(arrival.user, "the routes are too long to hold");
    mapping_.routes.push_back({arrival.user, arrival.operand, feed, hops_[move]});
  };
  for (const Arrival& arrival : arrivals_) {
    const Value value = graph_.operand(arrival.user, arrival.operand);
    if (graph_.op(value) != Op::prev) {
      if (value.is_wire() && arrival.move != kNoMove) add_route(arrival, 0, arrival.move);
      continue;
    }
    const auto first = std::ranges::lower_bound(feeds_, value.node(), {}, &Feed::prev);
    for (uint32_t i = 0; i < graph_[value.node()].operand_count; ++i) {
      add_route(arrival, i, first[i].move);
    }
  }
}

}  // namespace graft::mlir
