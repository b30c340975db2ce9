#include "prover/trial/interplay.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/rewrite/example.h"
#include "engine/rewrite/rewrite.h"
#include "engine/rules/expression.h"
#include "support/text.h"

namespace graft::prover {
namespace {

Value leaf(const Item& item, const Variation& variation, Random& random, Graph& graph) {
  if (item.kind == Item::Kind::input && (item.is_wire || variation.wires)) {
    return graph.add(Op::input, item.type, {graph.keyword(item.name.empty() ? "_" : item.name)});
  }
  if (!variation.numbers.empty()) {
    const Immediate number =
        variation.numbers[random.below(variation.numbers.size())].as(item.type);
    if (number.type == item.type) return graph.intern(number);
  }
  return graph.add_argument(item.type);
}

/// How many users outside the pattern the item gets.
unsigned outside_uses(const Instance& instance, ItemId id, Variation::Sharing sharing,
                      Random& random) {
  const InstanceOp* op = instance.definition(id);
  if (op != nullptr && instance.info(*op).pinned) return 0;
  const bool used = instance.inside_uses(id) > 0;
  if (op != nullptr && op->form->unshared) return used ? 0 : 1;
  if (sharing == Variation::Sharing::random) return random.below(3);
  if (sharing == Variation::Sharing::all) return 1;
  return op != nullptr && (!used || instance.replacements.back().first == id) ? 1 : 0;
}

using Rules = std::vector<std::shared_ptr<const Rule>>;
using Sharing = Variation::Sharing;

constexpr size_t kShadowInstances = 4'000;
constexpr size_t kShadowDraws = 2'000;  // shared among the instances
constexpr size_t kCycleInstances = 200;
constexpr size_t kCycleDraws = 40;
constexpr size_t kRivalInstances = 8;
constexpr size_t kRivalDraws = 16;
constexpr size_t kSingleSteps = 32;
constexpr size_t kShownRewrites = 3;

template <typename T>
void add_once(std::vector<T>& items, const T& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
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
  std::ranges::sort(found);
  return found;
}

std::string on_one_line(std::string_view netlist) {
  const auto trimmed = [](std::string_view line) {
    return line.substr(line.find_first_not_of(' '));
  };
  return join_texts(split_at(netlist, "\n"), trimmed, "; ");
}

/// The rule that would fire at the first op that any would, of those before `end`.
std::optional<size_t> first_match(const Probe& probe, MatchTarget& target, NodeId end) {
  std::optional<size_t> first;
  for (NodeId id = 0; id < end && !first; ++id) first = probe.first_at(target, id);
  return first;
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

Graph specimen(const Instance& instance, const Variation& variation, Random& random) {
  Graph graph(instance.ops);
  std::vector<Value> values(instance.items.size());
  for (ItemId id = 0; id < values.size(); ++id) {
    const Item& item = instance.items[id];
    if (item.is_given()) values[id] = leaf(item, variation, random, graph);
  }
  append_ops(instance, instance.matched, {}, graph, values);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const std::optional<uint32_t> parent = graph.info(id).parent;
    graph[id].runs_once = parent && graph.constant_behind(graph.operand(id, *parent)) ? 1 : 0;
  }
  for (ItemId id = 0; id < values.size(); ++id) {
    if (!values[id].is_wire()) continue;
    for (unsigned n = outside_uses(instance, id, variation.sharing, random); n > 0; --n) {
      graph.add(Op::return_value, {}, {values[id]});
    }
  }
  return graph;
}

std::vector<Immediate> telling_numbers(std::span<const std::shared_ptr<const Rule>> rules) {
  std::vector<Immediate> numbers;
  const auto add = [&](const Immediate& number) { add_once(numbers, number); };
  const auto add_around = [&](const Expression& part) {
    const Immediate& literal = part.literal;
    if (part.kind != Expression::Kind::literal || !literal.is_number()) return;
    for (const int step : {0, -1, 1}) {
      add(literal.kind == Immediate::Kind::floating
              ? Immediate::of_float({}, literal.floating() + step)
              : Immediate::of_integer(
                    {}, static_cast<int64_t>(literal.bits + static_cast<uint64_t>(step))));
    }
  };
  for (const int small : {1, 2, 3, 0, -1, 4, -7, 16}) add(Immediate::of_integer({}, small));
  for (const auto& rule : rules) {
    for (const Condition& condition : rule->conditions)
      for_each_part(condition.expression, add_around);
    for (const OpForm& form : rule->pattern) {
      for (const Operand& operand : form.operands) {
        if (operand.kind == Operand::Kind::computed) add_around(operand.computed);
      }
    }
  }
  return numbers;
}

class Interplay::ShadowSearch {
 public:
  ShadowSearch(const Interplay& interplay, size_t rule)
      : interplay_(interplay),
        rules_(interplay.phase_.rules),
        rule_(rule),
        own_({&rules_[rule], 1}, *interplay.ops_),
        conditions_(wide_conditions(*rules_[rule])),
        analysed_(traits_of(*rules_[rule], *interplay.ops_).whole_graph),
        numbers_(telling_numbers({&rules_[rule], 1})) {}

