// A decision's two children differ and lie at lower levels, and no two decisions are alike. That
// makes the diagram of a formula unique. Each decision also sums up which states the paths below it
// need, from the same summary of its children, so that `satisfiable` reads its answer at the root.
#include "engine/analysis/bdd.h"

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cassert>
#include <numeric>
#include <unordered_set>

namespace graft {
namespace {

constexpr uint32_t kStepsPerOperation = 20'000;
constexpr uint32_t kStepsWhenFull = 16;
constexpr size_t kFirstSize = 1024;  // enough for most kernels
constexpr size_t kFullSize = size_t{1} << 22;
constexpr unsigned kMaxBddDepth = 4'000;
constexpr Formula kTooLarge = UINT32_MAX;

using Key = std::array<uint32_t, 3>;

struct KeyHash {
  size_t operator()(const Key& key) const {
    return (uint64_t{key[0]} << 32 | key[1]) + key[2] * 0x9e3779b97f4a7c15;
  }
};
using Table = boost::unordered_flat_map<Key, Formula, KeyHash>;

}  // namespace

struct Bdd::Tables {
  Table unique;    // by level, low and high
  Table combined;  // by the operands of `choose`
};

Bdd::Bdd(const Bdd* base) : base_(base), tables_(std::make_unique<Tables>()) {
  if (base == nullptr) {
    tables_->unique.reserve(kFirstSize);
    tables_->combined.reserve(kFirstSize);
    clear();
    return;
  }
  assert(base->base_ == nullptr);
  first_ = static_cast<Formula>(base->decisions_.size());
  levels_ = base->levels_;
  state_count_ = base->state_count_;
}

Bdd::~Bdd() = default;

void Bdd::clear() {
  assert(base_ == nullptr);
  decisions_ = {{0, kNever, kNever, kImpossible, false}, {0, kAlways, kAlways, 0, false}};
  state_at_level_.clear();
  levels_ = state_count_ = 0;
  tables_->unique.clear();
  tables_->combined.clear();
}

Formula Bdd::new_condition() { return decision(++levels_, kNever, kAlways); }

Formula Bdd::new_state() {
  assert(base_ == nullptr);
  state_at_level_.resize(levels_ + 1, kNoState);
  state_at_level_.push_back(state_count_++);
  return new_condition();
}

const Formula* Bdd::recalled(Formula condition, Formula then, Formula otherwise) const {
  if (std::max({condition, then, otherwise}) < first_) {
    if (const Formula* known = base_->recalled(condition, then, otherwise)) return known;
  }
  const auto found = tables_->combined.find({condition, then, otherwise});
  return found != tables_->combined.end() ? &found->second : nullptr;
}

Formula Bdd::decision(uint32_t level, Formula low, Formula high) {
  if (low == high) return low;
  if (std::max(low, high) < first_) {
    const Table& older = base_->tables_->unique;
    if (const auto found = older.find({level, low, high}); found != older.end())
      return found->second;
  }
  const auto fresh = static_cast<Formula>(first_ + decisions_.size());
  const auto [entry, is_new] = tables_->unique.try_emplace({level, low, high}, fresh);
  if (!is_new) return entry->second;
  const Decision& off = at(low);
  const Decision& on = at(high);
  assert(off.level < level && on.level < level);
  Decision made{level, low, high, std::min(off.fewest_excluded, on.fewest_excluded),
                off.with_one_state || on.with_one_state};
  if (state_at(level) != kNoState) {
    made.fewest_excluded =
        off.fewest_excluded == kImpossible ? kImpossible : off.fewest_excluded + 1;
    made.with_one_state = off.with_one_state || on.fewest_excluded != kImpossible;
  }
  decisions_.push_back(made);
  return entry->second;
}

Formula Bdd::choose(Formula condition, Formula then, Formula otherwise) {
  steps_left_ = first_ + decisions_.size() < kFullSize ? kStepsPerOperation : kStepsWhenFull;
  Formula result = combine(condition, then, otherwise, 0);
  if (result == kTooLarge) {
    result = new_condition();
    tables_->combined[{condition, then, otherwise}] = result;
  }
  return result;
}

Formula Bdd::combine(Formula condition, Formula then, Formula otherwise, unsigned depth) {
  if (then == condition) then = kAlways;
  if (otherwise == condition) otherwise = kNever;
  if (condition == kAlways || then == otherwise) return then;
  if (condition == kNever) return otherwise;
  if (then == kAlways && otherwise == kNever) return condition;
  const uint32_t level = std::max({at(condition).level, at(then).level, at(otherwise).level});
  if (const Formula* known = recalled(condition, then, otherwise)) {
    // A fresh variable answers for a whole operation only: inside one it would break the order.
    return depth == 0 || at(*known).level <= level ? *known : kTooLarge;
  }
  if (steps_left_ == 0 || depth > kMaxBddDepth) return kTooLarge;
  const uint32_t steps_below = --steps_left_;
  const auto follow = [&](Formula Decision::*side) {
    return combine(branch(condition, level, side), branch(then, level, side),
                   branch(otherwise, level, side), depth + 1);
  };
  const Formula low = follow(&Decision::low);
  const Formula high = low == kTooLarge ? low : follow(&Decision::high);
  if (high == kTooLarge) return high;
  const Formula result = decision(level, low, high);
  // One step is as quick to take again as to look up.
  if (steps_left_ != steps_below) tables_->combined[{condition, then, otherwise}] = result;
  return result;
}

bool Bdd::meet(Formula a, Formula b) {
  steps_left_ = kStepsPerOperation;
  return meet(a, b, 0);
}

bool Bdd::meet(Formula a, Formula b, unsigned depth) {
  if (a == kNever || b == kNever) return false;
  if (a == kAlways || b == kAlways || a == b) return true;
  if (const Formula* known = recalled(a, b, kNever)) return *known != kNever;
  if (steps_left_-- == 0 || depth > kMaxBddDepth) return true;
  const uint32_t level = std::max(at(a).level, at(b).level);
  for (const auto side : {&Decision::low, &Decision::high}) {
    if (meet(branch(a, level, side), branch(b, level, side), depth + 1)) return true;
  }
  tables_->combined[{a, b, kNever}] = kNever;
  return false;
}

bool Bdd::satisfiable(Formula formula, States known) const {
  if (known == States::any) return formula != kNever;
  const Decision& root = at(formula);
  return root.with_one_state ||
         root.fewest_excluded < (known == States::exactly_one ? state_count_ : kImpossible);
}

std::vector<uint32_t> Bdd::states_of(Formula formula) const {
  std::vector<uint32_t> states;
  if (at(formula).fewest_excluded != kImpossible) {
    // It holds without any state, so nearly all are likely; naming too many is safe.
    states.resize(state_count_);
    std::iota(states.begin(), states.end(), 0);
    return states;
  }
  std::vector<Formula> pending{formula};
  std::unordered_set<Formula> seen;
  while (!pending.empty()) {
    const Formula next = pending.back();
    pending.pop_back();
    const Decision& top = at(next);
    if (!top.with_one_state || !seen.insert(next).second) continue;
    pending.push_back(top.low);
    if (const uint32_t state = state_at(top.level); state == kNoState) {
      pending.push_back(top.high);
    } else if (at(top.high).fewest_excluded != kImpossible) {
      states.push_back(state);
    }
  }
  std::sort(states.begin(), states.end());
  states.erase(std::unique(states.begin(), states.end()), states.end());
  return states;
}

}  // namespace graft
