// One pass in program order hashes each node, with its operands replaced by the first nodes like
// them. Those are final by then, so whole repeated expressions are found at once. The hash only
// proposes a node, and a full comparison decides. Few operands are repeats, so threads work out
// the hashes beforehand as if none were.
#include "engine/analysis/value_numbering.h"

#include <algorithm>
#include <cassert>

#include "support/parallel.h"
#include "support/random.h"

namespace graft {

ValueNumbering::ValueNumbering(const Graph& graph, std::span<const Op> ops)
    : is_repeat_(graph.size()) {
  /// A node to look at. It is copied here because the serial search would miss the cache for it.
  struct Candidate {
    Node node;
    NodeId id;
    uint64_t hash;  // if none of its operands is a repeat
  };
  std::vector<uint8_t> listed(graph.ops->size());
  for (const Op op : ops) listed[static_cast<size_t>(op)] = 1;
  const auto is_listed = [&](NodeId id) { return listed[static_cast<size_t>(graph[id].op)] != 0; };
  std::vector<std::vector<Candidate>> candidates(run_count(graph.size()));
  for_each_run(graph.size(), [&](size_t run, NodeId begin, NodeId end) {
    const Selection found(begin, end, is_listed);
    candidates[run].reserve(found.size());
    std::vector<Value> key;
    for (const NodeId id : found)
      candidates[run].push_back({graph[id], id, describe(graph, id, key)});
  });
  // Of different nodes with one hash only the first is kept, which at worst misses a repeat.
  boost::unordered_flat_map<uint64_t, const Candidate*> first_with_hash;
  size_t count = 0;
  for (const std::vector<Candidate>& run : candidates) count += run.size();
  first_with_hash.reserve(std::min(count, 4 * kRunLength));
  const auto is_repeat = [&](Value value) { return value.is_wire() && is_repeat_[value.node()]; };
  std::vector<Value> key;
  std::vector<Value> earlier_key;
  for (std::vector<Candidate>& run : candidates) {
    for (Candidate& candidate : run) {
      const auto& [node, id, hash] = candidate;
      const bool is_plain = std::ranges::none_of(graph.operands(node), is_repeat);
      if (!is_plain) candidate.hash = describe(graph, id, key);
      const Candidate& first = *first_with_hash.try_emplace(hash, &candidate).first->second;
      if (first.id == id || first.node.op != node.op || first.node.type != node.type ||
          first.node.runs_once != node.runs_once) {
        continue;
      }
      if (!is_plain || !std::ranges::equal(graph.operands(first.node), graph.operands(node))) {
        describe(graph, id, key);
        describe(graph, first.id, earlier_key);
        if (key != earlier_key) continue;
      }
      assert(first.id < id);
      is_repeat_[id] = true;
      firsts_.emplace(id, first.id);
    }
  }
}

/// Fills `key` with the first nodes like its operands, and returns a hash of the whole op.
uint64_t ValueNumbering::describe(const Graph& graph, NodeId id, std::vector<Value>& key) const {
  key.clear();
  for (const Value value : graph.operands(id)) {
    // Only earlier nodes are numbered yet, so a later one must stand for itself from the start.
    const bool known = value.is_wire() && value.node() < id && is_repeat_[value.node()] &&
                       !graph.info(value.node()).accesses_memory();
    key.push_back(known ? Value::wire(first_like(value.node())) : value);
  }
  if (key.size() >= 2 && graph.info(id).commutes && key[1] < key[0]) std::swap(key[0], key[1]);
  uint64_t hash = uint64_t{graph[id].type.bits()} << 16 | static_cast<uint64_t>(graph[id].op);
  for (const Value value : key) hash = mix_bits(hash) + value.bits();
  return hash;
}

}  // namespace graft
