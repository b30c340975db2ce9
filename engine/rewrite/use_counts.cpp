#include "engine/rewrite/use_counts.h"

#include "engine/support/parallel.h"

namespace graft {
namespace {

constexpr uint32_t kFewUsers = 2;

}  // namespace

void UseCounts::recount() {
  const NodeId size = graph_.size();
  counts_.assign(size, 0);
  std::vector<uint8_t> pinned(graph_.ops->size());
  for (size_t op = 0; op < pinned.size(); ++op)
    pinned[op] = (*graph_.ops)[static_cast<Op>(op)].pinned;
  const auto is_pinned = [&](NodeId id) { return pinned[static_cast<size_t>(graph_[id].op)] != 0; };

  // Users mostly come after what they use, so one backward scan reaches nearly everything.
  uint32_t* const counts = counts_.data();
  std::vector<NodeId> passed;
  for (NodeId scanned = size; scanned-- > 0;) {
    if (counts[scanned] == 0 && !is_pinned(scanned)) continue;
    for (NodeId id = scanned;; id = passed.back(), passed.pop_back()) {
      for (const Value value : graph_.operands(id)) {
        if (!value.is_wire()) continue;
        const NodeId used = value.node();
        ++counts[used];
        if (used > scanned && counts[used] == 1 && !is_pinned(used)) passed.push_back(used);
      }
      if (passed.empty()) break;
    }
  }

  const auto is_unused = [&](NodeId id) { return counts[id] == 0 && !is_pinned(id); };
  std::vector<std::vector<NodeId>> results(run_count(size));  // they live as long as their op
  for_each_run(size, [&](size_t run, NodeId begin, NodeId end) {
    for (NodeId id = begin; id < end; ++id) {
      if (!is_unused(id)) continue;
      if (graph_[id].op == Op::result) {
        results[run].push_back(id);
        continue;
      }
      graph_[id].op = Op::dead;
      graph_[id].operand_count = 0;
    }
  });
  for (const std::vector<NodeId>& run : results) {
    for (const NodeId id : run) {
      if (graph_[graph_.owner(id)].op == Op::dead) graph_[id] = {};
    }
  }
}

void UseCounts::add(Value value) {
  if (value.is_wire() && counts_[value.node()]++ == 0 && graph_.op(value) == Op::result) {
    ++counts_[graph_.owner(value.node())];
  }
}

void UseCounts::erase(NodeId id) {
  for (const Value value : graph_.operands(id)) {
    if (value.is_wire()) pending_.push_back(value);
  }
  do {
    graph_[id] = {};
  } while (++id < graph_.size() && graph_[id].op == Op::result);
}

void UseCounts::release(std::vector<NodeId>* thinned) {
  while (!pending_.empty()) {
    const Value value = pending_.back();
    pending_.pop_back();
    if (!value.is_wire()) continue;
    const NodeId id = value.node();
    if (--counts_[id] != 0 || graph_.info(id).pinned) {
      if (thinned != nullptr && counts_[id] <= kFewUsers) thinned->push_back(id);
    } else if (graph_[id].op == Op::result) {
      pending_.push_back(graph_.operand(id, 0));
    } else {
      erase(id);
    }
  }
}

void UseCounts::remove(std::span<const Value> values, std::vector<NodeId>* thinned) {
  pending_.assign(values.begin(), values.end());
  release(thinned);
}

void UseCounts::kill(NodeId id, std::vector<NodeId>* thinned) {
  erase(id);
  release(thinned);
}

}  // namespace graft
