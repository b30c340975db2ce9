#include "prover/proof/induction.h"

#include <numeric>
#include <utility>

#include "prover/proof/search.h"

namespace graft::prover {
namespace {

using smt::Answer;
using smt::Expr;
using smt::Fn;

constexpr int kFreeRounds = 2;
constexpr int kSteadyRound = kFreeRounds;  // names the inputs of all later rounds
constexpr int kTriesPerLength = 3;
constexpr size_t kLeapSamples = 2048;
constexpr Type kCount = Type::integer(64);

class Leap {
 public:
  explicit Leap(Comparison& comparison) : comparison_(comparison) {
    start_ = comparison.first_registers();
    reached_ = comparison.assumed();
    for (int number = 0; number < kFreeRounds; ++number) {
      rounds_.push_back(comparison.step(number, start_));
      reached_ = reached_ && rounds_.back().assumed;
    }
    second_ = start_;
    rounds_.push_back(comparison.step(kSteadyRound, second_));
  }

  std::optional<Counterexample> find(unsigned steps) {
    smt::Unknowns& unknowns = comparison_.unknowns;
    const Expr length = unknowns.value("leap", kCount);
    const auto count = [&](int64_t rounds) { return number_like(length, rounds); };
    Registers state = moved(start_, length);
    rounds_.push_back(comparison_.step(kSteadyRound, state));
    Expr wanted = reached_ && nonzero(length) && rounds_.back().assumed && rounds_.back().wrong;
    wanted = wanted && is_regular(count(0));
    wanted = wanted && is_regular(apply(Fn::sub, length, count(1)));
    Answer sampled = sample(length, wanted);
    // Short leaps first, as they are easier to find and to follow.
    for (const int bits : {8, 13, 17, 33, 62}) {
      const Expr is_short = apply(Fn::unsigned_less, length, count(int64_t{1} << bits));
      for (int tries = 0; tries < kTriesPerLength; ++tries) {
        Answer found = std::exchange(sampled, {});
        if (!found.is_found()) found = unknowns.context.solve(wanted && is_short, steps);
        if (found.kind == Answer::Kind::gave_up) return std::nullopt;
        if (found.is_impossible()) break;
        const smt::Model model = unknowns.model(unknowns.words_in(found.model));
        if (!model.holds(wanted)) return std::nullopt;
        const Expr pinned = unknowns.pinned_to(model);
        const Expr skipped = unknowns.context.unknown("skipped", kCount);
        const Answer gap = unknowns.context.solve(
            pinned && apply(Fn::unsigned_less, skipped, length) && !is_regular(skipped), steps);
        if (gap.kind == Answer::Kind::gave_up) return std::nullopt;
        if (gap.is_impossible()) {
          rounds_.back().before.number += model.number(length, kCount).integer();
          return describe_counterexample(comparison_, rounds_, {&model, 1});
        }
        const Expr irregular = gap.model.evaluate(skipped);
        wanted =
            wanted && implies(apply(Fn::unsigned_less, irregular, length), is_regular(irregular));
      }
    }
    return std::nullopt;
  }

 private:
  /// A leap over a sum of inputs is a product of two unknowns, which is hard for the solver. So
  /// this samples one that ends in a difference, and bisects it to where that begins.
  Answer sample(Expr length, Expr wanted) const {
    const smt::Unknowns& unknowns = comparison_.unknowns;
    const Expr differs = reached_ && rounds_.back().assumed && rounds_.back().wrong;
    const Answer far = try_samples(unknowns, differs, differs, kLeapSamples).wrong;
    if (!far.is_found()) return {};
    std::vector<Word> words = unknowns.words_in(far.model);
    Word& leap = words[unknowns.number_of(length)];
    for (Word right = 0, wrong = leap & INT64_MAX; (leap = wrong) - right > 1;) {
      leap = std::midpoint(right, wrong);
      (unknowns.model(words).holds(differs) ? wrong : right) = leap;
    }
    const smt::Model model = unknowns.model(words);
    return model.holds(wanted) ? Answer{Answer::Kind::found, model} : Answer();
  }

  /// The state this many steady rounds later, if they are regular.
  Registers moved(Registers state, Expr rounds) const {
    for (size_t i = 0; i < state.size(); ++i) {
      if (!state[i].type.is_integer() && !state[i].type.is_address()) continue;
      const Expr change = apply(Fn::sub, second_[i].value, start_[i].value);
      const Expr distance = apply(Fn::mul, resize(rounds, change.width()), change);
      state[i].value = apply(Fn::add, state[i].value, distance);
    }
    return state;
  }

  /// Whether the steady round of this number is allowed, and changes the state as the first did.
  Expr is_regular(Expr round) {
    Registers state = moved(start_, round);
    const Registers expected = moved(state, number_like(round, 1));
    Expr regular = comparison_.step(kSteadyRound, state).assumed;
    for (size_t i = 0; i < state.size(); ++i) {
      regular = regular && same(state[i].value, expected[i].value);
    }
    return regular;
  }

  Comparison& comparison_;
  std::vector<ComparedRound> rounds_;
  Registers start_;   // of the first steady round
  Registers second_;  // and of the one after it
  Expr reached_;
};

}  // namespace

std::optional<Counterexample> find_late_difference(Comparison& comparison, unsigned steps) {
  return Leap(comparison).find(steps);
}

}  // namespace graft::prover
