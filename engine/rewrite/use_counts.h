#pragma once

#include <span>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

struct UseChanges {
  std::vector<Value> begun;
  std::vector<Value> ended;
};

/// How often each value is used. A `result` node uses its op only while it is used itself.
/// An op that nothing needs becomes a `dead` node.
class UseCounts {
 public:
  explicit UseCounts(Graph& graph) : graph_(graph) {}

  std::span<const uint32_t> all() const { return counts_; }

  /// Counts from the pinned ops, so that unused cycles die too.
  void recount();

  /// Follows a graph that now has only these nodes, in this order.
  void reorder(std::span<const NodeId> order);

  /// Hands over the memory of the counts, which `recount` must then make anew.
  std::vector<uint32_t>& give_up() { return counts_; }

  /// Takes one list for each run of the graph, and uses them up. Threads share out the changes to
  /// values that lie in the run of their list.
  void update(std::span<UseChanges> runs);

  void grow() { counts_.resize(graph_.size()); }
  void add(Value value);
  /// Appends to `thinned`, if given, each value that is left with few users.
  void remove(std::span<const Value> values, std::vector<NodeId>* thinned);
  /// Removes an op whose values have no users, even a pinned one.
  void kill(NodeId id, std::vector<NodeId>* thinned);

 private:
  void remove_within(NodeId begin, NodeId end, std::vector<Value>& ended);
  void release(std::vector<NodeId>* thinned);
  void erase(NodeId id);

  Graph& graph_;
  std::vector<uint32_t> counts_;
  std::vector<Value> pending_;  // uses that are about to end
};

}  // namespace graft
