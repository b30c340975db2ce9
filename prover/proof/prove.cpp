// A rule is proved shape by shape, from the cheapest means to the dearest. Most shapes hold with
// their hard ops left uninterpreted, for all integer widths at once. One that does not is searched
// for a counterexample in the common types, and then put to the solver exactly, width by width.
// Only an exact formula can refute a rule, and a proof needs every case of every shape.
#include "prover/proof/prove.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/rules/named_pattern.h"
#include "engine/rules/traits.h"
#include "prover/proof/few_values.h"
#include "prover/proof/induction.h"
#include "prover/proof/leap.h"
#include "prover/smt/any_width.h"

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
/// The exact questions about one rule may take as many steps as this many of the hardest.
constexpr unsigned kQuestionsPerRule = 2;
/// And this many more for each case, as every width has one.
constexpr unsigned kStepsPerCase = 150'000;
constexpr unsigned kStepsPerShape = 20'000;  // for a case with uninterpreted ops
/// The same for the questions of induction.
constexpr unsigned kInductionsPerRule = 20;
constexpr unsigned kPlainSteps = 30'000;
constexpr size_t kSamples = 200;  // for each of the first cases
constexpr size_t kFullySampled = 12;
constexpr size_t kFewestSamples = 6;
constexpr size_t kMostSampledLoops = 150;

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

  /// That the first difference is more than a new wait, which does harm only in some graphs.
  Expr surely_wrong(const smt::Context& context) const {
    Expr alike = possible;
    Expr sure = context.truth(false);
    for (const ComparedRound& round : rounds) {
      alike = alike && round.assumed;
      for (const Difference& one : round.differences) {
        if (one.kind != Difference::Kind::waits_more) sure = sure || (alike && one.happens);
      }
      alike = alike && !round.differs;
    }
    return wrong && sure;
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
    clashes |=
        is_stand_in(literal.type) ||
        (literal.kind == Immediate::Kind::integer &&
         (literal.integer() >= smt::kStandInNumbers || literal.integer() <= -smt::kStandInNumbers));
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
  for (const auto* ops : {&shape.matched, &shape.made}) {
    for (const InstanceOp& op : *ops) {
      for (const BodyStep& step : shape.info(op).body) {
        clashes |= is_stand_in(step.type);
        for (const BodyStep::Input& input : step.inputs) note(input.literal);
        for (const Immediate& entry : (*shape.ops)[step.op].table)
          clashes |= is_stand_in(entry.type);
      }
      for (const Immediate& entry : shape.info(op).table) clashes |= is_stand_in(entry.type);
    }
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
  return shape.rule->conditions.empty() && std::ranges::all_of(shape.matched, is_such) &&
         std::ranges::all_of(shape.made, is_such) &&
         std::ranges::count(shape.items, Item::Kind::computed, &Item::kind) == 0;
}

class Prover {
 public:
  Prover(Instances shapes, Flow flow, double effort)
      : shapes_(std::move(shapes)),
        flow_(flow),
        steps_(static_cast<unsigned>(std::min(kSolverSteps * effort, 4e9))) {}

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
      if (follows_from_widest(*shape)) continue;
      for_each_typing(*shape, Widths::all, [&](const Instance& one) { return try_width(one); });
    }
    for (const Case& one : without_induction_) search_deeper(one);
    return stopped_ ? proof_ : conclude();
  }

 private:
  /// Nothing if no graph has the instance. One whose new ops have no meaning is refuted.
  std::optional<Case> case_of(const Instance& instance) {
    if (++attempts_ > kMostCases) limit_ = fmt::format("it has more than {} cases", kMostCases);
    std::optional<Sides> sides = sides_of(instance, flow_);
    if (!sides || lack_of_meaning(sides->before.graph)) return std::nullopt;
    if (const auto lack = lack_of_meaning(sides->after.graph)) {
      proof_ = {Result::refuted, "", {{"it makes an op without a meaning", "  " + *lack}}};
      stopped_ = true;
      return std::nullopt;
    }
    return Case{instance, std::move(*sides)};
  }

  bool goes_on() const { return !stopped_ && attempts_ <= kMostCases; }

  /// False if the shape needs each width on its own.
  bool holds_in_general(const Instance& shape) {
    if (clashes_with_stand_ins(shape)) return false;
    return for_each_typing(shape, Widths::stand_ins, [&](const Instance& instance) {
      const std::optional<Case> one = case_of(instance);
      if (!one) return goes_on();
      allowance_ += kStepsPerShape;
      const bool done = holds(*one, Abstraction::any_width, guesses_);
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
      if (holds(one, abstraction, guesses_)) return true;
    }
    return false;
  }

  bool holds(const Case& one, Abstraction abstraction, Guesses guesses) {
    Comparison comparison(one.instance, one.sides, context_, abstraction);
    const bool any_width = abstraction == Abstraction::any_width;
    contracts_.merge(comparison.premises().contracts());
    if (!comparison.is_complete()) limit_ = "its streams need not line up in rounds";
    stateful_ = !comparison.first_registers().empty();
    if (comparison.assumed().is_false()) return true;
    if (!stateful_) {
      const Expr wrong = Unrolled(comparison, 1).wrong;
      const Answer answer =
          any_width ? ask(wrong, steps_ / 4, true) : ask(simplify(wrong), exact_steps() / 4, false);
      return answer.kind == Answer::Kind::impossible;
    }
    by_induction_ = true;
    return induction_.holds(comparison, guesses, [&](Expr formula) {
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
    const size_t count = sampled_.size() <= kFullySampled ? kSamples : kFewestSamples;
    Random random(1);
    for (size_t i = 0; i < count && !stopped_; ++i) {
      const smt::Model model = comparison.unknowns.sample(random, i >= count / 4);
      if (model.holds(wrong)) refute(comparison, first, model);
      met_premises_ = met_premises_ || model.holds(first.possible);
    }
    return false;
  }

  bool put_off(const Instance& instance) {
    std::optional<Case> one = goes_on() ? case_of(instance) : std::nullopt;
    cases_ += one ? 1 : 0;
    if (one && !sample(*one)) later_.push_back(std::move(*one));
    return goes_on();
  }

  bool is_plainly_right(const Case& one) const {
    Comparison exact(one.instance, one.sides, context_, Abstraction::none);
    if (!exact.first_registers().empty()) return simplify(exact.assumed()).is_false();
    return simplify(Unrolled(exact, 1).wrong).is_false();
  }

  bool try_width(const Instance& instance) {
    const std::optional<Case> one = goes_on() ? case_of(instance) : std::nullopt;
    cases_ += one ? 1 : 0;
    if (one && (!limit_.empty() || !is_plainly_right(*one))) {
      if (limit_.empty()) solve(*one);
      if (!limit_.empty() && !stopped_) sample(*one);
    }
    // Without a proof in reach, the widths of a loop are too dear to sample them all.
    return goes_on() && (without_induction_.empty() || sampled_.size() < kMostSampledLoops);
  }

  bool holds_for_few_values(const Case& one) {
    if (few_values_.is_exhausted()) return false;
    Comparison exact(one.instance, one.sides, context_, Abstraction::none);
    if (!exact.first_registers().empty()) return false;
    const Unrolled once(exact, 1);
    return few_values_.rule_out(exact, once.rounds[0], once.wrong, [&](Expr formula) {
      return ask(formula, std::min(exact_steps(), kStepsPerCase / 2), false).kind ==
             Answer::Kind::impossible;
    });
  }

  void solve(const Case& one) {
    if (limit_.empty()) allowance_ += kStepsPerCase;
    if (limit_.empty() && holds_for_few_values(one)) return;
    if (without_induction_.empty() && holds(one, Abstraction::hard_ops, guesses_)) return;
    if (holds_with_more_guesses(one, Abstraction::hard_ops)) return;
    if (stateful_) {
      limit_ = "induction over rounds fails";
      if (without_induction_.size() < kMostWithoutInduction) without_induction_.push_back(one);
    } else if (!holds_to(1, one, exact_steps()) && limit_.empty()) {
      limit_ = "the solver gave up in " + one.instance.type_text();
    }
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
  }

  bool holds_to(int depth, const Case& one, unsigned steps) {
    Comparison exact(one.instance, one.sides, context_, Abstraction::none);
    const Unrolled unrolled(exact, depth);
    const Expr wrong = simplify(unrolled.wrong);
    Answer answer = ask(wrong, steps, false);
    if (answer.kind == Answer::Kind::gave_up && !unrolled.stateful && limit_.empty()) {
      const Answer small = ask(wrong && exact.unknowns.are_small(), steps_ / 4, false);
      if (small.kind == Answer::Kind::found) answer = small;
    }
    if (answer.kind != Answer::Kind::found) return answer.kind == Answer::Kind::impossible;
    const smt::Model model = exact.unknowns.with_true_results(answer.model);
    if (model.holds(unrolled.wrong)) {
      refute(exact, unrolled, model);
    } else if (limit_.empty()) {
      limit_ = "it rests on what a math function computes";
    }
    return false;
  }

  /// A doubt must not hide a certain difference.
  void refute(const Comparison& exact, const Unrolled& unrolled, const smt::Model& model) {
    refute(describe_counterexample(exact, unrolled.rounds, model));
    if (proof_.result == Result::refuted || exact.approximate()) return;
    const Expr wanted = unrolled.surely_wrong(context_);
    const Answer answer = ask(wanted, steps_ / 4, false);
    if (answer.kind != Answer::Kind::found) return;
    const smt::Model sure = exact.unknowns.with_true_results(answer.model);
    if (sure.holds(wanted)) refute(describe_counterexample(exact, unrolled.rounds, sure));
  }

  void refute(Counterexample counterexample) {
    const Result result = counterexample.is_certain ? Result::refuted : Result::open;
    proof_ = {result, "the formulas leave a part of it open", std::move(counterexample)};
    stopped_ = true;
  }

  /// For the next exact question. Once one has been too hard, the others get less.
  unsigned exact_steps() const {
    const uint64_t all = uint64_t{steps_} * kQuestionsPerRule + allowance_;
    const uint64_t left = all - std::min(all, context_.spent() - spent_on_induction_);
    return static_cast<unsigned>(std::min<uint64_t>(left, limit_.empty() ? steps_ : steps_ / 8));
  }

  /// Many cases ask the same question, such as all those that differ only in an uninterpreted op.
  Answer ask(Expr formula, unsigned steps, bool any_width, bool inductive = false) {
    const std::pair key(formula.id(), any_width);
    if (formula.is_false() || impossible_.contains(key)) return {Answer::Kind::impossible};
    if (steps == 0) return {};
    const uint64_t before = context_.spent();
    Answer answer = any_width
                        ? context_.solve_at_any_width(formula, steps)
                        : context_.solve(formula, steps, inductive ? steps / 4 : plain_steps_);
    // The widths of one shape are alike, so what the plain solver fails at once it will again.
    if (!any_width && !inductive && context_.spent() - before > kPlainSteps) plain_steps_ = 0;
    if (answer.kind == Answer::Kind::impossible) impossible_.insert(key);
    return answer;
  }

  Proof conclude() const {
    if (cases_ == 0) return {Result::vacuous, "no well-typed graph matches it"};
    std::string note = limit_;
    if (!shapes_.complete) note = fmt::format("it has more than {} cases", kMostShapes);
    if (!without_induction_.empty() && depth_ > 0) {
      return {Result::sampled, fmt::format("no difference in {} rounds; {}", depth_, note)};
    }
    if (!note.empty() && !met_premises_ && !sampled_.empty()) return {Result::open, note};
    if (!note.empty()) return {Result::sampled, "on sample values; " + note};
    note = fmt::format("{} case{}", cases_, cases_ == 1 ? "" : "s");
    if (flow_ == Flow::tokens) note += ", on token streams";
    if (by_induction_) note += ", by induction";
    if (shapes_.bounded_lists) {
      note += fmt::format(", lists of up to {} more operands than needed", kSpareOperands);
    }
    if (!contracts_.empty()) note += fmt::format("; assumes {}", fmt::join(contracts_, ", "));
    return {Result::proved, note};
  }

  const Instances shapes_;
  const Flow flow_;
  const unsigned steps_;
  const smt::Context context_;
  Induction induction_;
  FewValues few_values_;
  Guesses guesses_ = Guesses::equalities;
  Proof proof_;
  std::vector<Case> later_;
  std::vector<Case> without_induction_;
  std::set<unsigned> sampled_;
  std::set<std::pair<unsigned, bool>> impossible_;
  std::set<std::string> contracts_;
  std::string limit_;  // why there is no proof
  uint64_t spent_on_induction_ = 0;
  uint64_t allowance_ = 0;
  unsigned plain_steps_ = kPlainSteps;
  size_t attempts_ = 0;
  size_t cases_ = 0;
  int depth_ = kDepth;  // to which all cases without induction were searched
  bool stopped_ = false;
  bool stateful_ = false;  // the case that `holds` saw last
  bool by_induction_ = false;
  bool met_premises_ = false;
};

}  // namespace

Proof prove(const Rule& rule, std::shared_ptr<const OpTable> ops, Flow flow, double effort) {
  for (const auto* forms : {&rule.pattern, &rule.made}) {
    for (const OpForm& form : *forms) {
      for (const Op op : form.ops) {
        if (has_formula(op, *ops, flow)) continue;
        return {Result::open, fmt::format("{} has no formula {}", (*ops)[op].name,
                                          flow == Flow::rounds ? "in rounds" : "on token streams")};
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
