// A rule is proved shape by shape, from the cheapest means to the dearest. Most shapes hold with
// their hard ops left uninterpreted, for all integer widths at once. One that does not is searched
// for a counterexample in the common types, and then put to the solver exactly, width by width.
// Only an exact formula can refute a rule, and a proof needs every case of every shape. What the
// solver leaves open is computed: on many samples, on all values, or for millions of rounds.
#include "prover/proof/prove.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>
#include <climits>
#include <set>
#include <utility>

#include "engine/rules/named_pattern.h"
#include "engine/rules/traits.h"
#include "prover/proof/few_values.h"
#include "prover/proof/induction.h"
#include "prover/proof/search.h"
#include "prover/smt/any_width.h"
#include "support/text.h"

namespace graft::prover {
namespace {

using smt::Answer;
using smt::Expr;
using Guesses = Induction::Guesses;
using Result = Proof::Result;

constexpr size_t kMostShapes = 20'000;
constexpr size_t kMostCases = 60'000;
constexpr size_t kMostWithoutInduction = 6;  // of these, so many are searched further
constexpr int kSampledDepth = 3;
constexpr int kShallowDepth = 4;
constexpr int kDepth = 8;
constexpr double kSolverSteps = 1'500'000;
// These are multiples of those steps: for one exact question, for all questions about single
// cases of a rule, and for all those of induction.
constexpr unsigned kHardQuestion = 2;
constexpr unsigned kQuestionsPerRule = 16;
constexpr unsigned kInductionsPerRule = 20;
constexpr unsigned kPlainSteps = 30'000;
constexpr size_t kSamples = 1024;  // for each of the first cases
constexpr size_t kFullySampled = 12;
constexpr size_t kFewestSamples = 32;
constexpr size_t kMostSampledLoops = 150;
constexpr double kManySamples = 1 << 20;  // half of what is left goes to each case without a proof
constexpr unsigned kFewBits = 14;         // of inputs, which are tried sooner than a solver starts
/// For all cases of a rule, as Circuit::cost counts. It is a quarter if no proof can come of it.
constexpr double kSweepCost = 0x1p32 * 64;
constexpr uint64_t kQuickSweepCost = 1 << 25;
constexpr size_t kRuns = 32;
constexpr int64_t kRounds = 4'000;
constexpr size_t kLongRuns = 4;
/// Beyond 2^24, where an f32 stops counting and a sum of bytes leaves an i32.
constexpr double kLongRounds = 20'000'000;

/// The first rounds of a comparison.
struct Unrolled {
  Unrolled(Comparison& comparison, int depth) {
    Registers registers = comparison.first_registers();
    stateful = !registers.empty();
    Expr so_far = comparison.assumed();
    wrong = comparison.unknowns.context.truth(false);
    for (int number = 0; number < (stateful ? depth : 1); ++number) {
      rounds.push_back(comparison.step(number, registers));
      so_far = so_far && rounds.back().assumed;
      if (number == 0) possible = so_far;
      wrong = wrong || (so_far && rounds.back().wrong);
    }
  }

