#include "driver/explain_rule.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/match/plan.h"
#include "engine/rewrite/rewrite.h"
#include "engine/rules/traits.h"
#include "flow/lower.h"
#include "prover/trial/near_miss.h"
#include "support/nearest.h"

namespace graft {
namespace {

using prover::NearMiss;
constexpr size_t kMostMisses = 5;

class Explainer {
 public:
  Explainer(const Graph& input, RuleSet rules, const Array& array)
      : start_(input.form == Form::control_flow ? lower_control_flow(input) : input),
        rules_(std::move(rules)),
        array_(array),
        options_{[&array](const OpInfo& op) { return array.offers(op); }} {
    start_.ops = rules_.ops;
  }

  RuleExplanation explain(std::string_view name) {
    find(name);
    note_missing_units();
    Graph before = rewritten(phase_);
    if (const std::optional<Form> on = rules_.phases[phase_].on; on && on != before.form) {
      told_.notes.push_back(
          fmt::format("its phase runs only on {} form, and this graph is in {} form",
                      form_name(*on), form_name(before.form)));
      return told_;
    }
    RewriteOptions watching = options_;
    watching.trace = [&](const RewriteEvent& event) {
      if (&event.rule == told_.rule.get()) told_.fired_at.push_back(event.line);
    };
    Graph after = start_;
    rewrite(after, first_phases(last_phase_ + 1), watching);
    if (told_.fired_at.empty() && !left_out_) note_who_took_it();
    // A user's rule has its phase's graph before the shipped ones do.
    const bool as_it_came =
        after.form != before.form || (told_.fired_at.empty() && !told_.rule->shipped);
    add_misses(as_it_came ? before : after);
    return told_;
  }

 private:
  void find(std::string_view name) {
    std::vector<std::string> names;
    for (size_t index = 0; index < rules_.phases.size(); ++index) {
      for (const auto& rule : rules_.phases[index].rules) {
        names.push_back(rule->name);
        if (rule == told_.rule) last_phase_ = index;
        if (rule->name != name || (told_.rule && (rule->shipped || !told_.rule->shipped))) continue;
        told_.rule = rule;
        told_.phase = rules_.phases[index].name;
        phase_ = last_phase_ = index;
      }
    }
    if (told_.rule) return;
    throw Error(fmt::format("no shipped rule and none given with --rules is named '{}'{}", name,
                            did_you_mean(name, names)));
  }

  RuleSet first_phases(size_t count) const {
    return {rules_.ops,
            {rules_.phases.begin(), rules_.phases.begin() + static_cast<ptrdiff_t>(count)}};
  }

  Graph rewritten(size_t phases) const {
    Graph graph = start_;
    rewrite(graph, first_phases(phases), options_);
    return graph;
  }

  void note_missing_units() {
    for (const OpForm& form : told_.rule->made) {
      const OpInfo& info = (*rules_.ops)[form.ops[0]];
      if (form.ops.size() > 1 || info.units.empty() || array_.offers(info)) continue;
      left_out_ = told_.rule->shipped;
      told_.notes.push_back(fmt::format(
          "no tile of {} has the unit for {}, so {}; list it in fu_types", array_.name, info.name,
          left_out_ ? "compile leaves this rule out" : "a graph with it cannot be mapped"));
    }
  }

  std::optional<std::string> first_match(Graph graph) const {
    if (graph.form != start_.form) return std::nullopt;
    for (const NearMiss& miss : prover::near_misses(graph, told_.rule)) {
      if (miss.reason.empty()) return graph.describe(miss.root);
    }
    return std::nullopt;
  }

  /// Finds the rewrite after which nothing is left for the rule.
  void note_who_took_it() {
    for (size_t index = phase_ + 1; index-- > 0;) {
      const Graph graph = rewritten(index);
      const std::optional<std::string> match = first_match(graph);
      if (!match) continue;
      const RuleSet phase{rules_.ops, {rules_.phases[index]}};
      RewriteOptions limited = options_;
      const auto after = [&](uint64_t rewrites) {
        Graph changed = graph;
        limited.stop_after = rewrites;
        const RewriteStats stats = rewrite(changed, phase, limited);
        return std::pair(stats, !first_match(std::move(changed)));
      };
      const auto [all, gone] = after(UINT64_MAX);
      if (!gone) {
        told_.notes.push_back(fmt::format(
            "it matches at {}, but the rewrite would close a cycle without 'prev'", *match));
        return;
      }
      uint64_t taken = all.rewrites;
      for (uint64_t left = 0; taken - left > 1;) {
        const uint64_t middle = left + (taken - left) / 2;
        (after(middle).second ? taken : left) = middle;
      }
      const std::shared_ptr<const Rule> taker = after(taken).first.last;
      if (!taker) return;
      told_.notes.push_back(fmt::format(
          "it matches at {} when phase '{}' begins, but rule '{}' ({}) takes those ops first{}",
          *match, phase.phases[0].name, taker->name, taker->place.text(),
          index < phase_
              ? fmt::format("; give its phase 'before {}' to run sooner", phase.phases[0].name)
              : ""));
      return;
    }
  }

  void add_misses(Graph& graph) {
    if (graph.form != Form::predicate && traits_of(*told_.rule, *rules_.ops).whole_graph) return;
    const std::vector<NearMiss> misses = prover::near_misses(graph, told_.rule);
    if (misses.empty() && told_.fired_at.empty()) {
      const Op first = plan_rule(*told_.rule, *rules_.ops)->steps[0].ops[0];
      told_.notes.push_back(
          fmt::format("when its phase runs, the graph has no {}, where the pattern starts",
                      (*rules_.ops)[first].name));
    }
    for (const NearMiss& miss : misses) {
      if (miss.reason.empty() || ++told_.miss_count > kMostMisses) continue;
      told_.misses.push_back({graph.op_name(miss.root),
                              graph[miss.root].line,
                              miss.matched_ops,
                              miss.reason,
                              graph[miss.culprit].line,
                              {told_.rule->place.source, miss.offset}});
    }
  }

  Graph start_;
  const RuleSet rules_;
  const Array& array_;
  const RewriteOptions options_;
  RuleExplanation told_;
  size_t phase_ = 0;       // the first that has the rule
  size_t last_phase_ = 0;  // and the last
  bool left_out_ = false;
};

}  // namespace

RuleExplanation explain_rule(const Graph& input, std::string_view name, const Rulebook& rulebook,
                             const Array& array) {
  RuleSet rules = rulebook.fusions();
  const std::vector<Phase>& steering = rulebook.steering().phases;
  rules.phases.insert(rules.phases.end(), steering.begin(), steering.end());
  rules.ops = rulebook.ops();
  return Explainer(input, std::move(rules), array).explain(name);
}

}  // namespace graft
