// Reference counting. A node's count is the number of operands of living nodes that name it, so
// only a use that was counted can end. A node that is not pinned dies with its last use, and that
// ends its own uses in turn. New uses begin before old ones end, so no value dies on its way from
// one user to another. Counts cannot see an unused cycle; `recount` removes those, by marking from
// the pinned ops.
#include "engine/rewrite/use_counts.h"

#include <algorithm>
#include <cassert>

#include "support/parallel.h"

namespace graft {
namespace {

constexpr uint32_t kFewUsers = 2;
constexpr size_t kCountLookAhead = 32;  // a large graph is not in the cache

}  // namespace

void UseCounts::recount() {
  const NodeId size = graph_.size();
  counts_.assign(size, 0);
  std::vector<uint8_t> pinned;
  for (const OpInfo& info : *graph_.ops) pinned.push_back(info.pinned);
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

  std::vector<std::vector<NodeId>> results(run_count(size));  // they live as long as their op
  for_each_run(size, [&](size_t run, NodeId begin, NodeId end) {
    for (const NodeId id : Selection(begin, end, [&](NodeId at) { return counts[at] == 0; })) {
      if (is_pinned(id)) continue;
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

void UseCounts::reorder(std::span<const NodeId> order) {
  std::vector<uint32_t> moved(order.size());
  std::ranges::transform(order, moved.begin(), [&](NodeId id) { return counts_[id]; });
  counts_ = std::move(moved);
}

void UseCounts::update(std::span<UseChanges> runs) {
  grow();
  for_each_run(graph_.size(), [&](size_t run, NodeId begin, NodeId end) {
    std::erase_if(runs[run].begun, [&](Value value) {
      const NodeId id = value.node();
      if (id < begin || id >= end || counts_[id] == 0) return false;
      ++counts_[id];
      return true;
    });
  });
  for (const UseChanges& run : runs) {
    for (const Value value : run.begun) add(value);
  }
  // Old uses end last, since a patch may have bound a value that another one lets go of.
  for_each_run(graph_.size(), [&](size_t run, NodeId begin, NodeId end) {
    remove_within(begin, end, runs[run].ended);
  });
  for (const UseChanges& run : runs) remove(run.ended, nullptr);
}

/// Leaves in `ended` the uses whose end would touch another run, or an op with several results.
void UseCounts::remove_within(NodeId begin, NodeId end, std::vector<Value>& ended) {
  size_t left = 0;
  for (size_t next = 0; next < ended.size(); ++next) {
    if (next + kCountLookAhead < ended.size() && ended[next + kCountLookAhead].is_wire()) {
      __builtin_prefetch(&graph_[ended[next + kCountLookAhead].node()]);
    }
    const NodeId id = ended[next].node();
    const bool inside = id >= begin && id < end - 1;
    if (inside && counts_[id] > 1) {
      --counts_[id];
    } else if (inside && !graph_.info(id).pinned && graph_[id].op != Op::result &&
               graph_[id + 1].op != Op::result) {
      counts_[id] = 0;
      for (const Value value : graph_.operands(id)) {
        if (value.is_wire()) ended.push_back(value);
      }
      graph_[id] = {};
    } else {
      ended[left++] = ended[next];
    }
  }
  ended.resize(left);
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
    assert(counts_[id] > 0);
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
