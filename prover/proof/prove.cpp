#include "prover/proof/prove.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/rules/traits.h"
#include "prover/proof/induction.h"

namespace graft::prover {
namespace {

using smt::Answer;
using smt::Expr;
using Result = Proof::Result;

constexpr size_t kMostInstances = 20'000;
constexpr size_t kLargeClass = 100;  // in instances
constexpr size_t kMostFailedShapes = 10;
constexpr int kLongRun = 1'100;  // rounds, for a loop whose bounds are literals
constexpr int kShallowDepth = 3;
constexpr int kDepth = 8;
constexpr double kSolverSteps = 1'500'000;
/// All questions about one rule may take as many steps as this many of the hardest.
constexpr unsigned kQuestionsPerRule = 2;
/// And this many more for each case without state, as a class can have thousands of easy ones.
constexpr unsigned kStepsPerCase = 20'000;
constexpr const char* kLeansOnAnalysis = "it leans on an analysis of the whole graph";
/// Each instance gets its share of the samples, within these bounds.
constexpr size_t kSamples = 1'000;
constexpr size_t kFewestSamples = 4;
constexpr size_t kMostSamples = 200;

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
      wrong = wrong || (so_far && rounds.back().differs);
    }
    wrong = simplify(wrong);
  }

  std::vector<ComparedRound> rounds;
  bool stateful = false;
  Expr possible;
  Expr wrong;
};

