#include "engine/rewrite/editor.h"

#include <algorithm>
#include <cassert>
#include <unordered_set>
#include <utility>

#include "support/parallel.h"

namespace graft {
namespace {

constexpr size_t kChangesPerPatch = 5;
constexpr size_t kLookAhead = 16;  // a large graph is not in the cache

}  // namespace

const UserLists& Editor::users() { return users_ ? *users_ : users_.emplace(graph_); }

Analyses& Editor::analyses() {
  assert(arranged_ && counted_);
  return analyses_ ? *analyses_ : analyses_.emplace(graph_);
}

/// Applies a patch that only overwrites one node with known values, which any thread can do.
bool Editor::overwrite(PatchRef patch, UseChanges& changes) {
  const auto nodes = patch.all->nodes_of(patch.index);
  if (nodes.size() != 1 || nodes[0].slot == kNoNode ||
      !patch.all->forwards_of(patch.index).empty() ||
      nodes[0].node.operand_count > Node::kInlineOperands) {
    return false;
  }
  for (const Value value : patch.all->operands_of(nodes[0].node)) {
    if (Patches::is_new_node(value) || Patches::is_computed(value)) return false;
  }
  const auto before = graph_.operands(nodes[0].slot);
  const auto after = patch.all->operands_of(nodes[0].node);
  for (size_t i = 0; i < std::max(before.size(), after.size()); ++i) {
    const Value from = i < before.size() ? before[i] : Value();
    const Value to = i < after.size() ? after[i] : Value();
    if (from != to && from.is_wire()) changes.ended.push_back(from);
    if (from != to && to.is_wire()) changes.begun.push_back(to);
  }
  graph_[nodes[0].slot] = nodes[0].node;
  return true;
}

void Editor::apply(PatchRef patch, UseChanges& changes) {
  const Patches& all = *patch.all;
  const auto nodes = all.nodes_of(patch.index);
  new_ids_.clear();
  for (const Patches::NewNode& made : nodes) {
    new_ids_.push_back(made.slot != kNoNode ? made.slot : graph_.size());
    if (made.slot != kNoNode) {
      const auto before = graph_.operands(made.slot);
      changes.ended.insert(changes.ended.end(), before.begin(), before.end());
      continue;
    }
    positions_.of_appended.push_back(positions_.of(made.position));
    graph_.nodes.emplace_back();
  }
  const auto placed = [&](Value value) {
    if (Patches::is_new_node(value)) return Value::wire(new_ids_[value.node() - Patches::kLocal]);
    if (!Patches::is_computed(value)) return value;
    return graph_.intern(all.computed[value.pool_index() - Patches::kLocal]);
  };
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = nodes[i].node;
    graph_[new_ids_[i]] = node;
    if (node.operand_count > Node::kInlineOperands) {
      graph_.set_operands(new_ids_[i], all.operands_of(node));
    }
    for (Value& value : graph_.operands(new_ids_[i])) {
      value = placed(value);
      if (node.op != Op::result) changes.begun.push_back(value);
    }
  }
  for (const Patches::Forward& forward : all.forwards_of(patch.index)) {
    forward_.resize(std::max<size_t>(forward_.size(), graph_.size()));
    const Value to = resolved(placed(forward.to));
    if (to == Value::wire(forward.from) || forward_[forward.from]) continue;
    forward_[forward.from] = to;
    forwarded_.push_back(forward.from);
  }
}

Value Editor::resolved(Value value) {
  const auto moved = [&](Value v) {
    return v.is_wire() && v.node() < forward_.size() && forward_[v.node()];
  };
  Value end = value;
  while (moved(end)) end = forward_[end.node()];
  while (moved(value)) value = std::exchange(forward_[value.node()], end);
  return end;
}

void Editor::forward_everywhere() {
  if (forwarded_.empty()) return;
  forward_.resize(graph_.size());
  for (const NodeId id : forwarded_) resolved(Value::wire(id));
  for_each_run(graph_.size(), [&](size_t run, NodeId begin, NodeId end) {
    for (NodeId id = begin; id < end; ++id) {
      if (graph_[id].op == Op::result) continue;
      for (Value& value : graph_.operands(id)) {
        if (!value.is_wire() || !forward_[value.node()]) continue;
        changes_[run].ended.push_back(std::exchange(value, forward_[value.node()]));
        changes_[run].begun.push_back(value);
      }
    }
  });
}

