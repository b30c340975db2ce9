#include "engine/analysis/twins.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/support/parallel.h"
#include "engine/support/random.h"

namespace graft {

Twins::Twins(const Graph& graph, std::span<const Op> ops) {
  std::vector<uint8_t> listed(graph.ops->size());
  for (const Op op : ops) listed[static_cast<size_t>(op)] = 1;
  std::vector<std::vector<NodeId>> candidates(run_count(graph.size()));
  for_each_run(graph.size(), [&](size_t run, NodeId begin, NodeId end) {
    for (NodeId id = begin; id < end; ++id) {
      if (listed[static_cast<size_t>(graph[id].op)] != 0) candidates[run].push_back(id);
    }
  });
  // Of different nodes with one hash only the first is kept, which at worst misses a twin.
  boost::unordered_flat_map<uint64_t, NodeId> first_with_hash;
  std::vector<Value> key;
  std::vector<Value> earlier_key;
  for (const std::vector<NodeId>& run : candidates) {
    for (const NodeId id : run) {
      const Node& node = graph[id];
      describe(graph, id, key);
      uint64_t hash =
          static_cast<uint64_t>(node.type.bits()) << 16 | static_cast<uint64_t>(node.op);
      for (const Value value : key) hash = mix_bits(hash) + value.bits();
      const NodeId first = first_with_hash.try_emplace(hash, id).first->second;
      if (first == id) continue;
      describe(graph, first, earlier_key);
      const Node& earlier = graph[first];
      if (earlier.op == node.op && earlier.type == node.type && earlier_key == key &&
          earlier.runs_once == node.runs_once) {
        repeats_.emplace_back(id, first);
      }
    }
  }
}

NodeId Twins::first_like(NodeId id) const {
  const auto found = std::lower_bound(repeats_.begin(), repeats_.end(), std::pair(id, NodeId{0}));
  return found != repeats_.end() && found->first == id ? found->second : id;
}

void Twins::describe(const Graph& graph, NodeId id, std::vector<Value>& key) const {
  key.clear();
  for (const Value value : graph.operands(id)) {
    // Only earlier nodes have a twin yet, so a later one must stand for itself from the start.
    const bool known =
        value.is_wire() && value.node() < id && !graph.info(value.node()).accesses_memory();
    key.push_back(known ? Value::wire(first_like(value.node())) : value);
  }
  if (key.size() >= 2 && graph.info(id).commutes && key[1] < key[0]) std::swap(key[0], key[1]);
}

}  // namespace graft
