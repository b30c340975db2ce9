#include "prover/proof/induction.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace graft::prover {
namespace {

using smt::Expr;
using smt::Fn;

/// With more truth registers than this, only clauses of two are guessed.
constexpr size_t kMostForTriples = 8;
constexpr size_t kMostRegisters = 48;
constexpr size_t kNone = SIZE_MAX;
constexpr size_t kMostParts = 24;
constexpr int kMostQuestions = 400;

/// A formula, said of the first round, and of three rounds in a row.
struct Guess {
  Expr first;
  Expr earlier;
  Expr now;
  Expr next;
  std::array<size_t, 3> stronger{kNone, kNone, kNone};  // guesses that each imply this one
};

template <typename Join>
Guess combine(const Guess& a, const Guess& b, const Join& join) {
  return {join(a.first, b.first), join(a.earlier, b.earlier), join(a.now, b.now),
          join(a.next, b.next)};
}

Guess either(const Guess& a, const Guess& b) {
  return combine(a, b, [](Expr x, Expr y) { return x || y; });
}

Expr at_most(Expr a, Expr b) { return !apply(Fn::signed_less, b, a); }

std::array<int64_t, 3> bounds_of(Type type) {
  const int64_t lowest = wrap(uint64_t{1} << (type.width() - 1), type.width());
  return {0, lowest, ~lowest};
}

class Guesser {
 public:
  Guesser(const Comparison& comparison, const Registers& first, const Registers& earlier,
          const Registers& now, const Registers& next) {
    // Both sides share the registers of an op that the rewrite does not touch.
    std::set<unsigned> seen;
    for (size_t i = 0; i < now.size(); ++i) {
      if (!seen.insert(earlier[i].value.id()).second) continue;
      const Guess held{first[i].value, earlier[i].value, now[i].value, next[i].value};
      if (now[i].type.is_none()) {
        all.insert(all.end(), {held, {!held.first, !held.earlier, !held.now, !held.next}});
      } else {
        values_.emplace_back(held, now[i].type);
      }
    }
    literals_ = all.size();
    registers_ = values_.size();
    for (size_t i = 0; i < registers_; ++i) {
      const auto [held, type] = values_[i];
      if (type.is_boolean()) add_constant(number_like(held.now, 1), type);
    }
    for (const Premises::Constant& answer : comparison.premises().answers()) {
      add_constant(answer.value, answer.type);
    }
  }

  void add_constant(Expr value, Type type) {
    const auto is_it = [&](const auto& known) { return known.first.now.is(value); };
    if (std::ranges::none_of(values_, is_it))
      values_.push_back({{value, value, value, value}, type});
  }

  /// A register and its negation stand side by side.
  void guess_clauses() {
    std::map<std::pair<size_t, size_t>, size_t> pairs;
    for (size_t a = 0; a < literals_; ++a) {
      for (size_t b = (a | 1) + 1; b < literals_; ++b) {
        pairs[{a, b}] = add(either(all[a], all[b]), {a, b, kNone});
      }
    }
    if (literals_ > 2 * kMostForTriples) return;
    for (const auto& [pair, index] : pairs) {
      for (size_t c = (pair.second | 1) + 1; c < literals_; ++c) {
        add(either(all[index], all[c]),
            {index, pairs.at({pair.first, c}), pairs.at({pair.second, c})});
      }
    }
  }

  /// That two registers always hold the same.
  void guess_copies() {
    for (size_t a = 0; a < literals_; a += 2) {
      for (size_t b = a + 2; b < literals_; b += 2)
        all.push_back(combine(all[a], all[b], smt::same));
    }
    for_each_pair([&](const Guess& a, const Guess& b, Type, bool both_change) {
      if (both_change) all.push_back(combine(a, b, smt::same));
    });
  }

  void guess_equalities() {
    for_each_pair([&](const Guess& a, const Guess& b, Type, bool) {
      const Guess equal = combine(a, b, smt::same);
      for (size_t c = 0; c < literals_; ++c) add(either(all[c], equal), {c, kNone, kNone});
    });
  }