  std::vector<ComparedRound> rounds;
  bool stateful = false;
  Expr possible;
  Expr wrong;
};

struct Case {
  Instance instance;
  Sides sides;
};

std::optional<std::string> lack_of_meaning(const Graph& graph) {
  try {
    const Bytecode program(graph);
    return std::nullopt;
  } catch (const Error& error) {
    const std::string_view message = error.what();
    return std::string(message.substr(message.find(": ") + 2));
  }
}

unsigned total_width(const Instance& instance) {
  unsigned bits = 0;
  for (const Item& item : instance.items) bits += item.type.is_none() ? 0 : item.type.width();
  return bits;
}

/// The bits of its widest number.
unsigned widest(const Instance& instance) {
  unsigned bits = 1;
  for (const Item& item : instance.items) {
    if (item.type.is_number()) bits = std::max(bits, item.type.width());
  }
  return bits;
}

/// Of the values that a graph gives it.
unsigned input_bits(const Instance& instance) {
  unsigned bits = 0;
  for (const Item& item : instance.items) {
    if (item.is_given()) bits += item.type.width();
  }
  return bits;
}

bool is_stand_in(Type type) { return type.is_integer() && smt::is_stand_in(type.width()); }

bool has_stand_in(const Instance& instance) {
  return std::ranges::any_of(instance.items, is_stand_in, &Item::type);
}

/// With small real widths in the order of its stand-ins, as close as can be.
Instance narrowed(Instance instance) {
  for (Item& item : instance.items) {
    if (!is_stand_in(item.type)) continue;
    item.type = Type::integer(8 + item.type.width() - smt::kFirstStandIn);
  }
  return instance;
}

/// Whether the text has a number or a type that could be taken for one of a stand-in.
bool clashes_with_stand_ins(const Instance& shape) {
  bool clashes = false;
  const auto note = [&](const Immediate& literal) {
    clashes |= is_stand_in(literal.type) || (literal.kind == Immediate::Kind::integer &&
                                             smt::is_too_large_for_stand_ins(literal.integer()));
  };
  const std::function<void(const Expression&)> note_all = [&](const Expression& expression) {
    for_each_part(expression, [&](const Expression& part) {
      note(part.literal);
      if (part.pattern == nullptr) return;
      for (const NamedPattern::Alternative& alternative : part.pattern->alternatives) {
        for (const Condition& inner : alternative.netlist.conditions) note_all(inner.expression);
      }
    });
  };
  for (const Variable& variable : shape.rule->variables) clashes |= is_stand_in(variable.type);
  for (const Item& item : shape.items) {
    if (item.expression != nullptr) note_all(*item.expression);
  }
  for (const Condition& condition : shape.rule->conditions) {
    note_all(condition.expression);
    for (const OpForm& form : condition.ops) {
      for (const Operand& operand : form.operands) note_all(operand.computed);
    }
  }
  for (const InstanceOp& op : shape.all_ops()) {
    for (const BodyStep& step : shape.info(op).body) {
      clashes |= is_stand_in(step.type);
      for (const BodyStep::Input& input : step.inputs) note(input.literal);
      clashes |= std::ranges::any_of((*shape.ops)[step.op].table, is_stand_in, &Immediate::type);
    }
    clashes |= std::ranges::any_of(shape.info(op).table, is_stand_in, &Immediate::type);
  }
  return clashes;
}

/// Whether no bit of a value depends on a higher one. Then what holds at 64 bits holds at fewer.
bool follows_from_widest(const Instance& shape) {
  const auto carries_upwards = [](Op op) {
    return (op >= Op::add && op <= Op::mul) || (op >= Op::and_ && op <= Op::xor_);
  };
  const auto is_such = [&](const InstanceOp& op) {
    const std::vector<BodyStep>& body = shape.info(op).body;
    return body.empty() ? carries_upwards(op.op)
                        : std::ranges::all_of(body, carries_upwards, &BodyStep::op);
  };
  return shape.rule->conditions.empty() && std::ranges::all_of(shape.all_ops(), is_such) &&
         std::ranges::count(shape.items, Item::Kind::computed, &Item::kind) == 0;
}

class Prover {
 public:
  Prover(Instances shapes, Flow flow, double effort)
      : shapes_(std::move(shapes)),
        flow_(flow),
        effort_(std::min(effort, 1e6)),
        steps_(static_cast<unsigned>(std::min(kSolverSteps * effort, 1e9))) {}

