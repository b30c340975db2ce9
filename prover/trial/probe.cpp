#include "prover/trial/probe.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "engine/rewrite/patch_builder.h"
#include "engine/rewrite/use_counts.h"

namespace graft::prover {
namespace {

std::vector<uint32_t> count_uses(Graph& graph) {
  UseCounts counts(graph);
  counts.recount();
  return {counts.all().begin(), counts.all().end()};
}

ValueNumbering number_every_op(const Graph& graph) {
  std::vector<Op> ops;
  for (size_t op = 1; op < graph.ops->size(); ++op) ops.push_back(static_cast<Op>(op));
  return {graph, ops};
}

using Kind = Step::Kind;
constexpr size_t kMostNamed = 4;

std::string listed(std::vector<std::string> names, std::string_view last_joint) {
  if (names.size() > kMostNamed) {
    const size_t others = names.size() - (kMostNamed - 1);
    names.resize(kMostNamed - 1);
    names.push_back(fmt::format("{} others", others));
  }
  if (names.size() < 2) return names.empty() ? "nothing" : names[0];
  return fmt::format("{} {} {}", fmt::join(names.begin(), names.end() - 1, ", "), last_joint,
                     names.back());
}

/// Matches the first steps of a plan, and says why the next one fails.
class PrefixMatcher final : public Matcher {
 public:
  PrefixMatcher(const Trie& trie, const Snapshot& snapshot, const UserLists& users,
                const Plan& plan, size_t passed)
      : Matcher(trie, snapshot, &users),
        graph_(snapshot.graph),
        users_(users),
        plan_(plan),
        registers_{plan.rule},
        passed_(passed) {
    registers_.registers.resize(kRegisters);
    std::iota(registers_.registers.begin(), registers_.registers.end(), 0);
  }

  NearMiss miss;

 private:
  bool accept(uint32_t) override {
    read_as(registers_);
    miss = {bound(0).node(), bound(0).node(), matched_ops().size(), passed_,
            plan_.rule.place.offset};
    if (passed_ == plan_.steps.size()) return true;
    const Step& step = plan_.steps[passed_];
    miss.offset = step.offset;
    if (step.kind != Kind::condition) miss.culprit = culprit(step);
    miss.reason =
        step.kind == Kind::condition ? failed_condition(*step.condition) : failed_test(step);
    return true;
  }

  std::string name(Value value) const {
    if (!value) return "a computed number";
    return value.is_wire() ? graph_.describe(graph_.owner(value.node()))
                           : "the immediate " + graph_.immediate(value).text();
  }

  /// The matched op that has this register among its operands.
  const Step* holder_of(Register operand) const {
    for (const Step& step : std::span(plan_.steps).first(passed_)) {
      if (step.kind == Kind::open && operand >= step.out && operand < step.out + step.count)
        return &step;
      if (step.kind == Kind::immediate && operand == step.out) return holder_of(step.in);
    }
    return nullptr;
  }

  NodeId culprit(const Step& step) const {
    if (bound(step.in).is_wire()) return graph_.owner(bound(step.in).node());
    const Step* holder = holder_of(step.in);
    return holder != nullptr ? bound(holder->in).node() : miss.root;
  }

  /// "operand 2 of sub on line 7 is load on line 5, where the rule needs WANTED".
  std::string mismatch(const Step& step, const std::string& wanted) const {
    const Value value = bound(step.in);
    const Step* holder = holder_of(step.in);
    if (holder == nullptr)
      return fmt::format("the rule needs {}, but finds {}", wanted, name(value));
    const NodeId user = bound(holder->in).node();
    const auto operands = graph_.operands(user);
    const auto index = static_cast<size_t>(std::ranges::find(operands, value) - operands.begin());
    const std::string place =
        index < operands.size() ? fmt::format("operand {}", index + 1) : "an operand";
    std::string text = fmt::format("{} of {} is {}, where the rule needs {}", place,
                                   graph_.describe(user), name(value), wanted);
    if (index < 2 && operands.size() >= 2 && graph_.info(user).commutes) {
      text += fmt::format("; the other operand, {}, does no better", name(operands[1 - index]));
    }
    return text;
  }

  std::string failed_test(const Step& step) const {
    const Value value = bound(step.in);
    switch (step.kind) {
      case Kind::open: {
        if (std::ranges::count(step.ops, graph_.op(value)) != 0) {
          return fmt::format("{} has {} operands, where the rule has {}", name(value),
                             graph_[value.node()].operand_count, step.count);
        }
        std::vector<std::string> names;
        for (const Op op : step.ops) names.push_back((*graph_.ops)[op].name);
        return mismatch(step, listed(names, "or"));
      }
      case Kind::immediate:
        return mismatch(step, "an immediate");
      case Kind::wire:
        return mismatch(step, "a wire");
      case Kind::literal:
        return mismatch(step, step.literal.text());
      case Kind::same:
        return mismatch(step, "the same value as before, " + name(bound(step.other)));
      case Kind::same_op:
        return fmt::format("{} and {} are different ops of one class", name(bound(step.other)),
                           name(value));
      case Kind::unshared:
        return fmt::format("{} must be unshared, but has {} uses: by {}", name(value),
                           snapshot().use_count(value.node()), users_of(value.node()));
      case Kind::user:
        return fmt::format("the rule needs another op that uses {}, and there is none",
                           name(value));
      default:
        return mismatch(step, fmt::format("result {} of an op", step.count + 1));
    }
  }

