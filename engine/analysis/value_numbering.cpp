// One pass in program order hashes each node, with its operands replaced by the first nodes like
// them. Those are final by then, so whole repeated expressions are found at once. The hash only
// proposes a node, and a full comparison decides. Each repeat points to an earlier node, and the
// list of repeats stays sorted, so that it can be searched while it grows.
#include "engine/analysis/value_numbering.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cassert>

#include "support/parallel.h"
#include "support/random.h"

namespace graft {

/// A node to look at. It is copied here because the serial search would miss the cache for it.
struct ValueNumbering::Candidate {
  Node node;
  NodeId id;
  bool uses_candidates;
};

ValueNumbering::ValueNumbering(const Graph& graph, std::span<const Op> ops) {
  std::vector<uint8_t> listed(graph.ops->size());
  for (const Op op : ops) listed[static_cast<size_t>(op)] = 1;
  const auto is_listed = [&](Op op) { return listed[static_cast<size_t>(op)] != 0; };
  std::vector<std::vector<Candidate>> candidates(run_count(graph.size()));
  for_each_run(graph.size(), [&](size_t run, NodeId begin, NodeId end) {
    const Selection found(begin, end, [&](NodeId id) { return is_listed(graph[id].op); });
    candidates[run].reserve(found.size());
    for (const NodeId id : found) {
      bool uses_candidates = false;
      for (const Value value : graph.operands(id)) uses_candidates |= is_listed(graph.op(value));
      candidates[run].push_back({graph[id], id, uses_candidates});
    }
  });
  // Of different nodes with one hash only the first is kept, which at worst misses a repeat.
  boost::unordered_flat_map<uint64_t, const Candidate*> first_with_hash;
  std::vector<Value> key;
  std::vector<Value> earlier_key;
  for (const std::vector<Candidate>& run : candidates) {
    for (const Candidate& candidate : run) {
      const Node& node = candidate.node;
      describe(graph, candidate, key);
      uint64_t hash =
          static_cast<uint64_t>(node.type.bits()) << 16 | static_cast<uint64_t>(node.op);
      for (const Value value : key) hash = mix_bits(hash) + value.bits();
      const Candidate& first = *first_with_hash.try_emplace(hash, &candidate).first->second;
      if (first.id == candidate.id) continue;
      describe(graph, first, earlier_key);
      if (first.node.op == node.op && first.node.type == node.type && earlier_key == key &&
          first.node.runs_once == node.runs_once) {
        assert(first.id < candidate.id &&
               (repeats_.empty() || repeats_.back().first < candidate.id));
        repeats_.emplace_back(candidate.id, first.id);
      }
    }
  }
}

NodeId ValueNumbering::first_like(NodeId id) const {
  const auto found = std::lower_bound(repeats_.begin(), repeats_.end(), std::pair(id, NodeId{0}));
  return found != repeats_.end() && found->first == id ? found->second : id;
}

void ValueNumbering::describe(const Graph& graph, const Candidate& candidate,
                              std::vector<Value>& key) const {
  key.clear();
  for (const Value value : graph.operands(candidate.node)) {
    // Only earlier nodes are numbered yet, so a later one must stand for itself from the start.
    const bool known = candidate.uses_candidates && value.is_wire() &&
                       value.node() < candidate.id && !graph.info(value.node()).accesses_memory();
    key.push_back(known ? Value::wire(first_like(value.node())) : value);
  }
  if (key.size() >= 2 && (*graph.ops)[candidate.node.op].commutes && key[1] < key[0]) {
    std::swap(key[0], key[1]);
  }
}

}  // namespace graft