  Proof run() {
    std::vector<const Instance*> open;
    for (const Instance& shape : shapes_.all) {
      if (!holds_in_general(shape)) open.push_back(&shape);
      if (stopped_) return proof_;
    }
    // Narrow types first, where the solver finds a counterexample soonest.
    for (const Instance* shape : open) {
      for_each_typing(*shape, Widths::common, [&](const Instance& one) { return put_off(one); });
    }
    std::ranges::stable_sort(later_, {}, [](const Case& one) { return total_width(one.instance); });
    for (const Case& one : later_) {
      if (!stopped_) solve(one);
    }
    for (const Instance* shape : open) {
      if (follows_from_widest(*shape) && limit_.empty()) continue;
      for_each_typing(*shape, Widths::all, [&](const Instance& one) { return try_width(one); });
    }
    for (const Case& one : without_induction_) search_deeper(one);
    auto budget = static_cast<uint64_t>(kSweepCost * effort_ / (limit_.empty() ? 1 : 4));
    for (const Case& one : std::exchange(to_sweep_, {})) {
      Comparison exact(one.instance, one.sides, context_, Abstraction::none);
      if (!stopped_ && !holds_on_all_values(exact, Unrolled(exact, 1), budget)) give_up(exact);
    }
    return stopped_ ? proof_ : conclude();
  }

 private:
  enum class Shortcut : uint8_t { integers, few_values, opaque_shifts, hard_ops, each_count };

  /// Nothing if no graph has the instance. One whose new ops have no meaning is refuted.
  std::optional<Case> case_of(const Instance& instance) {
    if (++attempts_ > kMostCases) limit_ = fmt::format("it has more than {} cases", kMostCases);
    std::optional<Sides> sides = sides_of(instance);
    if (!sides || lack_of_meaning(sides->before.graph)) {
      cannot_run_ |= sides.has_value();
      return std::nullopt;
    }
    if (const auto lack = lack_of_meaning(sides->after.graph)) {
      refute({"it makes an op without a meaning", "  " + *lack});
      return std::nullopt;
    }
    if (!has_stand_in(instance)) tried_bits_.insert(widest(instance));
    return Case{instance, std::move(*sides)};
  }

  bool goes_on() const { return !stopped_ && attempts_ <= kMostCases; }

  /// False if the shape needs each width on its own.
  bool holds_in_general(const Instance& shape) {
    if (clashes_with_stand_ins(shape)) return false;
    return for_each_typing(shape, Widths::stand_ins, [&](const Instance& instance) {
      const std::optional<Case> one = case_of(instance);
      if (!one) return goes_on();
      const bool done = holds(*one, Abstraction::any_width);
      if (!done && !has_stand_in(instance)) return put_off(instance);
      ++cases_;
      if (done) return goes_on();
      for_each_typing(shape, Widths::common, [&](const Instance& common) {
        if (const std::optional<Case> real = case_of(common)) sample(*real);
        return goes_on();
      });
      if (!stateful_ || stopped_) return false;
      if (const std::optional<Case> small = case_of(narrowed(instance))) {
        holds_to(kShallowDepth, *small, steps_ / 4);
      }
      return !stopped_ && holds_with_more_guesses(*one, Abstraction::any_width);
    });
  }

  bool holds_with_more_guesses(const Case& one, Abstraction abstraction) {
    while (stateful_ && guesses_ != Guesses::orders) {
      const bool sums = guesses_ == Guesses::equalities && counts_at_a_distance(one.instance);
      guesses_ = sums ? Guesses::sums : Guesses::orders;
      if (holds(one, abstraction)) return true;
    }
    return false;
  }

  bool holds(const Case& one, Abstraction abstraction) {
    Comparison comparison(one.instance, one.sides, context_, abstraction);
    const bool any_width = abstraction == Abstraction::any_width;
    contracts_.merge(comparison.premises().contracts());
    lines_up_ &= comparison.is_complete();
    stateful_ = !comparison.first_registers().empty();
    if (comparison.assumed().is_false()) return true;
    if (!stateful_) {
      const Expr wrong = Unrolled(comparison, 1).wrong;
      if (!any_width) return is_impossible(simplify(wrong));
      return ask(wrong, steps_ / 4, true).is_impossible();
    }
    by_induction_ = true;
    return induction_.holds(comparison, guesses_, [&](Expr formula) {
      if (spent_on_induction_ > uint64_t{steps_} * kInductionsPerRule) return Answer();
      const uint64_t before = context_.spent();
      Answer answer = ask(formula, steps_, any_width, true);
      spent_on_induction_ += context_.spent() - before;
      return answer;
    });
  }

