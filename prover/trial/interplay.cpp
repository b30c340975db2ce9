#include "prover/trial/interplay.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/rewrite/rewrite.h"
#include "engine/rules/expression.h"
#include "prover/trial/probe.h"
#include "prover/trial/specimen.h"

namespace graft::prover {
namespace {

using Rules = std::vector<std::shared_ptr<const Rule>>;
using Sharing = Variation::Sharing;

constexpr size_t kShadowInstances = 4'000;
constexpr size_t kShadowDraws = 2'000;  // shared among the instances
constexpr size_t kCycleInstances = 200;
constexpr size_t kCycleDraws = 40;
constexpr size_t kShownRewrites = 3;

template <typename T>
void add_once(std::vector<T>& items, const T& item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

std::string spelling(const Rule& rule, const Expression& expression) {
  std::string text = fmt::format(
      "({} {} {} {}", static_cast<int>(expression.kind), expression.literal.text(),
      expression.variable != kNoVariable ? rule.variables[expression.variable].name : "",
      expression.term != nullptr ? expression.term->name : "");
  for (const Expression& input : expression.inputs) text += spelling(rule, input);
  return text + ")";
}

/// The conditions that look beyond the pattern, of which a small graph says too little.
std::vector<std::string> wide_conditions(const Rule& rule) {
  std::vector<std::string> found;
  for (const Condition& condition : rule.conditions) {
    bool wide = condition.kind == Condition::Kind::absent;
    for_each_part(condition.expression, [&](const Expression& part) {
      wide |= part.term != nullptr && part.term->reach >= Term::Reach::twins;
    });
    std::string text = spelling(rule, condition.expression);
    for (const OpForm& form : condition.ops) {
      text +=
          fmt::format("{}={}", rule.variables[form.results[0]].name, static_cast<int>(form.ops[0]));
      for (const Operand& operand : form.operands) {
        text += operand.variable != kNoVariable ? "," + rule.variables[operand.variable].name
                                                : spelling(rule, operand.computed);
      }
    }
    if (wide) found.push_back(std::move(text));
  }
  std::sort(found.begin(), found.end());
  return found;
}

class ShadowSearch {
 public:
  ShadowSearch(Rules earlier, const std::shared_ptr<const Rule>& rule, const OpTable& ops)
      : earlier_(std::move(earlier)), own_({&rule, 1}, ops), others_(earlier_, ops) {
    Rules all = earlier_;
    all.push_back(rule);
    numbers_ = telling_numbers(all);
  }

  /// False as soon as the rule has an op to itself.
  bool always_taken(const Instance& instance, size_t draws) {
    for (size_t draw = 0; draw < draws + 4; ++draw) {
      Variation variation{draw < 4 || draw % 2 == 0 ? Sharing::all : Sharing::random, draw % 4 < 2};
      if (draw >= 4 || draw % 2 == 1) variation.numbers = numbers_;
      Graph graph = specimen(instance, variation, random_);
      MatchTarget target(graph);
      for (NodeId id = 0; id < graph.size(); ++id) {
        if (!own_.first_at(target, id)) continue;
        const std::optional<size_t> taker = others_.first_at(target, id);
        if (!taker) return false;
        if (!found) found = Shadowing{{}, specimen(instance, {}, random_)};
        add_once(found->takers, earlier_[*taker]);
      }
    }
    return true;
  }

  std::optional<Shadowing> found;

 private:
  Rules earlier_;
  Probe own_;
  Probe others_;
  std::vector<Immediate> numbers_;
  Random random_{1};
};

std::string on_one_line(std::string netlist) {
  std::string line;
  for (size_t at = 0, end = 0; (end = netlist.find('\n', at)) != std::string::npos; at = end + 1) {
    const size_t start = netlist.find_first_not_of(' ', at);
    line += (line.empty() ? "" : "; ") + netlist.substr(start, end - start);
  }
  return line;
}

/// Runs the rules again, and watches.
Cycle describe_cycle(const Graph& start, const RuleSet& rules) {
  Cycle cycle{{}, start};
  std::vector<const Rule*> fired;
  const auto watch = [&](const RewriteEvent& event) {
    fired.push_back(&event.rule);
    if (fired.size() > kShownRewrites) return;
    cycle.first_rewrites += fmt::format("    {}: {}  =>  {}\n", event.rule.name,
                                        on_one_line(event.before), on_one_line(event.after));
  };
  try {
    Graph graph = start;
    rewrite(graph, rules, {.trace = watch});
  } catch (const EndlessRules&) {
    const auto late = fired.begin() + static_cast<ptrdiff_t>(fired.size() / 2);
    for (const auto& rule : rules.phases[0].rules) {
      if (std::find(late, fired.end(), rule.get()) != fired.end()) cycle.rules.push_back(rule);
    }
  }
  return cycle;
}

}  // namespace

std::optional<Shadowing> find_shadowing(const Phase& phase, size_t rule,
                                        const std::shared_ptr<const OpTable>& ops) {
  const std::vector<std::string> own = wide_conditions(*phase.rules[rule]);
  const bool analysed = traits_of(*phase.rules[rule], *ops).whole_graph;
  Rules earlier;
  for (const auto& other : std::span(phase.rules).first(rule)) {
    const std::vector<std::string> needed = wide_conditions(*other);
    // An analysis holds of few small graphs, and those may be just the other rule's.
    if (analysed ? own == needed
                 : std::includes(own.begin(), own.end(), needed.begin(), needed.end())) {
      earlier.push_back(other);
    }
  }
  if (earlier.empty()) return std::nullopt;
  ShadowSearch search(std::move(earlier), phase.rules[rule], *ops);
  // Nearly every rule shows on its first graph that it can fire.
  for (const size_t limit : {size_t{1}, kShadowInstances}) {
    const Instances instances = instances_of(*phase.rules[rule], ops, limit);
    for (const Instance& instance : instances.all) {
      if (!search.always_taken(instance, kShadowDraws / (instances.all.size() + 3)))
        return std::nullopt;
    }
    if (instances.complete) return search.found;
    if (!search.found) break;
  }
  return std::nullopt;
}

std::optional<Cycle> find_cycle(const Phase& phase, size_t rule,
                                const std::shared_ptr<const OpTable>& ops) {
  if (phase.once) return std::nullopt;
  const RuleSet rules{ops, {{.name = "phase", .place = phase.place, .rules = phase.rules}}};
  const Probe own({&phase.rules[rule], 1}, *ops);
  const std::vector<Immediate> numbers = telling_numbers({&phase.rules[rule], 1});
  std::map<std::vector<Op>, size_t> tried;
  Random random(1);
  for (const Instance& instance : instances_of(*phase.rules[rule], ops, kCycleInstances).all) {
    std::vector<Op> shape;
    for (const InstanceOp& op : instance.matched) shape.push_back(op.op);
    const bool first = tried[shape]++ == 0;
    for (size_t draw = 0, fired = 0; draw < (first ? kCycleDraws : 2) && fired < 8; ++draw) {
      Variation variation{draw < 8 ? Sharing::least : Sharing::random, draw % 4 != 3};
      if (draw > 0) variation.numbers = numbers;
      Graph graph = specimen(instance, variation, random);
      MatchTarget target(graph);
      NodeId id = 0;
      while (id < graph.size() && !own.first_at(target, id)) ++id;
      if (id == graph.size()) continue;
      fired += first ? 1 : 8;
      try {
        Graph rewritten = graph;
        rewrite(rewritten, rules);
      } catch (const EndlessRules&) {
        return describe_cycle(graph, rules);
      }
    }
  }
  return std::nullopt;
}

}  // namespace graft::prover
