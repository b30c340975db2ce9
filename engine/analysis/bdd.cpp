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

Bdd::Bdd() : tables_(new Tables{Table(kFirstSize), Table(kFirstSize)}) { clear(); }
Bdd::~Bdd() = default;

void Bdd::clear() {
  decisions_ = {{0, kNever, kNever, kImpossible, false}, {0, kAlways, kAlways, 0, false}};
  state_at_level_ = {kNoState};
  state_count_ = 0;
  tables_->unique.clear();
  tables_->combined.clear();
}

Formula Bdd::new_state() { return new_variable(state_count_++); }

Formula Bdd::new_variable(uint32_t state) {
  state_at_level_.push_back(state);
  return decision(static_cast<uint32_t>(state_at_level_.size() - 1), kNever, kAlways);
}

Formula Bdd::decision(uint32_t level, Formula low, Formula high) {
  if (low == high) return low;
  const auto [entry, is_new] =
      tables_->unique.try_emplace({level, low, high}, static_cast<Formula>(decisions_.size()));
  if (!is_new) return entry->second;
  const Decision& off = decisions_[low];
  const Decision& on = decisions_[high];
  assert(off.level < level && on.level < level);
  Decision made{level, low, high, std::min(off.fewest_excluded, on.fewest_excluded),
                off.with_one_state || on.with_one_state};
  if (state_at_level_[level] != kNoState) {
    made.fewest_excluded =
        off.fewest_excluded == kImpossible ? kImpossible : off.fewest_excluded + 1;
    made.with_one_state = off.with_one_state || on.fewest_excluded != kImpossible;
  }
  decisions_.push_back(made);
  return entry->second;
}

Formula Bdd::choose(Formula condition, Formula then, Formula otherwise) {
  steps_left_ = decisions_.size() < kFullSize ? kStepsPerOperation : kStepsWhenFull;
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
  const Key key{condition, then, otherwise};
  const uint32_t level =
      std::max({decisions_[condition].level, decisions_[then].level, decisions_[otherwise].level});
  if (const auto found = tables_->combined.find(key); found != tables_->combined.end()) {
    const Formula known = found->second;
    // A fresh variable answers for a whole operation only: inside one it would break the order.
    return depth == 0 || decisions_[known].level <= level ? known : kTooLarge;
  }
  if (steps_left_ == 0 || depth > kMaxBddDepth) return kTooLarge;
  --steps_left_;
  const auto follow = [&](Formula Decision::*side) {
    return combine(branch(condition, level, side), branch(then, level, side),
                   branch(otherwise, level, side), depth + 1);
  };
  const Formula low = follow(&Decision::low);
  const Formula high = low == kTooLarge ? low : follow(&Decision::high);
  if (high == kTooLarge) return high;
  const Formula result = decision(level, low, high);
  tables_->combined[key] = result;
  return result;
}

bool Bdd::meet(Formula a, Formula b) {
  steps_left_ = kStepsPerOperation;
  return meet(a, b, 0);
}

bool Bdd::meet(Formula a, Formula b, unsigned depth) {
  if (a == kNever || b == kNever) return false;
  if (a == kAlways || b == kAlways || a == b) return true;
  const Key key{a, b, kNever};
  if (const auto found = tables_->combined.find(key); found != tables_->combined.end())
    return found->second != kNever;
  if (steps_left_-- == 0 || depth > kMaxBddDepth) return true;
  const uint32_t level = std::max(decisions_[a].level, decisions_[b].level);
  for (const auto side : {&Decision::low, &Decision::high}) {
    if (meet(branch(a, level, side), branch(b, level, side), depth + 1)) return true;
  }
  tables_->combined[key] = kNever;
  return false;
}

bool Bdd::satisfiable(Formula formula, States known) const {
  if (known == States::any) return formula != kNever;
  const Decision& root = decisions_[formula];
  return root.with_one_state ||
         root.fewest_excluded < (known == States::exactly_one ? state_count_ : kImpossible);
}

std::vector<uint32_t> Bdd::states_of(Formula formula) const {
  std::vector<uint32_t> states;
  if (decisions_[formula].fewest_excluded != kImpossible) {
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
    const Decision& at = decisions_[next];
    if (!at.with_one_state || !seen.insert(next).second) continue;
    pending.push_back(at.low);
    if (const uint32_t state = state_at_level_[at.level]; state == kNoState) {
      pending.push_back(at.high);
    } else if (decisions_[at.high].fewest_excluded != kImpossible) {
      states.push_back(state);
    }
  }
  std::sort(states.begin(), states.end());
  states.erase(std::unique(states.begin(), states.end()), states.end());
  return states;
}

}  // namespace graft
