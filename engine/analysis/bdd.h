// Boolean formulas as reduced, ordered decision diagrams, so that equal formulas have equal ids.
// Debian's BuDDy keeps one global table, and graft analyses several graphs at once.
//
// Newer variables lie nearer the root, so narrowing a formula by a later condition takes constant
// time. An operation that grows too large gives a fresh variable, which says nothing and is safe.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace graft {

using Formula = uint32_t;
inline constexpr Formula kNever = 0;
inline constexpr Formula kAlways = 1;

/// What is known of the state variables in every round.
enum class States : uint8_t { any, at_most_one, exactly_one };

class Bdd {
 public:
  /// With a `base` it has that one's formulas, under the same ids, and keeps new ones to itself.
  /// Several threads can so work over one base, which must not change any more.
  explicit Bdd(const Bdd* base = nullptr);
  ~Bdd();

  /// Forgets all formulas, and keeps the memory.
  void clear();

  Formula new_condition();
  Formula new_state();

  Formula choose(Formula condition, Formula then, Formula otherwise);
  Formula both(Formula a, Formula b) { return choose(a, b, kNever); }
  Formula either(Formula a, Formula b) { return choose(a, kAlways, b); }
  Formula without(Formula a, Formula b) { return choose(b, kNever, a); }
  Formula negate(Formula a) { return choose(a, kNever, kAlways); }

  /// Whether the two can be true together. It stops at the first way, and builds nothing.
  bool meet(Formula a, Formula b);

  /// Whether some assignment that `known` allows makes the formula true. Takes constant time.
  bool satisfiable(Formula formula, States known) const;

  /// The states in which the formula can be true, where exactly one state holds at a time.
  std::vector<uint32_t> states_of(Formula formula) const;

 private:
  static constexpr uint32_t kNoState = UINT32_MAX;
  static constexpr uint32_t kImpossible = UINT32_MAX;

  struct Decision {
    uint32_t level;  // 0 for the two constants
    Formula low;
    Formula high;
    uint32_t fewest_excluded;  // states set false on a path to true that sets none true
    bool with_one_state;       // whether a path to true sets exactly one state true
  };

  struct Tables;

  Formula decision(uint32_t level, Formula low, Formula high);
  Formula branch(Formula formula, uint32_t level, Formula Decision::*side) const {
    return at(formula).level == level ? at(formula).*side : formula;
  }
  const Decision& at(Formula formula) const {
    return formula < first_ ? base_->decisions_[formula] : decisions_[formula - first_];
  }
  uint32_t state_at(uint32_t level) const {
    const std::vector<uint32_t>& states = (base_ != nullptr ? base_ : this)->state_at_level_;
    return level < states.size() ? states[level] : kNoState;
  }
  const Formula* recalled(Formula condition, Formula then, Formula otherwise) const;
  bool meet(Formula a, Formula b, unsigned depth);
  Formula combine(Formula condition, Formula then, Formula otherwise, unsigned depth);

  const Bdd* base_;
  Formula first_ = 0;  // of its own
  std::vector<Decision> decisions_;
  uint32_t levels_ = 0;
  std::vector<uint32_t> state_at_level_;  // up to the last state
  uint32_t state_count_ = 0;
  std::unique_ptr<Tables> tables_;
  uint32_t steps_left_ = 0;
};

}  // namespace graft