  /// Samples find most faults at once. True if there is nothing left to show.
  bool sample(const Case& one) {
    Comparison comparison(one.instance, one.sides, context_, Abstraction::none);
    const Unrolled first(comparison, kSampledDepth);
    const Expr wrong = simplify(first.wrong);
    met_premises_ |= first.possible.is_true();
    if (wrong.is_false()) return !first.stateful;
    if (!sampled_.insert(wrong.id()).second) return false;
    const bool fully = sampled_.size() <= kFullySampled;
    sample(comparison, first, fully ? kSamples : kFewestSamples);
    if (first.stateful && fully) run_long(one, kRuns, kRounds);
    return false;
  }

  void sample(const Comparison& exact, const Unrolled& unrolled, size_t count) {
    const Sampling found = try_samples(exact.unknowns, unrolled.wrong, unrolled.possible, count);
    met_premises_ |= found.met_premises;
    holds_by(found.wrong, exact, unrolled);
  }

  void run_long(const Case& one, size_t runs, int64_t rounds) {
    if (stopped_) return;
    Comparison exact(one.instance, one.sides, context_, Abstraction::none);
    if (auto found = try_long_runs(exact, runs, rounds)) refute(std::move(*found));
  }

  bool holds_on_all_values(const Comparison& exact, const Unrolled& once, uint64_t& budget) {
    return holds_by(try_all_values(exact.unknowns, once.wrong, budget), exact, once);
  }

  bool put_off(const Instance& instance) {
    std::optional<Case> one = goes_on() ? case_of(instance) : std::nullopt;
    cases_ += one ? 1 : 0;
    if (one && !sample(*one)) later_.push_back(std::move(*one));
    return goes_on();
  }

  /// Once a case has no proof, only narrower ones can add to what is known.
  bool is_hopeful(const Case& one) const {
    return limit_.empty() || (without_induction_.empty() && widest(one.instance) < unproved_bits_);
  }

  bool try_width(const Instance& instance) {
    const std::optional<Case> one = goes_on() ? case_of(instance) : std::nullopt;
    cases_ += one ? 1 : 0;
    if (one && is_hopeful(*one)) solve(*one);
    if (one && !is_hopeful(*one) && !stopped_) sample(*one);
    // Without a proof in reach, the widths of a loop are too dear to sample them all.
    return goes_on() && (without_induction_.empty() || sampled_.size() < kMostSampledLoops);
  }

  void solve(const Case& one) {
    Comparison exact(one.instance, one.sides, context_, Abstraction::none);
    if (!exact.first_registers().empty()) {
      if (!simplify(exact.assumed()).is_false()) solve_by_induction(one);
      return;
    }
    const Unrolled once(exact, 1);
    const unsigned bits = input_bits(one.instance);
    // Many cases are one formula, such as those that differ in the spelling of a word.
    if (!solved_.insert(once.wrong.id()).second || simplify(once.wrong).is_false()) return;
    uint64_t budget = kQuickSweepCost;
    if (bits <= kFewBits && (holds_on_all_values(exact, once, budget) || stopped_)) return;
    const uint64_t before = context_.spent();
    const bool done = is_hopeful(one) && (holds_by_shortcut(one, exact, once) || stopped_ ||
                                          holds_to(1, one, steps_left(steps_ * kHardQuestion)));
    spent_on_cases_ += context_.spent() - before;
    if (done || stopped_) return;
    sample(exact, once, std::max(kSamples, many_samples_ /= 2));
    if (bits > kMostSweptBits) return give_up(exact);
    to_sweep_.push_back(one);
  }

