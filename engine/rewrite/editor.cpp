#include "engine/rewrite/editor.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "engine/support/parallel.h"

namespace graft {

const UserLists& Editor::users() { return users_ ? *users_ : users_.emplace(graph_); }

void Editor::apply(PatchRef patch) {
  const Patches& all = *patch.all;
  const auto nodes = all.nodes_of(patch.index);
  new_ids_.clear();
  for (const Patches::NewNode& made : nodes) {
    new_ids_.push_back(made.slot != kNoNode ? made.slot : graph_.size());
    if (made.slot != kNoNode) continue;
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
    for (Value& value : graph_.operands(new_ids_[i])) value = placed(value);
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
  for_each_run(graph_.size(), [&](size_t, NodeId begin, NodeId end) {
    for (NodeId id = begin; id < end; ++id) {
      if (graph_[id].op == Op::result) continue;
      for (Value& value : graph_.operands(id)) {
        if (value.is_wire() && forward_[value.node()]) value = forward_[value.node()];
      }
    }
  });
  for (const NodeId id : std::exchange(forwarded_, {})) {
    forward_[id] = {};
    if (graph_.info(id).pinned) graph_[id] = {};
  }
}

void Editor::commit_all(std::span<const PatchRef> patches) {
  for (const PatchRef patch : patches) apply(patch);
  forward_everywhere();
  users_.reset();
  counted_ = false;
}

std::vector<NodeId> Editor::commit_few(std::span<const PatchRef> patches, unsigned depth) {
  users();
  std::vector<NodeId> changed;
  // Old uses end last, since a patch may have bound a value that another one lets go of.
  std::vector<Value> ended;
  const auto use = [&](Value value, NodeId user) {
    uses_.add(value);
    if (value.is_wire()) users_->add(value.node(), user);
  };
  for (const PatchRef patch : patches) {
    for (const Patches::NewNode& made : patch.all->nodes_of(patch.index)) {
      if (made.slot == kNoNode) continue;
      const auto old = graph_.operands(made.slot);
      ended.insert(ended.end(), old.begin(), old.end());
    }
    apply(patch);
    uses_.grow();
    for (const NodeId id : new_ids_) {
      changed.push_back(id);
      if (graph_[id].op == Op::result) continue;
      for (const Value value : graph_.operands(id)) use(value, id);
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
        ended.push_back(std::exchange(value, to));
        use(to, user);
        changed.push_back(user);
      }
    }
  }
  for (const Value value : ended) uses_.remove(value, changed);
  for (const NodeId id : std::exchange(forwarded_, {})) {
    forward_[id] = {};
    if (graph_.info(id).pinned) uses_.kill(id, changed);
  }
  counted_ = false;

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

bool Editor::arrange(std::optional<Aliasing> aliasing) {
  sweep();
  const NodeId size = graph_.size();
  if (aliasing || !positions_.of_appended.empty()) {
    std::optional<Arrays> arrays;
    if (aliasing && graph_.form == Form::predicate) arrays.emplace(graph_, *aliasing);
    const auto order = program_order(graph_, positions_, arrays ? &*arrays : nullptr);
    if (!order) return false;
    reorder(graph_, *order);
  } else {
    compact(graph_);
    if (graph_.size() == size) return true;
  }
  restore(std::move(graph_.nodes));
  return true;
}

void Editor::restore(std::vector<Node> nodes) {
  graph_.nodes = std::move(nodes);
  positions_ = {graph_.size(), {}};
  users_.reset();
  counted_ = false;
}

}  // namespace graft