  /// That one register is the sum of two others, less zero or a limit of their type.
  void guess_sums() {
    const auto plus = [](Expr x, Expr y) { return apply(Fn::add, x, y); };
    for_each_pair([&](const Guess& a, const Guess& b, Type type, bool both_change) {
      if (!both_change || !type.is_integer() || type.is_boolean()) return;
      const Guess sum = combine(a, b, plus);
      for (const auto& [c, its_type] : std::span(values_).first(registers_)) {
        if (its_type != type || &c == &a || &c == &b) continue;
        for (const int64_t bound : bounds_of(type)) {
          add_in_loops(combine(sum, c, [&](Expr x, Expr y) {
            return same(x, bound == 0 ? y : plus(y, number_like(y, bound)));
          }));
        }
      }
    });
  }

  void guess_orders(std::span<const Premises::Constant> divisors) {
    for (size_t i = 0; i < registers_; ++i) {
      const auto [held, type] = values_[i];
      if (!type.is_integer() || type.is_boolean()) continue;
      for (const int64_t bound : bounds_of(type)) add_constant(number_like(held.now, bound), type);
    }
    for_each_pair([&](const Guess& a, const Guess& b, Type type, bool both_change) {
      if (!type.is_integer() || type.is_boolean()) return;
      add_both_ways(a, b, at_most);
      std::set<unsigned> seen;
      for (const Premises::Constant& divisor : divisors) {
        if (!both_change || divisor.type != type || !seen.insert(divisor.value.id()).second)
          continue;
        const Expr by = divisor.value;
        const Expr size = choose(at_most(number_like(by, 0), by), by, apply(Fn::neg, by));
        add_both_ways(a, b, [&](Expr x, Expr y) {
          return !nonzero(apply(Fn::urem, apply(Fn::sub, x, y), size));
        });
      }
    });
  }

  std::vector<Guess> all;

 private:
  size_t add(Guess guess, std::array<size_t, 3> stronger) {
    guess.stronger = stronger;
    all.push_back(guess);
    return all.size() - 1;
  }

  /// For the rounds in which some truth register is set, as one is while a loop runs.
  void add_in_loops(const Guess& related) {
    for (size_t c = 1; c < literals_; c += 2) add(either(all[c], related), {c, kNone, kNone});
  }

  template <typename Relation>
  void add_both_ways(const Guess& a, const Guess& b, const Relation& relation) {
    add_in_loops(combine(a, b, relation));
    add_in_loops(combine(b, a, relation));
  }

  /// Of a register and another value of its type.
  template <typename Visit>
  void for_each_pair(const Visit& visit) const {
    for (size_t a = 0; a < registers_; ++a) {
      for (size_t b = a + 1; b < values_.size(); ++b) {
        if (values_[a].second != values_[b].second) continue;
        visit(values_[a].first, values_[b].first, values_[a].second, b < registers_);
      }
    }
  }

  std::vector<std::pair<Guess, Type>> values_;  // the registers, and then constants
  size_t registers_ = 0;
  size_t literals_ = 0;  // the first guesses
};

/// Drops guesses from `kept` until the others are an invariant. False if that proves too little.
bool settle(Expr assumed, Expr wrong, std::span<const Guess> guesses, std::vector<size_t>& kept,
            const Induction::Solve& solve) {
  std::erase_if(kept, [&](size_t i) { return !guesses[i].first.is_true(); });
  for (int question = 0; question < kMostQuestions; ++question) {
    Expr given = assumed;
    Expr broken = wrong;
    const auto is_kept = [&](size_t i) { return std::ranges::binary_search(kept, i); };
    for (const size_t i : kept) {
      if (std::ranges::any_of(guesses[i].stronger, is_kept)) continue;
      given = given && guesses[i].earlier && guesses[i].now;
      broken = broken || !guesses[i].next;
    }
    const smt::Answer answer = solve(given && broken);
    if (!answer.is_found()) return answer.is_impossible();
    if (answer.model.holds(wrong)) return false;
    std::erase_if(kept, [&](size_t i) { return !answer.model.holds(guesses[i].next); });
  }
  return false;
}

}  // namespace