/// A replaced op that is pinned would not go by itself.
void Editor::drop_replaced(std::vector<NodeId>* thinned) {
  for (const NodeId id : std::exchange(forwarded_, {})) {
    forward_[id] = {};
    if (!graph_.info(id).pinned) continue;
    if (counted_ || thinned != nullptr) {
      uses_.kill(id, thinned);
    } else {
      graph_[id] = {};
    }
  }
}

void Editor::commit_all(std::span<const PatchRef> patches, bool keep_inputs) {
  const auto first_from = [&](size_t root) {
    return std::partition_point(patches.begin(), patches.end(),
                                [&](PatchRef patch) { return patch->root < root; });
  };
  changes_.resize(run_count(graph_.size()));
  // As for the patches themselves, this thread has the cheaper memory.
  const size_t expected = kChangesPerPatch * patches.size() / changes_.size();
  for (UseChanges& run : changes_) {
    for (std::vector<Value>* values : {&run.begun, &run.ended}) {
      values->clear();
      values->reserve(expected);
    }
  }
  std::vector<std::vector<PatchRef>> others(changes_.size());
  for_each_run(graph_.size(), [&](size_t run, NodeId begin, NodeId end) {
    const std::span own(first_from(begin), first_from(end));
    for (size_t i = 0; i < own.size(); ++i) {
      if (i + kLookAhead < own.size()) __builtin_prefetch(&graph_[own[i + kLookAhead]->root]);
      if (!overwrite(own[i], changes_[run])) others[run].push_back(own[i]);
    }
  });
  for (size_t run = 0; run < others.size(); ++run) {
    for (const PatchRef patch : others[run]) apply(patch, changes_[run]);
  }
  changes_.resize(run_count(graph_.size()));
  forward_everywhere();
  counted_ &= keep_inputs;
  if (counted_) uses_.update(changes_);
  drop_replaced(nullptr);
  users_.reset();
  arranged_ = false;
}

std::vector<NodeId> Editor::commit_few(std::span<const PatchRef> patches, unsigned depth) {
  users();
  UseChanges changes;
  std::vector<NodeId> changed;
  for (const PatchRef patch : patches) {
    apply(patch, changes);
    for (const NodeId id : new_ids_) {
      changed.push_back(id);
      for (const Value value : graph_.operands(id)) {
        if (value.is_wire()) users_->add(value.node(), id);
      }
    }
  }
  std::vector<NodeId> readers;
  for (const NodeId from : forwarded_) {
    const Value to = resolved(Value::wire(from));
    readers.clear();
    users_->for_each(from, [&](NodeId user) { readers.push_back(user); });
    for (const NodeId user : readers) {
      for (Value& value : graph_.operands(user)) {
        if (value != Value::wire(from) || graph_[user].op == Op::result) continue;
        changes.ended.push_back(std::exchange(value, to));
        changes.begun.push_back(to);
        if (to.is_wire()) users_->add(to.node(), user);
        changed.push_back(user);
      }
    }
  }
  uses_.grow();
  for (const Value value : changes.begun) uses_.add(value);
  uses_.remove(changes.ended, &changed);
  drop_replaced(&changed);
  counted_ = false;  // there may be dead cycles
  arranged_ = false;

  std::unordered_set<NodeId> seen;
  std::erase_if(changed, [&](NodeId id) { return !seen.insert(id).second; });
  for (size_t begin = 0; depth-- > 0;) {
    for (const size_t end = changed.size(); begin < end; ++begin) {
      users_->for_each(changed[begin], [&](NodeId user) {
        if (graph_[user].op != Op::dead && seen.insert(user).second) changed.push_back(user);
      });
    }
  }
  std::sort(changed.begin(), changed.end());
  return changed;
}

void Editor::sweep() {
  if (!std::exchange(counted_, true)) uses_.recount();
}

bool Editor::arrange(bool checks_order) {
  if (arranged_) return true;
  sweep();
  if (checks_order || !positions_.of_appended.empty()) {
    const auto order = program_order(graph_, positions_, checks_order);
    if (!order) return false;
    reorder(graph_, *order);
    uses_.reorder(*order);
  } else {
    compact(graph_, uses_.give_up());
    counted_ = false;
  }
  note_arranged();
  return true;
}

void Editor::restore(const Graph& saved) {
  graph_ = saved;
  counted_ = false;
  note_arranged();
}

void Editor::note_arranged() {
  positions_ = {graph_.size(), {}};
  arranged_ = true;
  users_.reset();
  analyses_.reset();
}

}  // namespace graft
