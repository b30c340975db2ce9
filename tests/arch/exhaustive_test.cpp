// Tests the lower bound, and so the claim of optimality, against a search of every placement.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "arch/legality.h"
#include "arch/mapper.h"
#include "support/random.h"
#include "tests/support/fixtures.h"

using namespace graft;

namespace {

/// Tries every tile and slot for each op of a graph without memory. It grants any route that is
/// long enough, so where it finds nothing there is no mapping.
class Exhaustive {
 public:
  Exhaustive(const Graph& graph, const Array& array)
      : graph_(graph), array_(array), tile_(graph.size(), -1), slot_(graph.size()) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].op == Op::prev) continue;
      ops_.push_back(id);
      for (const Value value : graph.operands(id)) {
        if (graph.op(value) == Op::prev) {
          for (const Value feed : graph.operands(value.node()))
            wires_.push_back({feed.node(), id, 1});
        } else if (value.is_wire()) {
          wires_.push_back({value.node(), id, 0});
        }
      }
    }
    // The ops that few tiles run go first, so that dead ends show early.
    std::stable_partition(ops_.begin(), ops_.end(),
                          [&](NodeId id) { return graph[id].op != Op::add; });
    const size_t tiles = array.tiles.size();
    hops_.assign(tiles, std::vector<int>(tiles, 99));
    for (size_t tile = 0; tile < tiles; ++tile) hops_[tile][tile] = 0;
    for (size_t pass = 0; pass < tiles; ++pass) {
      for (const Link link : array.links) {
        for (auto& from : hops_) from[link.to] = std::min(from[link.to], from[link.from] + 1);
      }
    }
  }

  int lowest_ii() {
    for (ii_ = 1; !place(0);) ++ii_;
    return ii_;
  }

 private:
  struct Wire {
    NodeId from;
    NodeId to;
    int rounds;
  };

  int latency(NodeId id) const { return array_.latencies.of(graph_, id); }

  bool place(size_t count) {
    if (count == ops_.size()) return true;
    const NodeId id = ops_[count];
    for (int tile = 0; tile < std::ssize(array_.tiles); ++tile) {
      if (!array_.tiles[tile].runs(graph_.info(id))) continue;
      for (int slot = 0; slot < (count == 0 ? 1 : ii_); ++slot) {
        tile_[id] = tile;
        slot_[id] = slot;
        if (fits(count) && can_be_timed() && place(count + 1)) return true;
      }
    }
    tile_[id] = -1;
    return false;
  }

  bool fits(size_t count) const {
    const NodeId id = ops_[count];
    for (size_t i = 0; i < count; ++i) {
      const int apart = slot_[id] - slot_[ops_[i]];
      const bool together = apart == 0 || (apart + latency(id) - latency(ops_[i])) % ii_ == 0;
      if (tile_[ops_[i]] == tile_[id] && together) return false;
    }
    if (ii_ > 1) return true;
    // At II 1 every other op is on another tile, and each link carries one value.
    std::set<NodeId> inputs;
    for (const Wire& wire : wires_) {
      if (wire.to == id && wire.from != id) inputs.insert(wire.from);
    }
    const auto links = std::count_if(array_.links.begin(), array_.links.end(),
                                     [&](Link link) { return link.to == tile_[id]; });
    return std::ssize(inputs) <= links;
  }

  /// Delays placed ops by whole rounds until every wire has time, which ends unless it is hopeless.
  bool can_be_timed() const {
    std::vector<int> time = slot_;
    for (size_t pass = 0; pass <= ops_.size(); ++pass) {
      bool changed = false;
      for (const Wire& wire : wires_) {
        if (tile_[wire.from] < 0 || tile_[wire.to] < 0) continue;
        const int arrival = time[wire.from] + latency(wire.from) - 1 +
                            std::max(1, hops_[tile_[wire.from]][tile_[wire.to]]);
        for (; time[wire.to] + wire.rounds * ii_ < arrival; changed = true) time[wire.to] += ii_;
      }
      if (!changed) return true;
    }
    return false;
  }

  const Graph& graph_;
  const Array& array_;
  std::vector<NodeId> ops_;
  std::vector<Wire> wires_;
  std::vector<std::vector<int>> hops_;
  std::vector<int> tile_;
  std::vector<int> slot_;
  int ii_ = 1;
};

/// Up to six ops, with many short recurrences.
Graph knotted_graph(Random& random) {
  Graph graph;
  const Type word = Type::integer(32);
  std::vector<Value> prevs(random.between(2, 4));
  for (Value& prev : prevs) prev = graph.add(Op::prev, word, {});
  std::vector<Value> ops;
  const auto operand = [&] {
    return ops.empty() || random.one_in(2) ? prevs[random.below(prevs.size())]
                                           : ops[random.below(std::min<size_t>(ops.size(), 3))];
  };
  for (int count = random.between(3, 6); count > 0; --count) {
    const Op op = random.one_in(3) ? Op::mul : random.one_in(2) ? Op::add : Op::and_;
    ops.push_back(graph.add(op, word, {operand(), operand()}));
  }
  for (const Value prev : prevs) {
    const Value feed = ops[random.below(ops.size())];
    graph.set_operands(prev.node(), {&feed, 1});
  }
  return graph;
}

Array small_array(Random& random) {
  const bool line = random.one_in(2);
  Array array = standard_mesh(line ? random.between(1, 4) : random.between(2, 3), line ? 1 : 2);
  for (const char* unit : {"mul", "logic"}) {
    const Tile* keeper = &array.tiles[random.below(array.tiles.size())];
    for (Tile& tile : array.tiles) {
      if (&tile != keeper && !random.one_in(3)) std::erase(tile.units, unit);
    }
  }
  if (!line && random.one_in(2))
    array.links.erase(array.links.begin() + random.below(array.links.size()));
  if (random.one_in(3)) array.latencies = read_latencies({"l", "mul: 2"}, *OpTable::shipped());
  return array;
}

}  // namespace

TEST_CASE("no II below the lower bound has a placement, and the mapper nearly always meets it") {
  constexpr int kCases = 1500;
  int proven = 0;
  int proven_by_solver = 0;
  for (uint64_t seed = 0; seed < kCases; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Graph graph = knotted_graph(random);
    const Array array = small_array(random);
    const MapResult result = map_graph(graph, array);
    CHECK(test::error_of([&] { check_mapping(graph, result.mapping, array); }) == "no error");
    const int lowest = Exhaustive(graph, array).lowest_ii();
    CHECK(result.lower_bound == lowest);
    CHECK(result.optimal == (result.mapping.ii == lowest));
    proven += result.optimal ? 1 : 0;
    proven_by_solver += result.optimal && ii_bound(graph, array).ii < lowest ? 1 : 0;
  }
  CHECK(proven >= kCases * 95 / 100);
  CHECK(proven_by_solver >= 20);
}