std::optional<std::string> lack_of_meaning(const Graph& graph) {
  try {
    const Program program(graph);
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

class Prover {
 public:
  Prover(Instances instances, double effort)
      : instances_(std::move(instances)),
        steps_(static_cast<unsigned>(std::min(kSolverSteps * effort, 4e9))),
        samples_(std::clamp(kSamples / instances_.all.size(), kFewestSamples, kMostSamples)) {}

  Proof run() {
    // Samples find most faults at once, and in the most common types.
    std::vector<std::pair<const Instance*, Sides>> left;
    for (const Instance& instance : instances_.all) {
      std::optional<Sides> sides = sides_of(instance);
      if (sides && !settle_cheaply(instance, *sides))
        left.emplace_back(&instance, std::move(*sides));
      if (stopped_) return proof_;
    }
    std::stable_sort(left.begin(), left.end(), [](const auto& a, const auto& b) {
      return total_width(*a.first) < total_width(*b.first);
    });
    for (const auto& [instance, sides] : left) {
      solve(*instance, sides);
      if (stopped_) return proof_;
    }
    if (!not_inductive_.empty() && differs_in_long_run()) return proof_;
    spent_before_ = context_.spent();
    for (const int depth : {1, 2, kShallowDepth, 5, kDepth}) {
      const auto holds = [&](const auto& one) { return holds_to(depth, *one.first, *one.second); };
      if (!std::all_of(not_inductive_.begin(), not_inductive_.end(), holds)) break;
      depth_ = depth;
    }
    return stopped_ ? proof_ : conclude();
  }

 private:
  bool settle_cheaply(const Instance& instance, const Sides& sides) {
    // No graph has a matched op without a meaning, but a rule must not make one.
    if (lack_of_meaning(sides.before.graph)) return true;
    if (const auto lack = lack_of_meaning(sides.after.graph)) {
      proof_ = {Result::refuted, 0, "", {{"it makes an op without a meaning", "  " + *lack}}};
      return stopped_ = true;
    }
    Comparison comparison(instance, sides, context_, Abstraction::none);
    ++compared_;
    steers_ |= !sides.before.steers.empty() || !sides.after.steers.empty();
    const Unrolled first(comparison, kShallowDepth);
    if (first.stateful && comparison.unmodelled()) {
      proof_.note = kLeansOnAnalysis;
      return stopped_ = true;
    }
    met_premises_ |= first.possible.is_true();
    if (first.wrong.is_false()) return !first.stateful;
    if (!sampled_.insert(first.wrong.id()).second) return false;
    Random random(1);
    for (size_t i = 0; i < samples_; ++i) {
      const smt::Model model = comparison.unknowns.sample(random, i >= samples_ / 4);
      if (model.holds(first.wrong)) return refute(comparison, first, model);
      met_premises_ = met_premises_ || model.holds(first.possible);
    }
    return false;
  }

  bool refute(const Comparison& comparison, const Unrolled& unrolled, const smt::Model& model) {
    proof_.counterexample = describe_counterexample(comparison, unrolled.rounds, model);
    proof_.result = comparison.approximate() ? Result::open : Result::refuted;
    const bool analysed =
        traits_of(*comparison.instance.rule, *comparison.instance.ops).whole_graph;
    proof_.note = analysed ? kLeansOnAnalysis : "the formulas leave a part of it open";
    return stopped_ = true;
  }

  /// For the next question. Once one has been too hard, the others get less.
  unsigned steps() const {
    const uint64_t all = uint64_t{steps_} * kQuestionsPerRule + allowance_;
    const uint64_t left = all - std::min(all, context_.spent() - spent_before_);
    return static_cast<unsigned>(std::min<uint64_t>(left, hardest_.empty() ? steps_ : steps_ / 8));
  }

  /// Many instances ask the same question, such as all those that differ only in a value's type.
  Answer ask(Expr formula, unsigned steps) {
    if (impossible_.contains(formula.id())) return {Answer::Kind::impossible};
    if (steps == 0 && !formula.is_false()) return {};
    Answer answer = context_.solve(formula, steps);
    if (answer.kind == Answer::Kind::impossible) impossible_.insert(formula.id());
    return answer;
  }

  void solve(const Instance& instance, const Sides& sides) {
    // What holds for a large class of ops seldom depends on what they compute.
    if (instances_.all.size() > kLargeClass) {
      Comparison opaque(instance, sides, context_, Abstraction::all_ops);
      const Unrolled shape(opaque, 1);
      allowance_ += shape.stateful || !hardest_.empty() ? 0 : kStepsPerCase;
      if (!shape.stateful && shapes_failed_ < kMostFailedShapes) {
        if (ask(shape.wrong, steps() / 4).kind == Answer::Kind::impossible) return;
        ++shapes_failed_;
      }
    }
    Comparison abstract(instance, sides, context_, Abstraction::hard_ops);
    const Unrolled outline(abstract, kShallowDepth);

    if (abstract.met_hard_op() && !outline.stateful &&
        ask(outline.wrong, steps() / 4).kind == Answer::Kind::impossible) {
      return;
    }
    if (!outline.stateful) {
      if (!holds_to(1, instance, sides)) gave_up_ = true;
      return;
    }
    Comparison inductive(instance, sides, context_, Abstraction::hard_ops);
    by_induction_ =
        not_inductive_.empty() && steps() >= 4 && induction_.holds(inductive, steps() / 2);
    if (!by_induction_) not_inductive_.emplace_back(&instance, &sides);
  }

  /// Follows one sample for far more rounds than the solver could.
  bool differs_in_long_run() {
    const auto& [instance, sides] = *std::min_element(not_inductive_.begin(), not_inductive_.end());
    Comparison comparison(*instance, *sides, context_, Abstraction::none);
    Unrolled run(comparison, 1);
    Random random(1);
    smt::Model model = comparison.unknowns.sample(random, false);
    for (size_t i = 0; i < kMostSamples && !model.holds(run.possible); ++i) {
      model = comparison.unknowns.sample(random, false);
    }
    if (!model.holds(run.possible)) return false;
    run.rounds.clear();
    Registers registers = comparison.first_registers();
    for (int number = 0; number < kLongRun; ++number) {
      const Registers before = registers;
      ComparedRound& round = run.rounds.emplace_back(comparison.step(0, registers));
      round.before.number = number;
      if (!model.holds(round.assumed)) return false;
      if (model.holds(round.differs)) return refute(comparison, run, model);
      bool changed = false;
      for (size_t i = 0; i < registers.size(); ++i) {
        registers[i].value = model.evaluate(registers[i].value);
        changed |= !registers[i].value.is(before[i].value);
      }
      if (!changed) break;
    }
    return false;
  }

  bool holds_to(int depth, const Instance& instance, const Sides& sides) {
    Comparison exact(instance, sides, context_, Abstraction::none);
    const Unrolled unrolled(exact, depth);
    const Answer answer = ask(unrolled.wrong, steps());
    if (answer.kind == Answer::Kind::found) refute(exact, unrolled, answer.model);
    if (answer.kind == Answer::Kind::gave_up && hardest_.empty()) hardest_ = instance.type_text();
    return answer.kind == Answer::Kind::impossible;
  }

  Proof conclude() const {
    if (compared_ == 0) return {Result::open, 0, "no well-typed graph matches it"};
    const bool bounded = !not_inductive_.empty();
    std::string limit;
    if (!instances_.complete) limit = fmt::format("it has more than {} cases", kMostInstances);
    if (gave_up_ || (bounded && depth_ == 0)) limit = "the solver gave up in " + hardest_;
    if (!limit.empty()) return {met_premises_ ? Result::sampled : Result::open, 0, limit};
    std::string note = fmt::format("{} case{}", compared_, compared_ == 1 ? "" : "s");
    if (by_induction_) note += ", by induction over rounds";
    if (steers_) note += ", taking a steer for a gate";
    if (instances_.bounded_lists) {
      note += fmt::format(", lists of up to {} more operands than needed", kSpareOperands);
    }
    return {bounded ? Result::bounded : Result::proved, bounded ? depth_ : 0, note};
  }

  const Instances instances_;
  const unsigned steps_;
  const size_t samples_;
  const smt::Context context_;
  Induction induction_;
  Proof proof_;
  std::set<unsigned> sampled_;
  std::set<unsigned> impossible_;
  uint64_t spent_before_ = 0;  // unrolling has a budget of its own
  uint64_t allowance_ = 0;
  size_t compared_ = 0;
  std::vector<std::pair<const Instance*, const Sides*>> not_inductive_;
  std::string hardest_;
  int depth_ = 0;
  bool stopped_ = false;
  bool steers_ = false;
  size_t shapes_failed_ = 0;
  bool gave_up_ = false;
  bool by_induction_ = false;
  bool met_premises_ = false;
};

}  // namespace

Proof prove(const Rule& rule, std::shared_ptr<const OpTable> ops, double effort) {
  for (const auto* forms : {&rule.pattern, &rule.made}) {
    for (const OpForm& form : *forms) {
      for (const Op op : form.ops) {
        if (has_round_meaning(op, *ops)) continue;
        return {Result::open, 0,
                fmt::format("{} has no meaning within one round", (*ops)[op].name)};
      }
    }
  }
  Instances instances = instances_of(rule, ops, kMostInstances);
  if (instances.all.empty()) {
    const bool whole_graph = traits_of(rule, *ops).whole_graph;
    return {Result::open, 0, whole_graph ? kLeansOnAnalysis : "no well-typed graph matches it"};
  }
  return Prover(std::move(instances), effort).run();
}

}  // namespace graft::prover