  /// The cases of a rule are alike, so what has worked last is tried first.
  bool holds_by_shortcut(const Case& one, const Comparison& exact, const Unrolled& once) {
    const auto impossible = [&](Expr formula) { return is_impossible(formula); };
    const auto found = std::ranges::find_if(shortcuts_, [&](Shortcut shortcut) {
      switch (shortcut) {
        case Shortcut::few_values:
          return few_values_.rule_out(exact, once.rounds[0], once.wrong, impossible);
        case Shortcut::opaque_shifts:
          return holds(one, Abstraction::shifts);
        case Shortcut::hard_ops:
          return holds(one, Abstraction::hard_ops);
        case Shortcut::integers:  // where products and quotients by numbers are linear
          return holds_by(context_.solve_over_integers(once.wrong, steps_left(steps_ / 16), false),
                          exact, once);
        default:
          Comparison easier(one.instance, one.sides, context_, Abstraction::hard_ops);
          return rule_out_each_count(easier, Unrolled(easier, 1).wrong, impossible);
      }
    });
    if (found == shortcuts_.end()) return false;
    std::rotate(shortcuts_.begin(), found, found + 1);
    return true;
  }

  void solve_by_induction(const Case& one) {
    stateful_ = true;
    if (without_induction_.empty() && holds(one, Abstraction::hard_ops)) return;
    if (holds_with_more_guesses(one, Abstraction::hard_ops)) return;
    limit_ = "induction over rounds fails";
    if (without_induction_.size() < kMostWithoutInduction) without_induction_.push_back(one);
  }

  void give_up(const Comparison& exact) {
    if (widest(exact.instance) >= unproved_bits_) return;
    unproved_bits_ = widest(exact.instance);
    const bool calls = std::ranges::any_of(exact.unknowns.all(), &smt::Unknowns::Entry::function);
    limit_ = calls ? "it rests on what a math function computes"
                   : "the solver gave up in " + exact.instance.type_text();
  }

  void search_deeper(const Case& one) {
    int depth = 0;
    for (const int rounds : {1, 2, kShallowDepth, kDepth}) {
      if (stopped_ || !holds_to(rounds, one, steps_ / 4)) break;
      depth = rounds;
    }
    depth_ = std::min(depth_, depth);
    if (stopped_) return;
    Comparison exact(one.instance, one.sides, context_, Abstraction::none);
    if (auto found = find_late_difference(exact, steps_ / 2)) refute(std::move(*found));
    // The narrowest types overflow soonest, so the first case gets the longest runs.
    const double share = &one == without_induction_.data() ? 1 : 1.0 / 64;
    run_long(one, kLongRuns, static_cast<int64_t>(kLongRounds * effort_ * share) + 1);
  }

  bool holds_to(int depth, const Case& one, unsigned steps) {
    Comparison exact(one.instance, one.sides, context_, Abstraction::none);
    const Unrolled unrolled(exact, depth);
    const Expr wrong = simplify(unrolled.wrong);
    Answer answer = ask(wrong, steps, false);
    if (answer.kind == Answer::Kind::gave_up && !unrolled.stateful && limit_.empty()) {
      const Answer small = ask(wrong && exact.unknowns.are_small(), steps_ / 4, false);
      if (small.is_found()) answer = small;
    }
    return holds_by(answer, exact, unrolled);
  }

  /// Whether the answer is a proof. What it has found refutes the rule, if the exact formula
  /// agrees.
  bool holds_by(const Answer& answer, const Comparison& exact, const Unrolled& unrolled) {
    if (!answer.is_found()) return answer.is_impossible();
    const smt::Model model = exact.unknowns.model(exact.unknowns.words_in(answer.model));
    if (model.holds(unrolled.wrong))
      refute(describe_counterexample(exact, unrolled.rounds, {&model, 1}));
    return false;
  }

