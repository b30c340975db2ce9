#include "engine/rewrite/use_counts.h"

namespace graft {
namespace {

constexpr uint32_t kFewUsers = 2;

}  // namespace

void UseCounts::recount() {
  counts_.assign(graph_.size(), 0);
  std::vector<uint8_t> pinned(graph_.ops->size());
  for (size_t op = 0; op < pinned.size(); ++op)
    pinned[op] = (*graph_.ops)[static_cast<Op>(op)].pinned;
  const auto is_pinned = [&](NodeId id) { return pinned[static_cast<size_t>(graph_[id].op)] != 0; };

  // Users mostly come after what they use, so one backward scan reaches nearly everything.
  std::vector<NodeId> passed;
  for (NodeId scanned = graph_.size(); scanned-- > 0;) {
    if (counts_[scanned] == 0 && !is_pinned(scanned)) continue;
    for (NodeId id = scanned;; id = passed.back(), passed.pop_back()) {
      for (const Value value : graph_.operands(id)) {
        if (!value.is_wire()) continue;
        const NodeId used = value.node();
        if (counts_[used]++ == 0 && used > scanned && !is_pinned(used)) passed.push_back(used);
      }
      if (passed.empty()) break;
    }
  }
  for (NodeId id = 0; id < graph_.size(); ++id) {
    if (counts_[id] != 0 || is_pinned(id)) continue;
    if (graph_[id].op == Op::result && graph_[graph_.owner(id)].op != Op::dead) continue;
    graph_[id].op = Op::dead;
    graph_[id].operand_count = 0;
  }
}

void UseCounts::add(Value value) {
  if (value.is_wire() && counts_[value.node()]++ == 0 && graph_.op(value) == Op::result) {
    ++counts_[graph_.owner(value.node())];
  }
}

void UseCounts::erase(NodeId id) {
  const auto operands = graph_.operands(id);
  pending_.insert(pending_.end(), operands.begin(), operands.end());
  do {
    graph_[id] = {};
  } while (++id < graph_.size() && graph_[id].op == Op::result);
}

void UseCounts::release(std::vector<NodeId>& thinned) {
  while (!pending_.empty()) {
    const Value value = pending_.back();
    pending_.pop_back();
    if (!value.is_wire()) continue;
    const NodeId id = value.node();
    if (--counts_[id] != 0 || graph_.info(id).pinned) {
      if (counts_[id] <= kFewUsers) thinned.push_back(id);
    } else if (graph_[id].op == Op::result) {
      pending_.push_back(graph_.operand(id, 0));
    } else {
      erase(id);
    }
  }
}

void UseCounts::remove(Value value, std::vector<NodeId>& thinned) {
  pending_.assign(1, value);
  release(thinned);
}

void UseCounts::kill(NodeId id, std::vector<NodeId>& thinned) {
  erase(id);
  release(thinned);
}

}  // namespace graft
