#pragma once

#include <set>

#include "engine/graph/expand.h"
#include "engine/match/matcher.h"
#include "engine/rewrite/patch.h"
#include "engine/rewrite/rule_index.h"

namespace graft {

/// The pairs of an op and a rule whose rewrite would close a cycle.
using Refusals = std::set<std::pair<NodeId, uint32_t>>;

/// Finds the earliest rule that applies at an op, and works out its patch. A match does not apply
/// if its new ops would be ill-typed, would convert otherwise than their names say, or would pass a
/// conflicting memory access.
class PatchBuilder final : public Matcher {
 public:
  PatchBuilder(const RuleIndex& rules, const Snapshot& snapshot, const UserLists* users,
               const Refusals& refusals, Patches& out)
      : Matcher(rules.trie, snapshot, users),
        graph_(snapshot.graph),
        recipes_(rules.recipes),
        refusals_(refusals),
        out_(out) {}

  void try_at(NodeId root) {
    root_ = root;
    match(root);
  }

  /// Makes a patch for every match of every rule.
  void try_all_at(NodeId root) {
    finds_all_ = true;
    try_at(root);
    finds_all_ = false;
  }

 private:
  bool accept(uint32_t rule) override;
  bool build();
  bool make_op(size_t index);
  bool gather_operands(const OpForm& form);
  bool fit_operands(Op op, Type result);
  OpTypes types_in(const OpForm& form, Op op, Type first);
  bool replace(const Replacement& replacement);
  bool place_accesses();
  bool is_replaced(NodeId id) const;
  bool runs_once(Value parent) const;
  Value value_for(const Operand& operand);
  Value keep(const Datum& datum);
  Immediate& computed(Value v) const { return out_.computed[v.pool_index() - Patches::kLocal]; }
  Patches::NewNode& new_node(Value v) const {
    return out_.nodes[first_node_ + v.node() - Patches::kLocal];
  }
  Type type_of(Value value) const;
  std::string_view word_of(Value value) const;
  void store_operands(Node& node, std::span<const Value> operands);
  void drop_last_patch();

  const Graph& graph_;
  std::span<const CompiledRule> recipes_;
  const Refusals& refusals_;
  Patches& out_;
  bool finds_all_ = false;
  NodeId root_ = kNoNode;
  const CompiledRule* recipe_ = nullptr;
  size_t first_node_ = 0;
  std::vector<Value> operands_;
  std::vector<Type> types_;
};

}  // namespace graft
