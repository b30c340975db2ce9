// At a fixpoint no rule matches, so an op is gone if some rule matches it in every graph. A rule is
// general if it looks only at the op's words, its types, and which operands are wires. Those have
// finitely many cases, and the engine itself is asked about each, on a graph of that op alone. The
// cases that no general rule takes are then rewritten, in search of one that keeps the op.
#include "prover/trial/interplay.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/rewrite/rewrite.h"
#include "engine/rules/bit_functions.h"
#include "engine/rules/expression.h"
#include "prover/trial/probe.h"

namespace graft::prover {
namespace {

constexpr size_t kMostLoneOps = 400'000;
constexpr size_t kMostOperands = 10;
constexpr size_t kSearchedCases = 64;
constexpr size_t kDrawsPerCase = 32;

/// Whether its value is the same for all ops of one case.
bool is_general(const Expression& expression, const std::vector<bool>& fixed) {
  if (expression.kind == Expression::Kind::variable) return fixed[expression.variable];
  if (expression.pattern != nullptr) return false;
  std::span<const Expression> inputs = expression.inputs;
  if (const Term* term = expression.term) {
    static constexpr std::string_view kOnTypes[] = {"width",   "is_integer", "is_wire",
                                                    "largest", "smallest",   "resized"};
    const bool on_type = std::ranges::count(kOnTypes, term->name) != 0;
    if (!on_type && find_bit_function(term->name) == nullptr) return false;
    if (on_type && inputs.back().kind == Expression::Kind::variable) {
      inputs = inputs.first(inputs.size() - 1);
    }
  }
  return std::ranges::all_of(inputs, [&](const Expression& e) { return is_general(e, fixed); });
}

bool is_general(const Rule& rule, const OpInfo& info) {
  if (rule.pattern.size() != 1 || rule.pattern[0].unshared) return false;
  std::vector<bool> fixed(rule.variables.size());
  for (size_t i = 0; i < rule.pattern[0].operands.size() && !info.slots.empty(); ++i) {
    const Operand& operand = rule.pattern[0].operands[i];
    if (operand.kind == Operand::Kind::list) break;
    if (operand.variable != kNoVariable)
      fixed[operand.variable] = info.slot(i).sort == Sort::attribute;
  }
  bool general = true;
  for (const Condition& condition : rule.conditions) {
    general &= condition.kind != Condition::Kind::absent && is_general(condition.expression, fixed);
    if (condition.kind == Condition::Kind::binds) fixed[condition.variable] = true;
  }
  // A bare name can be passed on whatever it holds, but arithmetic on it may be undefined.
  const auto note = [&](const Operand& operand) {
    general &=
        operand.computed.kind == Expression::Kind::variable || is_general(operand.computed, fixed);
  };
  for (const OpForm& form : rule.made) std::ranges::for_each(form.operands, note);
  for (const Replacement& replacement : rule.replacements) note(replacement.new_value);
  return general;
}

/// A pattern of the op alone, with immediates at the operands whose bits are set.
Rule lone_op(Op op, const OpInfo& info, size_t operands, unsigned immediates) {
  Rule rule{.pattern = {{.ops = {op}}}};
  for (VariableId id = 0; id < operands + info.results; ++id) {
    const bool immediate = (immediates >> id & 1) != 0;
    rule.variables.push_back({id < operands ? fmt::format("x{}", id) : "",
                              immediate ? Variable::Kind::immediate : Variable::Kind::wire, id});
    id < operands ? rule.pattern[0].operands.push_back({.variable = id})
                  : rule.pattern[0].results.push_back(id);
  }
  rule.replacements.push_back(
      {rule.pattern[0].results[0], {.variable = rule.pattern[0].results[0]}});
  return rule;
}

class GapSearch {
 public:
  GapSearch(const RuleSet& rules, size_t phase, Op op) : op_(op), info_((*rules.ops)[op]) {
    // A graph of one op has no form, so the phases that run on the same graphs run on it.
    rules_.ops = rules.ops;
    for (const Phase& one : std::span(rules.phases).first(phase + 1)) {
      const bool upgrades = one.name == kUpgradePhase && one.name != rules.phases[phase].name;
      if (upgrades || (one.on && one.on != rules.phases[phase].on)) continue;
      rules_.phases.push_back({.place = one.place, .once = one.once, .rules = one.rules});
      if (one.chooses) rules_.phases.back().rules.clear();  // they need not be applied
    }
  }