  std::string users_of(NodeId id) const {
    std::vector<std::string> names;
    users_.for_each(id, [&](NodeId user) {
      if (graph_[user].op != Op::dead) names.push_back(graph_.describe(user));
    });
    return listed(names, "and");
  }

  std::string name_in_rule(VariableId id) const {
    const Variable& variable = plan_.rule.variables[id];
    return (variable.kind == Variable::Kind::immediate ? "#" : "") + variable.name;
  }

  std::string text_of(const Datum& datum) const {
    if (datum.kind == Datum::Kind::immediate) return datum.immediate.text();
    if (datum.kind == Datum::Kind::wire) return name(datum.value);
    return datum.kind == Datum::Kind::list ? "a list" : "nothing";
  }

  /// The values of the variables and the simple terms in an expression.
  std::vector<std::string> parts_of(const Expression& expression) {
    std::vector<std::string> parts;
    for_each_part(expression, [&](const Expression& part) {
      std::vector<std::string> arguments;
      for (const Expression& input : part.inputs) {
        if (input.variable != kNoVariable) arguments.push_back(name_in_rule(input.variable));
      }
      const bool simple = part.term != nullptr && arguments.size() == part.inputs.size();
      if (!simple && part.variable == kNoVariable) return;
      const std::string label =
          simple ? fmt::format("{}({})", part.term->name, fmt::join(arguments, ", "))
                 : name_in_rule(part.variable);
      const std::string text = label + " is " + text_of(evaluate(part, *this, snapshot()));
      if (std::ranges::count(parts, text) == 0) parts.push_back(text);
    });
    return parts;
  }

  std::string failed_condition(const Condition& condition) {
    read_as(plan_);
    if (condition.kind == Condition::Kind::has_type) {
      const Datum datum = value_of(condition.variable);
      const Type type = datum.value ? graph_.type(datum.value) : datum.immediate.type;
      return fmt::format("{} has type {}, which is not the one that the rule asks for",
                         text_of(datum), type.text());
    }
    if (condition.kind == Condition::Kind::absent) {
      return fmt::format("the side condition fails: the {} that 'unless' rules out is there",
                         (*graph_.ops)[condition.ops.back().ops[0]].name);
    }
    const bool undefined =
        evaluate(condition.expression, *this, snapshot()).kind == Datum::Kind::undefined;
    return fmt::format("the side condition {}: {}",
                       undefined ? "computes with something that is no number"
                       : condition.kind == Condition::Kind::binds ? "finds no value"
                                                                  : "is false",
                       fmt::join(parts_of(condition.expression), ", "));
  }

  const Graph& graph_;
  const UserLists& users_;
  const Plan& plan_;
  Plan registers_;  // has a variable for each register, so that all can be read
  size_t passed_;
};

std::string refusal(const Plan& plan) {
  const std::string common =
      "a new op would be ill-typed, a conversion would not widen or narrow as its name says, or a "
      "computed immediate has no value";
  return "the pattern matches, but the engine refuses the rewrite: " +
         (plan.traits.moves_memory
              ? "it would move an access past a conflicting one, or else " + common
              : common);
}

}  // namespace

MatchTarget::MatchTarget(Graph& graph)
    : graph_(graph),
      uses_(count_uses(graph)),
      numbering_(number_every_op(graph)),
      users_(graph),
      analyses_(graph) {}

std::optional<size_t> Probe::first_at(MatchTarget& target, NodeId root) const {
  const Snapshot snapshot = target.snapshot();
  const Refusals none;
  Patches found;
  PatchBuilder(rules_, snapshot, &target.users(), none, found).try_at(root);
  if (found.patches.empty()) return std::nullopt;
  return found.patches.back().rule;
}

std::vector<NearMiss> near_misses(Graph& graph, const std::shared_ptr<const Rule>& rule) {
  MatchTarget target(graph);
  const Snapshot snapshot = target.snapshot();
  const std::unique_ptr<Plan> plan = plan_rule(*rule, *graph.ops);
  const Probe probe({&rule, 1}, *graph.ops);
  std::vector<NearMiss> misses;
  std::vector<NodeId> roots;
  const std::vector<Op>& first = plan->steps[0].ops;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (std::ranges::count(first, graph[id].op) != 0) roots.push_back(id);
  }
  for (size_t passed = plan->steps.size(); passed > 0; --passed) {
    Trie trie;
    trie.add(std::span(plan->steps).first(passed), 0);
    PrefixMatcher matcher(trie, snapshot, target.users(), *plan, passed);
    std::erase_if(roots, [&](NodeId root) {
      if (matcher.match(root) == Trie::kNoRule) return false;
      misses.push_back(matcher.miss);
      if (passed == plan->steps.size() && !probe.first_at(target, root))
        misses.back().reason = refusal(*plan);
      return true;
    });
  }
  for (const NodeId root : roots) {
    misses.push_back({root, root, 0, 0, plan->steps[0].offset,
                      fmt::format("{} has {} operands, where the rule has {}", graph.describe(root),
                                  graph[root].operand_count, plan->steps[0].count)});
  }
  return misses;
}

}  // namespace graft::prover
