#pragma once

#include <compare>
#include <cstdint>

namespace graft::loops {

/// What to do with one loop. By default nothing: an innermost loop is then a stage of its own, and
/// the code between such loops is others. A step that would not be right is left out.
struct LoopPlan {
  int unroll = 1;             // copies of its body; those of an outer loop are jammed
  bool vanishes = false;      // it is replaced by all its trips
  bool interchanges = false;  // with the loop in it
  bool fuses = false;         // it takes in the loops that follow it
  bool hoists = false;        // the loads that only copying has made invariant
  bool slides = false;        // a value that the next trip loads again stays in a register
  bool packs = false;         // narrow loads become loads of words
  bool offsets = false;       // accesses at a fixed distance share an index
  bool chains = false;        // its sums stay in a row, which takes the fewest ops
  bool whole = false;         // it is one stage with the loops in it
  bool unswitched = false;  // it has a copy for the likely outcome of tests that it does not change
  bool leads = false;       // its stage has the code before it too
  bool trails = false;      // and the code after it

  auto operator<=>(const LoopPlan&) const = default;
};

/// What a loop's header says of it. Copies of the loop keep it.
struct LoopMark {
  enum class Role : uint8_t { main, remainder, fallback };

  int id = -1;  // of the loop that this one was made from
  Role role = Role::main;
  int depth = 1;   // of that loop
  int unroll = 1;  // the copies of its body that this one has
  LoopPlan plan;
  bool shares_stage = false;  // the plan has it in one stage with others

  /// Only the main copy of a loop follows the plan.
  LoopPlan planned() const { return role == Role::main ? plan : LoopPlan(); }
};

}  // namespace graft::loops
