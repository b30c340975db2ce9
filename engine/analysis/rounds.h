// How the rounds of a predicate graph can follow each other.
#pragma once

#include <climits>
#include <map>
#include <optional>
#include <vector>

#include "engine/analysis/clocks.h"

namespace graft {

class Rounds {
 public:
  static constexpr int kNoWay = INT_MAX / 4;

  explicit Rounds(Clocks& clocks) : clocks_(clocks) {}

  /// A lower bound on the rounds from one on clock `from` to a later one on clock `to`, if none
  /// of the later ones is on clock `avoid`.
  int gap(Formula from, Formula to, Formula avoid = kNever);
  /// Like `gap`, but the two can be one round.
  int distance(Formula from, Formula to) { return clocks_.overlap(from, to) ? 0 : gap(from, to); }
  bool only_at_return(Formula clock);

  struct Pairing {
    Formula between = kNever;  // the rounds after the cause, up to and with the effect
    Formula lost = kNever;     // the rounds in which a cause loses the way to its effect
  };
  /// Succeeds if each tick of `effect` follows a tick of `cause` of its own, in the same round or
  /// a later one, with no other cause between them.
  std::optional<Pairing> pair(Formula cause, Formula effect);

 private:
  using StateSet = uint64_t;
  static constexpr size_t kMaxStates = 64;  // past this, `gap` is always 1

  StateSet states_after(Formula clock);

  Clocks& clocks_;
  std::map<Formula, StateSet> after_;
};

}  // namespace graft