  std::optional<Gap> run() {
    const auto makes = [&](const auto& rule) {
      return std::ranges::any_of(rule->made, [&](const OpForm& form) {
        return form.properties != 0 || std::ranges::count(form.ops, op_) != 0;
      });
    };
    // An earlier phase will do, if no later one makes the op again.
    for (auto phase = rules_.phases.rbegin(); phase != rules_.phases.rend(); ++phase) {
      const bool remakes = std::ranges::any_of(phase->rules, makes);
      if (takes_every_case(*phase)) {
        if (!phase->once || !remakes) return std::nullopt;
        gap_.reason = "a rule makes it, in a phase that runs once";
      }
      if (remakes || gap_.graph) break;
    }
    return gap_;
  }

 private:
  bool takes_every_case(const Phase& phase) {
    std::vector<std::shared_ptr<const Rule>> general;
    size_t most = info_.slots.size();
    for (const auto& rule : phase.rules) {
      if (!is_general(*rule, info_)) continue;
      general.push_back(rule);
      // Beyond this many operands, only a list that goes into another can match.
      if (!info_.variadic || std::ranges::count(rule->pattern[0].ops, op_) == 0) continue;
      most =
          std::max(most, rule->pattern[0].operands.size() + spare_operands(*rule, *rules_.ops) + 1);
    }
    const Probe probe(general, *rules_.ops);
    size_t cases = 0;
    size_t missed = 0;
    const auto ask = [&](const Instance& instance) {
      Graph graph = specimen(instance, {}, random_);
      MatchTarget target(graph);
      const auto root = std::ranges::find(graph.nodes, op_, &Node::op) - graph.nodes.begin();
      if (!probe.first_at(target, static_cast<NodeId>(root))) search(instance, ++missed);
      return ++cases < kMostLoneOps && missed < kSearchedCases && !gap_.graph;
    };
    bool whole = most <= kMostOperands;
    for (size_t count = op_ == Op::phi ? 1 : info_.min_operands(); whole && count <= most;
         ++count) {
      for (unsigned immediates = 0; whole && immediates < 1U << count; ++immediates) {
        const Rule rule = lone_op(op_, info_, count, immediates);
        for (const Instance& shape : shapes_of(rule, rules_.ops, kMostLoneOps).all) {
          whole = whole && for_each_typing(shape, Widths::every_case, ask);
        }
      }
    }
    if (missed == 0 && (!whole || cases == 0)) gap_.reason = "its cases cannot all be listed";
    return whole && missed == 0 && cases > 0;
  }

  /// Tries the case with arguments for its immediates, and then with numbers.
  void search(const Instance& instance, size_t nth) {
    Variation variation;
    for (size_t draw = 0; draw < kDrawsPerCase / nth + 1 && !gap_.graph; ++draw) {
      const Graph start = specimen(instance, variation, random_);
      Graph graph = start;
      try {
        rewriter_.rewrite(graph);
      } catch (const Error&) {
        continue;  // endless rules are a fault of their own
      }
      if (std::ranges::count(graph.nodes, op_, &Node::op) != 0)
        gap_ = {start, "in " + instance.type_text()};
      variation.numbers = telling_numbers(rules_.phases.back().rules);
    }
  }

  const Op op_;
  const OpInfo& info_;
  RuleSet rules_;
  Rewriter rewriter_{rules_};
  Random random_{1};
  Gap gap_{.reason = "the rules that remove it look at values, at other ops or at analyses"};
};

}  // namespace

std::optional<Gap> find_gap(const RuleSet& rules, size_t phase, Op op) {
  return GapSearch(rules, phase, op).run();
}

}  // namespace graft::prover
