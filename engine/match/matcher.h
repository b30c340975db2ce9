#pragma once

#include <array>

#include "engine/match/trie.h"
#include "engine/match/user_lists.h"
#include "engine/rules/expression.h"

namespace graft {

/// Walks a trie at one op of a graph, and backtracks. It only reads the graph, so each thread can
/// have its own matcher.
class Matcher : public Bindings {
 public:
  /// `users` may be null unless the trie looks at users.
  Matcher(const Trie& trie, const Snapshot& snapshot, const UserLists* users)
      : trie_(trie), snapshot_(snapshot), graph_(snapshot.graph), users_(users) {}
  virtual ~Matcher() = default;

  /// Returns the earliest rule that matches at `root` and is accepted, or Trie::kNoRule.
  uint32_t match(NodeId root) {
    const auto branches = trie_.start(graph_[root].op);
    best_ = Trie::kNoRule;
    values_[0] = Value::wire(root);
    for (const Trie::Branch& branch : branches) take(branch);
    return best_;
  }

  // What a match has bound. Valid during `accept`, after `read_as`.
  void read_as(const Plan& plan) { plan_ = &plan; }
  Datum value_of(VariableId variable) const final;
  Datum ask(const NamedPattern& pattern, std::span<const Datum> arguments) const final;
  /// A wire or an immediate of the graph; no value for an immediate that a `let` computed.
  Value bound(VariableId variable) const { return values_[plan_->registers[variable]]; }
  std::span<const Value> list(VariableId variable) const {
    return lists_[plan_->registers[variable]];
  }
  std::span<const NodeId> matched_ops() const { return {opened_.data(), opened_count_}; }
  const Snapshot& snapshot() const { return snapshot_; }

 protected:
  /// Called for each way in which a rule matches, until it returns true for that rule. After that
  /// only earlier rules are offered.
  virtual bool accept(uint32_t rule) = 0;

 private:
  void enter(uint32_t state);
  std::span<const Trie::Branch> branches_of(const Trie::Switch& choice) const;
  void take(const Trie::Branch& branch);
  template <typename Next>
  void run(const Step& step, const Next& next);
  template <typename Next>
  void open(const Step& step, const Next& next);
  bool test(const Step& step);
  bool holds(const Step& step);
  /// Calls `found` for the first way, while the registers hold it.
  template <typename Found>
  bool all_succeed(std::span<const Step> steps, const Found& found);
  bool load(Register holder, const Datum& datum, Variable::Kind kind);
  Value immediate_at(Value operand, NodeId user) const;
  const Immediate* immediate_in(Register holder) const;

  const Trie& trie_;
  const Snapshot& snapshot_;
  const Graph& graph_;
  const UserLists* users_;
  const Plan* plan_ = nullptr;
  uint32_t best_ = Trie::kNoRule;
  std::array<Value, kRegisters> values_;
  std::array<std::span<const Value>, kRegisters> lists_;
  std::array<Immediate, kRegisters> computed_;  // for the registers that hold no value
  std::array<NodeId, kRegisters + 1> opened_;
  size_t opened_count_ = 0;
};

}  // namespace graft
