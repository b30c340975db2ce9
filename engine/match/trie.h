// The plans of a phase, with their common first steps merged. Where plans part ways on the op or
// the number in one register, a look-up picks the branch, so rules that cannot match cost nothing.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "engine/match/plan.h"

namespace graft {

class Trie {
 public:
  static constexpr uint32_t kNoRule = UINT32_MAX;

  struct Branch {
    const Step* step;
    uint32_t state;       // where it leads
    uint32_t first_rule;  // the earliest rule behind it
    uint64_t key = 0;
  };

  /// The branches that test one register for an op, or for a number, sorted by that key.
  struct Switch {
    Step::Kind kind;
    Register in;
    uint64_t filter = 0;  // bit key % 64 of each branch
    std::vector<Branch> branches;

    std::span<const Branch> find(uint64_t key) const {
      if ((filter >> (key % 64) & 1) == 0) return {};
      const auto begin = std::partition_point(
          branches.begin(), branches.end(), [&](const Branch& branch) { return branch.key < key; });
      auto end = begin;
      while (end != branches.end() && end->key == key) ++end;
      return {begin, end};
    }
  };

  struct State {
    std::vector<uint32_t> rules;  // that match here, in order
    std::vector<Switch> switches;
    std::vector<Branch> others;
  };

  /// Rules must be added in their order. The steps must outlive the trie.
  void add(std::span<const Step> steps, uint32_t rule);

  const State& operator[](uint32_t state) const { return states_[state]; }
  /// The first branches for an op.
  std::span<const Branch> start(Op op) const {
    const auto index = static_cast<size_t>(op);
    return index < starts_.size() ? starts_[index] : std::span<const Branch>();
  }
  bool looks_at_users() const { return looks_at_users_; }

  // Two quick tests rule out most ops before a matcher looks at them.

  /// Whether any rule starts at this op.
  bool may_start(Op op) const { return wanted_by(op) != 0; }
  /// Whether an operand is of a kind that such a rule needs.
  bool may_match(const Graph& graph, const Node& node) const {
    uint64_t present = kAnyOperands;
    for (const Value value : graph.operands(node)) present |= bit_of(graph.op(value));
    return (present & wanted_by(node.op)) != 0;
  }

 private:
  static constexpr uint64_t kAnyOperands = uint64_t{1} << 63;
  static constexpr uint64_t bit_of(Op op) { return uint64_t{1} << (static_cast<size_t>(op) % 64); }

  uint64_t wanted_by(Op op) const {
    return wanted_operands_[std::min(static_cast<size_t>(op), starts_.size())];
  }
  uint32_t follow(uint32_t state, const Step& step, uint32_t rule);

  std::vector<State> states_{1};
  std::vector<std::vector<Branch>> starts_;
  std::vector<uint64_t> wanted_operands_{0};  // by op, then a 0; an immediate counts as `dead`
  bool looks_at_users_ = false;
};

}  // namespace graft
