#include "engine/analysis/logic.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "engine/support/random.h"

namespace graft {
namespace {

constexpr uint32_t kStepsPerOperation = 20'000;
constexpr uint32_t kStepsWhenFull = 16;
constexpr size_t kFullSize = size_t{1} << 22;
constexpr unsigned kMaxDepth = 4'000;

}  // namespace

size_t Logic::Memo::position(const Key& key) const {
  const size_t mask = entries_.size() - 1;
  size_t at = mix_bits((uint64_t{key[0]} << 32 | key[1]) + key[2] * 0x9e3779b97f4a7c15) & mask;
  while (entries_[at].value != kMissing && entries_[at].key != key) at = (at + 1) & mask;
  return at;
}

void Logic::Memo::insert(const Key& key, Formula value) {
  if (++used_ * 2 > entries_.size()) {
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(entries_.size() * 2))) {
      if (entry.value != kMissing) entries_[position(entry.key)] = entry;
    }
  }
  entries_[position(key)] = {key, value};
}

Logic::Logic()
    : decisions_{{0, kNever, kNever, kImpossible, false}, {0, kAlways, kAlways, 0, false}} {}

Formula Logic::new_state() { return new_variable(state_count_++); }

Formula Logic::new_variable(uint32_t state) {
  state_at_level_.push_back(state);
  return decision(static_cast<uint32_t>(state_at_level_.size() - 1), kNever, kAlways);
}

Formula Logic::decision(uint32_t level, Formula low, Formula high) {
  if (low == high) return low;
  if (const Formula known = unique_.find({level, low, high}); known != Memo::kMissing) return known;
  const Decision& off = decisions_[low];
  const Decision& on = decisions_[high];
  Decision made{level, low, high, std::min(off.fewest_excluded, on.fewest_excluded),
                off.with_one_state || on.with_one_state};
  if (state_at_level_[level] != kNoState) {
    made.fewest_excluded =
        off.fewest_excluded == kImpossible ? kImpossible : off.fewest_excluded + 1;
    made.with_one_state = off.with_one_state || on.fewest_excluded != kImpossible;
  }
  const auto formula = static_cast<Formula>(decisions_.size());
  decisions_.push_back(made);
  unique_.insert({level, low, high}, formula);
  return formula;
}

Formula Logic::choose(Formula condition, Formula then, Formula otherwise) {
  steps_left_ = decisions_.size() < kFullSize ? kStepsPerOperation : kStepsWhenFull;
  Formula result = combine(condition, then, otherwise, 0);
  if (result == Memo::kMissing) {
    result = new_condition();
    combined_.insert({condition, then, otherwise}, result);
  }
  return result;
}

Formula Logic::combine(Formula condition, Formula then, Formula otherwise, unsigned depth) {
  if (then == condition) then = kAlways;
  if (otherwise == condition) otherwise = kNever;
  if (condition == kAlways || then == otherwise) return then;
  if (condition == kNever) return otherwise;
  if (then == kAlways && otherwise == kNever) return condition;
  const Memo::Key key{condition, then, otherwise};
  const uint32_t level =
      std::max({decisions_[condition].level, decisions_[then].level, decisions_[otherwise].level});
  if (const Formula known = combined_.find(key); known != Memo::kMissing) {
    // A fresh variable answers for a whole operation only: inside one it would break the order.
    return depth == 0 || decisions_[known].level <= level ? known : Memo::kMissing;
  }
  if (steps_left_ == 0 || depth > kMaxDepth) return Memo::kMissing;
  --steps_left_;
  const auto branch = [&](Formula Decision::*side) {
    const auto at = [&](Formula f) {
      return decisions_[f].level == level ? decisions_[f].*side : f;
    };
    return combine(at(condition), at(then), at(otherwise), depth + 1);
  };
  const Formula low = branch(&Decision::low);
  const Formula high = low == Memo::kMissing ? low : branch(&Decision::high);
  if (high == Memo::kMissing) return high;
  const Formula result = decision(level, low, high);
  combined_.insert(key, result);
  return result;
}

bool Logic::satisfiable(Formula formula, States known) const {
  if (known == States::any) return formula != kNever;
  const Decision& root = decisions_[formula];
  return root.with_one_state ||
         root.fewest_excluded < (known == States::exactly_one ? state_count_ : kImpossible);
}

std::vector<uint32_t> Logic::states_of(Formula formula) const {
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
