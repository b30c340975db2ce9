#pragma once

#include <set>

#include "engine/match/matcher.h"
#include "engine/rewrite/patch.h"
#include "engine/rewrite/recipe.h"

namespace graft {

/// The pairs of an op and a rule whose rewrite would close a cycle.
using Refusals = std::set<std::pair<NodeId, uint32_t>>;

/// Finds the earliest rule that applies at an op, and works out its patch. A match does not apply
/// if its new ops would be ill-typed or would pass a conflicting memory access.
class PatchBuilder final : public Matcher {
 public:
  PatchBuilder(const Trie& trie, std::span<const Recipe> recipes, const Snapshot& snapshot,
               const UserLists* users, const Refusals& refusals, Patches& out)
      : Matcher(trie, snapshot, users),
        graph_(snapshot.graph),
        recipes_(recipes),
        refusals_(refusals),
        out_(out) {}

  void try_at(NodeId root) {
    root_ = root;
    match(root);
  }

 private:
  bool accept(uint32_t rule) override;
  bool build();
  bool make_op(size_t index);
  bool gather_operands(const OpForm& form);
  bool fit_operands(const OpInfo& info, Type result);
  bool replace(const Replacement& replacement);
  bool place_accesses();
  bool is_replaced(NodeId id) const;
  bool runs_once(Value parent) const;
  Value value_for(const Operand& operand);
  Value keep(const Datum& datum);
  Type type_of(Value value) const;
  void store_operands(Node& node, std::span<const Value> operands);
  void drop_last_patch();

  const Graph& graph_;
  std::span<const Recipe> recipes_;
  const Refusals& refusals_;
  Patches& out_;
  NodeId root_ = kNoNode;
  const Recipe* recipe_ = nullptr;
  size_t first_node_ = 0;
  std::vector<Value> operands_;
  std::vector<Type> types_;
};

}  // namespace graft