  void refute(Counterexample counterexample) {
    proof_ = {Result::refuted, std::move(counterexample.cause), std::move(counterexample.lines)};
    stopped_ = true;
  }

  /// For the next question about a case. Once a case has been too hard, the others get few.
  unsigned steps_left(unsigned wanted) const {
    const uint64_t all = uint64_t{steps_} * kQuestionsPerRule;
    const bool failed = !limit_.empty() || !to_sweep_.empty();
    const uint64_t left = all - std::min(all, spent_on_cases_);
    return static_cast<unsigned>(std::min<uint64_t>({left, wanted, failed ? steps_ / 8 : wanted}));
  }

  bool is_impossible(Expr formula) {
    // Several shortcuts can lead to one formula.
    if (too_hard_.contains(formula.id())) return false;
    if (ask(formula, steps_left(steps_ / 5), false).is_impossible()) return true;
    too_hard_.insert(formula.id());
    return false;
  }

  /// Many cases ask the same question, such as all those that differ only in an uninterpreted op.
  Answer ask(Expr formula, unsigned steps, bool any_width, bool inductive = false) {
    const std::pair key(formula.id(), any_width);
    if (formula.is_false() || impossible_.contains(key)) return {Answer::Kind::impossible};
    if (steps == 0) return {};
    const uint64_t before = context_.spent();
    Answer answer = any_width
                        ? context_.solve_over_integers(formula, steps, true)
                        : context_.solve(formula, steps, inductive ? steps / 4 : plain_steps_);
    // The widths of one shape are alike, so what the plain solver fails at once it will again.
    if (!any_width && !inductive && context_.spent() - before > kPlainSteps) plain_steps_ = 0;
    if (answer.is_impossible()) impossible_.insert(key);
    return answer;
  }

  /// False only if no graph can meet the premises of the shape with any of these types.
  bool may_match(const Instance& shape, Widths widths) {
    const bool any_width = widths == Widths::stand_ins;
    return !for_each_typing(shape, widths, [&](const Instance& instance) {
      const std::optional<Case> one = case_of(instance);
      if (!one) return goes_on();
      Comparison comparison(one->instance, one->sides, context_,
                            any_width ? Abstraction::any_width : Abstraction::hard_ops);
      const Expr possible = Unrolled(comparison, 1).possible;
      return goes_on() && ask(possible, steps_ / 8, any_width).is_impossible();
    });
  }

  bool may_match() {
    attempts_ = 0;
    return met_premises_ || !shapes_.complete ||
           std::ranges::any_of(shapes_.all, [&](const Instance& shape) {
             return (clashes_with_stand_ins(shape) || may_match(shape, Widths::stand_ins)) &&
                    may_match(shape, Widths::all);
           });
  }

