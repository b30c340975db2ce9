// Follows a contract round by round. The prover does so on formulas, and the property test of the
// analyses on the numbers of a run, so both mean the same by it.
#pragma once

#include <span>
#include <vector>

#include "prover/contracts/contract.h"

namespace graft::prover {

/// The value of each step of the contract in one round. `memory` has one entry for each step of
/// the kind `last`, in order, and is moved on to the next round.
///
/// The World gives `read(step)` for the steps on names, `returns`, `truth(bool)`, `less`, `add` and
/// `bit_and`. A Value has `!`, `&&`, `||`, `same`, `choose` and `number_like`, as a formula does.
template <typename World, typename Value>
std::vector<Value> follow_round(const Contract& contract, World& world, std::span<Value> memory) {
  using Kind = Contract::Step::Kind;
  std::vector<Value> values;
  values.reserve(contract.steps.size());
  auto held = memory.begin();
  const auto value_of = [&](const Contract::Step& step) -> Value {
    const auto in = [&](size_t i) { return values[step.inputs[i]]; };
    switch (step.kind) {
      case Kind::returns:
        return world.returns;
      case Kind::truth:
        return world.truth(step.literal != 0);
      case Kind::number:
        return number_like(in(0), step.literal);
      case Kind::not_:
        return !in(0);
      case Kind::and_:
        return in(0) && in(1);
      case Kind::or_:
        return in(0) || in(1);
      case Kind::equal:
        return same(in(0), in(1));
      case Kind::less:
        return world.less(in(0), in(1));
      case Kind::add:
        return world.add(in(0), in(1));
      case Kind::bit_and:
        return world.bit_and(in(0), in(1));
      case Kind::choose:
        return choose(in(0), in(1), in(2));
      case Kind::last: {
        const Value earlier = *held;
        *held++ = choose(in(1), in(0), earlier);
        return earlier;
      }
      default:
        return world.read(step);
    }
  };
  for (const Contract::Step& step : contract.steps) values.push_back(value_of(step));
  return values;
}

}  // namespace graft::prover