  /// False as soon as the rule has an op to itself.
  bool always_taken(const Instance& instance, size_t draws) {
    for (size_t draw = 0; draw < draws + 4; ++draw) {
      Variation variation{draw < 4 || draw % 2 == 0 ? Sharing::all : Sharing::random, draw % 4 < 2};
      if (draw >= 4 || draw % 2 == 1) variation.numbers = numbers_;
      Graph graph = specimen(instance, variation, random_);
      MatchTarget target(graph);
      for (NodeId id = 0; id < graph.size(); ++id) {
        if (!own_.first_at(target, id)) continue;
        std::shared_ptr<const Rule> taker = taker_at(target, id);
        const bool inner = !taker;
        if (inner) taker = inner_taker(graph, target, id);
        if (!taker) return false;
        if (!found) found = Shadowing{{}, specimen(instance, {}, random_)};
        found->at_inner_op |= inner;
        if (std::ranges::count(found->takers, taker) != 0) continue;
        found->takers.push_back(taker);
        for (const Immediate& number : telling_numbers({&taker, 1})) add_once(numbers_, number);
      }
    }
    return true;
  }

  std::optional<Shadowing> found;

 private:
  /// An analysis holds of few small graphs, and those may be just the other rule's.
  bool can_shadow(const Rule& other) const {
    const std::vector<std::string> needed = wide_conditions(other);
    return analysed_ ? conditions_ == needed : std::ranges::includes(conditions_, needed);
  }

  std::shared_ptr<const Rule> taker_at(MatchTarget& target, NodeId id) {
    const std::optional<size_t> first = interplay_.all_.first_at(target, id);
    if (!first || *first >= rule_) return nullptr;
    if (can_shadow(*rules_[*first])) return rules_[*first];
    if (!others_) {
      for (const auto& other : std::span(rules_).first(rule_)) {
        if (can_shadow(*other)) earlier_.push_back(other);
      }
      others_.emplace(earlier_, *interplay_.ops_);
    }
    const std::optional<size_t> taker = others_->first_at(target, id);
    return taker ? earlier_[*taker] : nullptr;
  }

  /// A match at an earlier op wins, whichever rule comes first.
  std::shared_ptr<const Rule> inner_taker(Graph graph, MatchTarget& target, NodeId root) const {
    if (!first_match(interplay_.all_, target, root)) return nullptr;
    const auto winner = interplay_.winner_over(rule_, graph);
    return winner && can_shadow(*winner) ? winner : nullptr;
  }