bool counts_at_a_distance(const Instance& instance) {
  const auto ops = instance.all_ops();
  return std::ranges::any_of(ops, [&](const InstanceOp& loop) {
    return loop.op == Op::loop_control && std::ranges::any_of(ops, [&](const InstanceOp& op) {
             return (op.op == Op::add || op.op == Op::sub) && op.results[0] == loop.operands[2];
           });
  });
}

bool Induction::holds(Comparison& comparison, Guesses guesses, const Solve& solve) {
  const Registers first = comparison.first_registers();
  const Registers earlier = comparison.any_registers();
  Registers now = earlier;
  const ComparedRound before = comparison.step(0, now);
  const Expr later = comparison.unknowns.flag("later");
  Expr changed = comparison.unknowns.context.truth(false);
  for (size_t i = 0; i < now.size(); ++i) {
    changed = changed || !same(now[i].value, earlier[i].value);
    now[i].value = choose(later, now[i].value, first[i].value);
  }
  Registers next = now;
  const ComparedRound round = comparison.step(1, next);
  const Expr assumed = comparison.assumed() &&
                       implies(later, changed && before.assumed && !before.wrong) && round.assumed;
  const bool guesses_at_once = needs_guesses_ && now.size() <= kMostRegisters;
  if (!guesses_at_once && solve(assumed && round.wrong).is_impossible()) return true;
  if (now.size() > kMostRegisters) return false;

  const auto holds_under = [&](const Guesser& guesser, Expr given, size_t part) {
    std::vector<size_t>& survivors = survivors_[{guesser.all.size(), part}];
    std::vector<size_t> kept = survivors;
    if (!kept.empty() && settle(given, round.wrong, guesser.all, kept, solve)) return true;
    kept.resize(guesser.all.size());
    std::iota(kept.begin(), kept.end(), 0);
    if (!settle(given, round.wrong, guesser.all, kept, solve)) return false;
    survivors = std::move(kept);
    return true;
  };
  needs_guesses_ = true;
  if (!needs_more_than_copies_) {
    Guesser few(comparison, first, earlier, now, next);
    few.guess_copies();
    if (holds_under(few, assumed, kMostParts)) return true;
    needs_more_than_copies_ = true;
  }

  Guesser guesser(comparison, first, earlier, now, next);
  for (size_t i = 0; i < round.arguments.size(); ++i) {
    const Item& item = comparison.instance.items[comparison.sides.arguments[i]];
    if (item.kind == Item::Kind::immediate)
      guesser.add_constant(round.arguments[i].value, item.type);
  }
  guesser.guess_clauses();
  guesser.guess_equalities();
  if (guesses == Guesses::sums) guesser.guess_sums();
  if (guesses == Guesses::orders) {
    const Bytecode& program = comparison.matched_program();
    for (const Immediate& literal : program.immediates) {
      if (!literal.is_number()) continue;
      guesser.add_constant(comparison.unknowns.context.number(literal), literal.type);
    }
    guesser.guess_orders(comparison.premises().divisors());
  }

  if (guesses != Guesses::orders) return holds_under(guesser, assumed, 0);
  // Conditions with `||` need another invariant for each set of terms that answer.
  Expr left = comparison.assumed();
  for (size_t part = 0; part < kMostParts; ++part) {
    const smt::Answer answer = solve(left);
    if (!answer.is_found()) return answer.is_impossible();
    Expr these = comparison.unknowns.context.truth(true);
    for (const Expr answered : comparison.premises().answered()) {
      if (answer.model.holds(answered)) these = these && answered;
    }
    if (!holds_under(guesser, assumed && left && these, part)) return false;
    left = left && !these;
  }
  return false;
}

}  // namespace graft::prover
