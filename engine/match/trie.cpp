// Two plans share a state only if all their steps up to it are the same tests on the same
// registers, so the registers there serve both. Rules arrive in their order. The rule that makes a
// branch is therefore the earliest behind it for good, which is what lets the matcher skip the
// branch.
#include "engine/match/trie.h"

#include <algorithm>
#include <cassert>

namespace graft {
namespace {

bool has_user_step(const Step& step) {
  return step.kind == Step::Kind::user || (step.plan != nullptr && !step.plan->asked.empty()) ||
         std::any_of(step.absent.begin(), step.absent.end(), has_user_step);
}

/// A small integer literal is the same number at every width from 32 bits up.
bool is_keyed(const Immediate& literal) {
  return literal.kind == Immediate::Kind::integer && literal.integer() == wrap(literal.bits, 32) &&
         literal.type.width() >= 32;
}

}  // namespace

uint32_t Trie::follow(uint32_t state, const Step& step, uint32_t rule) {
  std::vector<uint64_t> keys;
  for (const Op op : step.ops) keys.push_back(static_cast<uint64_t>(op));
  if (step.kind == Step::Kind::literal && is_keyed(step.literal)) keys = {step.literal.bits};

  State& from = states_[state];
  auto choice = std::find_if(from.switches.begin(), from.switches.end(), [&](const Switch& known) {
    return known.kind == step.kind && known.in == step.in;
  });
  if (!keys.empty() && choice == from.switches.end()) {
    choice = from.switches.insert(choice, {step.kind, step.in});
  }
  for (const Branch& known :
       keys.empty() ? std::span<const Branch>(from.others) : choice->find(keys[0])) {
    assert(known.first_rule <= rule);
    if (known.step->same_test(step)) return known.state;
  }
  Branch added{&step, static_cast<uint32_t>(states_.size()), rule};
  if (keys.empty()) from.others.push_back(added);
  for (const uint64_t key : keys) {
    added.key = key;
    auto& branches = choice->branches;
    branches.insert(std::ranges::upper_bound(branches, key, {}, &Branch::key), added);
    choice->filter |= uint64_t{1} << (key % 64);
    if (state != 0) continue;
    starts_.resize(std::max<size_t>(starts_.size(), key + 1));
    starts_[key].push_back(added);
  }
  states_.emplace_back();
  return added.state;
}

void Trie::add(std::span<const Step> steps, uint32_t rule) {
  uint32_t state = 0;
  for (const Step& step : steps) {
    state = follow(state, step, rule);
    looks_at_users_ |= has_user_step(step);
  }
  states_[state].rules.push_back(rule);

  const Step& root = steps[0];
  uint64_t wanted = kAnyOperands;
  for (const Step& step : steps.subspan(1)) {
    if (step.in < root.out || step.in >= root.out + root.count) continue;
    if (step.kind == Step::Kind::immediate) wanted = bit_of(Op::dead) | bit_of(Op::constant);
    if (step.kind != Step::Kind::open) continue;
    wanted = 0;
    for (const Op op : step.ops) wanted |= bit_of(op);
    break;
  }
  wanted_operands_.resize(starts_.size() + 1);
  for (const Op op : root.ops) wanted_operands_[static_cast<size_t>(op)] |= wanted;
}

}  // namespace graft
