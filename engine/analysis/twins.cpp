#include "engine/analysis/twins.h"

#include <algorithm>
#include <unordered_map>

#include "engine/support/parallel.h"
#include "engine/support/random.h"

namespace graft {

std::vector<NodeId> find_twins(const Graph& graph, std::span<const Op> ops) {
  std::vector<uint8_t> listed(graph.ops->size());
  for (const Op op : ops) listed[static_cast<size_t>(op)] = 1;
  std::vector<std::vector<NodeId>> candidates(run_count(graph.size()));
  for_each_run(graph.size(), [&](size_t run, NodeId begin, NodeId end) {
    for (NodeId id = begin; id < end; ++id) {
      if (listed[static_cast<size_t>(graph[id].op)] != 0) candidates[run].push_back(id);
    }
  });

  std::vector<NodeId> twins(graph.size(), kNoNode);
  // Only earlier nodes have a twin yet, so a later one must stand for itself from the start.
  const auto describe = [&](NodeId id, std::vector<Value>& key) {
    key.clear();
    for (const Value value : graph.operands(id)) {
      const bool known = value.is_wire() && value.node() < id && twins[value.node()] != kNoNode &&
                         !graph.info(value.node()).accesses_memory();
      key.push_back(known ? Value::wire(twins[value.node()]) : value);
    }
    if (key.size() >= 2 && graph.info(id).commutes && key[1] < key[0]) std::swap(key[0], key[1]);
  };
  std::unordered_multimap<uint64_t, NodeId> first;
  std::vector<Value> key;
  std::vector<Value> other;
  for (const std::vector<NodeId>& run : candidates) {
    for (const NodeId id : run) {
      const Node& node = graph[id];
      describe(id, key);
      uint64_t hash = uint64_t{node.type.bits()} << 16 | static_cast<uint64_t>(node.op);
      for (const Value value : key) hash = mix_bits(hash) + value.bits();
      const auto [begin, end] = first.equal_range(hash);
      const auto found = std::find_if(begin, end, [&](const auto& entry) {
        const Node& earlier = graph[entry.second];
        describe(entry.second, other);
        return earlier.op == node.op && earlier.type == node.type && other == key &&
               earlier.runs_once == node.runs_once;
      });
      twins[id] = found != end ? found->second : first.emplace(hash, id)->second;
    }
  }
  return twins;
}

}  // namespace graft