  Proof conclude() {
    assert(to_sweep_.empty() && (!limit_.empty() || without_induction_.empty()));
    std::string note = limit_;
    const bool seen_all = shapes_.complete && attempts_ <= kMostCases && lines_up_;
    if (!may_match()) {
      if (flow_ == Flow::tokens && shapes_.all.empty()) {
        return {Result::open, "it matches no op that a wire paces"};
      }
      if (cannot_run_) return {Result::open, "it matches only ops that graft cannot run"};
      return {Result::vacuous, cases_ == 0 && !shapes_.all.empty()
                                   ? "it can never fire, as no well-typed graph matches it"
                                   : "it can never fire, as no graph can meet its conditions"};
    }
    if (!shapes_.complete) note = fmt::format("it has more than {} cases", kMostShapes);
    if (note.empty() && !lines_up_) note = "its streams need not line up in rounds";
    if (!without_induction_.empty() && depth_ > 0) {
      return {
          Result::sampled,
          fmt::format("no difference in the first {} rounds, nor in long runs; {}", depth_, note)};
    }
    if (!note.empty() && !met_premises_ && !sampled_.empty()) return {Result::open, note};
    // The widest of the widths that were tried below the first without a proof.
    const auto unproved = tried_bits_.lower_bound(unproved_bits_);
    if (seen_all && without_induction_.empty() && unproved != tried_bits_.begin() &&
        !note.empty()) {
      return {Result::sampled, fmt::format("proved up to {} bits, and beyond on sample values; {}",
                                           *std::prev(unproved), note)};
    }
    if (!note.empty()) return {Result::sampled, "on sample values; " + note};
    note = counted(cases_, "case");
    if (flow_ == Flow::tokens) note += ", on token streams";
    if (flow_ == Flow::control) note += ", on values alone";
    if (by_induction_) note += ", by induction";
    if (shapes_.bounded_lists) {
      note += fmt::format(", lists of up to {} more operands than needed",
                          spare_operands(*shapes_.all[0].rule, *shapes_.all[0].ops));
    }
    if (!contracts_.empty()) note += fmt::format("; assumes {}", fmt::join(contracts_, ", "));
    return {Result::proved, note};
  }

  const Instances shapes_;
  const Flow flow_;
  const double effort_;
  const unsigned steps_;
  const smt::Context context_;
  Induction induction_;
  FewValues few_values_;
  std::array<Shortcut, 5> shortcuts_{Shortcut::integers, Shortcut::few_values,
                                     Shortcut::opaque_shifts, Shortcut::hard_ops,
                                     Shortcut::each_count};
  Guesses guesses_ = Guesses::equalities;
  Proof proof_;
  std::vector<Case> later_;
  std::vector<Case> without_induction_;
  std::vector<Case> to_sweep_;  // the solver gave up, but their inputs are few enough to try all
  std::set<unsigned> sampled_;
  std::set<unsigned> tried_bits_;      // of the widest number of each case
  unsigned unproved_bits_ = UINT_MAX;  // the least of those without a proof
  std::set<std::pair<unsigned, bool>> impossible_;
  std::set<unsigned> solved_;  // or given up on
  std::set<unsigned> too_hard_;
  std::set<std::string> contracts_;
  std::string limit_;  // why there is no proof
  uint64_t spent_on_induction_ = 0;
  uint64_t spent_on_cases_ = 0;
  size_t many_samples_ = static_cast<size_t>(kManySamples * effort_);
  unsigned plain_steps_ = kPlainSteps;
  size_t attempts_ = 0;
  size_t cases_ = 0;
  int depth_ = kDepth;  // to which all cases without induction were searched
  bool stopped_ = false;
  bool stateful_ = false;  // the case that `holds` saw last
  bool by_induction_ = false;
  bool met_premises_ = false;
  bool lines_up_ = true;
  bool cannot_run_ = false;  // some graph that it matches
};

}  // namespace

Proof prove(const Rule& rule, std::shared_ptr<const OpTable> ops, Flow flow, double effort) {
  for (const auto* forms : {&rule.pattern, &rule.made}) {
    for (const OpForm& form : *forms) {
      for (const Op op : form.ops) {
        if (has_formula(op, *ops, flow)) continue;
        return {Result::open, fmt::format("{} has no formula {}", (*ops)[op].name,
                                          flow == Flow::rounds   ? "in rounds"
                                          : flow == Flow::tokens ? "on token streams"
                                                                 : "in control flow")};
      }
    }
  }
  if (flow == Flow::tokens && traits_of(rule, *ops).whole_graph) {
    return {Result::open, "the contracts of terms do not speak of token streams"};
  }
  try {
    return Prover(shapes_of(rule, std::move(ops), kMostShapes, flow), flow, effort).run();
  } catch (const Unpaced& error) {
    return {Result::open, error.what()};
  }
}

}  // namespace graft::prover