  const Interplay& interplay_;
  const Rules& rules_;
  const size_t rule_;
  const Probe own_;
  const std::vector<std::string> conditions_;
  const bool analysed_;
  std::vector<Immediate> numbers_;
  Rules earlier_;  // those that can shadow it, once one that cannot has come first
  std::optional<Probe> others_;
  Random random_{1};
};

Interplay::Interplay(const Phase& phase, std::shared_ptr<const OpTable> ops)
    : phase_(phase),
      ops_(std::move(ops)),
      all_(phase.rules, *ops_),
      numbers_(telling_numbers(phase.rules)) {}

std::optional<Shadowing> Interplay::find_shadowing(size_t rule) const {
  ShadowSearch search(*this, rule);
  // Nearly every rule shows on its first graph that it can fire.
  for (const size_t limit : {size_t{1}, kShadowInstances}) {
    const Instances instances = instances_of(*phase_.rules[rule], ops_, limit);
    for (const Instance& instance : instances.all) {
      if (!search.always_taken(instance, kShadowDraws / (instances.all.size() + 3)))
        return std::nullopt;
    }
    if (instances.complete) return search.found;
    if (!search.found) break;
  }
  return std::nullopt;
}

RuleSet Interplay::with_rules(Rules rules) const {
  return {
      ops_,
      {{.name = "phase", .place = phase_.place, .once = phase_.once, .rules = std::move(rules)}}};
}

std::shared_ptr<const Rule> Interplay::winner_over(size_t rule, Graph& graph) const {
  const RuleSet all = with_rules(phase_.rules);
  const Place& own = phase_.rules[rule]->place;
  try {
    Graph start = graph;
    const RewriteStats stats = rewrite(graph, all, {.stop_after = kSingleSteps});
    const bool fired = std::ranges::any_of(stats.fired, [&](const RewriteStats::Fired& one) {
      return one.rule->place.source == own.source && one.rule->place.offset == own.offset;
    });
    if (fired || stats.rewrites == kSingleSteps) return nullptr;
    return rewrite(start, all, {.stop_after = 1}).last;
  } catch (const Error&) {
    return nullptr;  // the rules close a cycle in this graph
  }
}

Rules Interplay::find_rivals(size_t rule) const {
  Rules rivals;
  if (phase_.once) return rivals;
  const Probe own({&phase_.rules[rule], 1}, *ops_);
  Random random(1);
  for (const Instance& instance : instances_of(*phase_.rules[rule], ops_, kRivalInstances).all) {
    for (size_t draw = 0; draw < kRivalDraws; ++draw) {
      Graph graph = specimen(instance, {Sharing::least, draw % 2 == 0, numbers_}, random);
      bool contested = false;
      MatchTarget target(graph);
      for (NodeId id = 0; id < graph.size(); ++id) {
        const size_t first = all_.first_at(target, id).value_or(rule);
        contested |= first != rule && std::ranges::count(rivals, phase_.rules[first]) == 0;
      }
      if (!contested || !first_match(own, target, graph.size())) continue;
      Graph other = graph;
      const auto winner = winner_over(rule, graph);
      if (!winner) continue;
      rewrite(other, with_rules({phase_.rules[rule]}), {.stop_after = 1});
      rewrite(other, with_rules(phase_.rules), {.stop_after = kSingleSteps});
      if (!same_netlist(graph, other)) add_once(rivals, winner);
    }
  }
  return rivals;
}

/// Gives the engine only the rule of the first match, again and again.
bool Interplay::settles_soon(Graph graph) const {
  for (size_t step = 0; step < kSingleSteps; ++step) {
    MatchTarget target(graph);
    const std::optional<size_t> first = first_match(all_, target, graph.size());
    if (!first) return true;
    const RuleSet one = with_rules({phase_.rules[*first]});
    if (rewrite(graph, one, {.stop_after = 1}).rewrites == 0) return false;
  }
  return false;
}

std::optional<Cycle> Interplay::find_cycle(size_t rule) const {
  if (phase_.once) return std::nullopt;
  const Probe own({&phase_.rules[rule], 1}, *ops_);
  const std::vector<Immediate> numbers = telling_numbers({&phase_.rules[rule], 1});
  std::map<std::vector<Op>, size_t> tried;
  Random random(1);
  for (const Instance& instance : instances_of(*phase_.rules[rule], ops_, kCycleInstances).all) {
    std::vector<Op> shape;
    for (const InstanceOp& op : instance.matched) shape.push_back(op.op);
    const bool first = tried[shape]++ == 0;
    for (size_t draw = 0, fired = 0; draw < (first ? kCycleDraws : 2) && fired < 8; ++draw) {
      Variation variation{draw < 8 ? Sharing::least : Sharing::random, draw % 4 != 3};
      if (draw > 0) variation.numbers = numbers;
      Graph graph = specimen(instance, variation, random);
      MatchTarget target(graph);
      if (!first_match(own, target, graph.size())) continue;
      fired += first ? 1 : 8;
      if (settles_soon(graph)) continue;
      const RuleSet rules = with_rules(phase_.rules);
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
