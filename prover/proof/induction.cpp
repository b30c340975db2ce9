#include "prover/proof/induction.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace graft::prover {
namespace {

using smt::Expr;

/// With more truth registers than this, only clauses of two are guessed.
constexpr size_t kMostForTriples = 8;
constexpr size_t kMostRegisters = 32;
constexpr size_t kNone = SIZE_MAX;
constexpr int kMostQuestions = 200;

/// A relation, said of the first round, of any round, and of the one after it.
struct Guess {
  Expr first;
  Expr now;
  Expr next;
  std::array<size_t, 3> stronger{kNone, kNone, kNone};  // guesses that each imply this one
};

template <typename Join>
Guess combine(const Guess& a, const Guess& b, const Join& join) {
  return {join(a.first, b.first), join(a.now, b.now), join(a.next, b.next)};
}

Guess either(const Guess& a, const Guess& b) {
  return combine(a, b, [](Expr x, Expr y) { return x || y; });
}

std::vector<Guess> guess_relations(std::span<const Guess> literals,
                                   std::span<const std::pair<Guess, Type>> values,
                                   size_t registers) {
  std::vector<Guess> guesses(literals.begin(), literals.end());
  const size_t count = literals.size();
  const auto add = [&](Guess guess, std::array<size_t, 3> stronger) {
    guess.stronger = stronger;
    guesses.push_back(guess);
    return guesses.size() - 1;
  };
  // A register and its negation stand side by side.
  std::map<std::pair<size_t, size_t>, size_t> pairs;
  for (size_t a = 0; a < count; ++a) {
    for (size_t b = (a | 1) + 1; b < count; ++b) {
      pairs[{a, b}] = add(either(literals[a], literals[b]), {a, b, kNone});
    }
  }
  for (const auto& [pair, index] : pairs) {
    for (size_t c = (pair.second | 1) + 1; c < count && count <= 2 * kMostForTriples; ++c) {
      add(either(guesses[index], literals[c]),
          {index, pairs.at({pair.first, c}), pairs.at({pair.second, c})});
    }
  }
  for (size_t a = 0; a < registers; ++a) {
    for (size_t b = a + 1; b < values.size(); ++b) {
      if (values[a].second != values[b].second) continue;
      const Guess equal = combine(values[a].first, values[b].first, smt::same);
      for (size_t c = 0; c < count; ++c) add(either(literals[c], equal), {c, kNone, kNone});
    }
  }
  return guesses;
}

/// Drops guesses from `kept` until the others are an invariant. False if that proves too little.
bool settle(const Comparison& comparison, const ComparedRound& round,
            std::span<const Guess> guesses, std::vector<size_t>& kept, unsigned steps) {
  const smt::Context& context = comparison.unknowns.context;
  std::erase_if(kept, [&](size_t i) {
    return !guesses[i].first.is_true() && !simplify(guesses[i].first).is_true();
  });
  for (int question = 0; question < kMostQuestions; ++question) {
    Expr given = comparison.assumed() && round.assumed;
    Expr broken = round.differs;
    const auto is_kept = [&](size_t i) { return std::binary_search(kept.begin(), kept.end(), i); };
    for (const size_t i : kept) {
      if (std::any_of(guesses[i].stronger.begin(), guesses[i].stronger.end(), is_kept)) continue;
      given = given && guesses[i].now;
      broken = broken || !guesses[i].next;
    }
    const smt::Answer answer = context.solve(given && broken, steps, steps / 2);
    if (answer.kind != smt::Answer::Kind::found)
      return answer.kind == smt::Answer::Kind::impossible;
    if (answer.model.holds(round.differs)) return false;
    std::erase_if(kept, [&](size_t i) { return !answer.model.holds(guesses[i].next); });
  }
  return false;
}

}  // namespace

bool Induction::holds(Comparison& comparison, unsigned steps) {
  const Registers first = comparison.first_registers();
  const Registers now = comparison.any_registers();
  Registers next = now;
  const ComparedRound round = comparison.step(0, next);
  if (now.size() > kMostRegisters) return false;

  std::vector<Guess> literals;
  std::vector<std::pair<Guess, Type>> values;
  std::set<unsigned> seen;
  for (size_t i = 0; i < now.size(); ++i) {
    if (!seen.insert(now[i].value.id()).second) continue;
    const Guess held{first[i].value, now[i].value, next[i].value};
    if (now[i].type.is_none()) {
      literals.insert(literals.end(), {held, {!held.first, !held.now, !held.next}});
    } else {
      values.emplace_back(held, now[i].type);
    }
  }
  const size_t registers = values.size();
  for (size_t i = 0; i < round.arguments.size(); ++i) {
    const Item& item = comparison.instance.items[comparison.sides.arguments[i]];
    const Expr value = round.arguments[i].value;
    if (item.kind == Item::Kind::immediate) values.push_back({{value, value, value}, item.type});
  }

  const std::vector<Guess> guesses = guess_relations(literals, values, registers);
  std::vector<size_t>& kept = survivors_[guesses.size()];
  if (!kept.empty() && settle(comparison, round, guesses, kept, steps)) return true;
  kept.resize(guesses.size());
  std::iota(kept.begin(), kept.end(), 0);
  return settle(comparison, round, guesses, kept, steps);
}

}  // namespace graft::prover
