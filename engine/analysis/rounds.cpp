// A graph that is in one state at a time is a finite automaton, which takes a step in each round.
// `gap` searches it breadth first, and `pair` walks it backwards; both visit a state once. The
// automaton has every step that the clocks cannot rule out, so a real run is one of its paths: a
// gap may be too short, and a pairing may be missed, but neither is ever claimed wrongly.
#include "engine/analysis/rounds.h"

#include <algorithm>
#include <cassert>
#include <set>

namespace graft {

Rounds::StateSet Rounds::states_after(Formula clock) {
  const auto [entry, added] = after_.try_emplace(clock, 0);
  for (size_t state = 0; added && state < clocks_.states().size(); ++state) {
    if (clocks_.overlap(clock, clocks_.states()[state].next)) entry->second |= StateSet{1} << state;
  }
  return entry->second;
}

int Rounds::gap(Formula from, Formula to, Formula avoid) {
  Bdd& bdd = clocks_.bdd;
  const auto& states = clocks_.states();
  to = bdd.without(to, avoid);
  if (!clocks_.possible(from) || clocks_.implies(to, clocks_.first_round())) return kNoWay;
  if (!clocks_.one_state_at_a_time() || states.size() > kMaxStates) return 1;
  // What needs no state can happen in any round.
  Formula no_state = kAlways;
  for (const Clocks::State& state : states) no_state = bdd.without(no_state, state.now);
  if (clocks_.overlap(to, no_state)) return 1;
  for (const Clocks::State& state : states) {
    if (clocks_.overlap(state.next, no_state)) return 1;
  }
  StateSet seen = 0;
  StateSet front = states_after(from);
  for (int rounds = 1; front != 0; ++rounds) {
    assert((front & seen) == 0 && rounds <= std::ssize(states));
    seen |= front;
    StateSet next = 0;
    for (size_t state = 0; state < states.size(); ++state) {
      if ((front >> state & 1) == 0) continue;
      if (clocks_.overlap(states[state].now, to)) return rounds;
      next |= states_after(bdd.without(states[state].now, avoid));
    }
    front = next & ~seen;
  }
  return kNoWay;
}

bool Rounds::only_at_return(Formula clock) {
  // The question spans all that lies between the clock and the return.
  return !clocks_.possible(clock) ||
         (clocks_.states().size() <= kMaxStates && clocks_.implies(clock, clocks_.returning()));
}

std::optional<Rounds::Pairing> Rounds::pair(Formula cause, Formula effect) {
  if (clocks_.same(cause, effect)) return Pairing{};
  Bdd& bdd = clocks_.bdd;
  if (!clocks_.one_state_at_a_time() && !clocks_.implies(effect, cause)) return std::nullopt;
  // Walks back from the effect, through the states that it can be in without the cause.
  Formula between = kNever;
  Formula passed_on = kNever;
  std::set<uint32_t> seen;
  for (std::vector<Formula> pending{effect}; !pending.empty();) {
    const Formula uncaused = bdd.without(pending.back(), cause);
    pending.pop_back();
    if (!clocks_.possible(uncaused)) continue;
    if (clocks_.overlap(uncaused, clocks_.first_round())) return std::nullopt;
    // The latest states lie nearest, and so fail soonest.
    std::vector<uint32_t> states = bdd.states_of(uncaused);
    std::reverse(states.begin(), states.end());
    for (const uint32_t index : states) {
      if (index == 0) return std::nullopt;
      if (!seen.insert(index).second) continue;
      const Clocks::State& state = clocks_.states()[index];
      if (clocks_.overlap(cause, state.now)) return std::nullopt;
      between = bdd.either(between, state.now);
      passed_on = bdd.either(passed_on, state.next);
      pending.push_back(state.next);
    }
  }
  if (clocks_.overlap(effect, passed_on)) return std::nullopt;
  const Formula lost = bdd.without(bdd.either(cause, between), bdd.either(effect, passed_on));
  return Pairing{between, lost};
}

}  // namespace graft
