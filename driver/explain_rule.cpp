#include "driver/explain_rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "driver/candidates.h"
#include "driver/rewrite.h"
#include "engine/match/plan.h"
#include "engine/rules/traits.h"
#include "prover/trial/probe.h"
#include "support/nearest.h"

namespace graft {
namespace {

using prover::NearMiss;
constexpr size_t kMostMisses = 5;

/// The phases that have a rule of this name.
std::vector<size_t> phases_with(std::string_view name, const RuleSet& rules) {
  std::vector<size_t> found;
  for (size_t index = 0; index < rules.phases.size(); ++index) {
    const auto is_it = [&](const auto& rule) { return rule->name == name; };
    if (std::ranges::any_of(rules.phases[index].rules, is_it)) found.push_back(index);
  }
  return found;
}

/// Of two rules with one name, the user's is meant.
RuleExplanation find_rule(std::string_view name, const Rulebook& rulebook) {
  RuleExplanation told;
  if (name == body_rule()->name) told = {body_rule(), "choose"};
  std::vector<std::string> names;
  for (const Phase& phase : rulebook.all_phases().phases) {
    for (const auto& rule : phase.rules) {
      names.push_back(rule->name);
      if (rule->name == name && (!told.rule || (told.rule->shipped && !rule->shipped)))
        told = {rule, phase.name};
    }
  }
  if (told.rule) return told;
  throw Error(fmt::format("no shipped rule and none given with --rules is named '{}'{}", name,
                          did_you_mean(name, names)));
}

/// The alternatives of a rule count as one.
bool is_same_rule(const Rule& a, const Rule& b) {
  return a.name == b.name && a.shipped == b.shipped;
}

struct AlternativeMiss : NearMiss {
  size_t pattern_ops = 0;
};

/// For each op, how far the best alternative gets. The nearest to a match comes first.
std::vector<AlternativeMiss> best_misses(
    Graph& graph, std::span<const std::shared_ptr<const Rule>> alternatives) {
  std::vector<AlternativeMiss> all;
  for (const auto& rule : alternatives) {
    for (NearMiss& miss : prover::near_misses(graph, rule))
      all.push_back({std::move(miss), rule->pattern.size()});
  }
  std::ranges::stable_sort(all, std::greater(), [](const AlternativeMiss& miss) {
    return std::tuple(miss.reason.empty(), miss.matched_ops == miss.pattern_ops, miss.matched_ops,
                      miss.passed);
  });
  std::set<NodeId> seen;
  std::erase_if(all, [&](const AlternativeMiss& miss) { return !seen.insert(miss.root).second; });
  return all;
}

/// Adds what the graphs of one stage say about a rule.
class StageExplainer {
 public:
  StageExplainer(const StageRecipe& stage, Target target, const Rulebook& rulebook,
                 const Array& array, RuleExplanation& told)
      : builder_(stage.source, rulebook, array, {target}),
        options_(builder_.rewrite_options()),
        told_(told),
        rules_(rulebook.fusions(stage.variant.left_out, stage.variant.users_after)) {
    const std::string& name = told.rule->name;
    if (phases_with(name, rules_).empty()) rules_ = rulebook.fusions({}, stage.variant.users_after);
    const bool is_fusion = !phases_with(name, rules_).empty();
    if (!is_fusion) rules_.phases = rulebook.steering().phases;
    for (Phase& phase : rules_.phases) phase.forbidden.clear();
    const RuleSet all = rulebook.all_phases();
    bool is_on_control_flow = false;
    for (const Phase& phase : all.phases) {
      if (!alternatives_.empty()) break;
      std::ranges::copy_if(phase.rules, std::back_inserter(alternatives_),
                           [&](const auto& rule) { return is_same_rule(*rule, *told.rule); });
      is_on_control_flow = phase.on == Form::control_flow;
    }
    assert(!alternatives_.empty());
    if (is_on_control_flow) {
      std::erase_if(rules_.phases,
                    [](const Phase& phase) { return phase.on != Form::control_flow; });
    }
    start_ = is_on_control_flow ? stage.source
             : is_fusion        ? builder_.lower(stage.variant)
                                : builder_.fuse(stage.variant).graph;
    start_.ops = rules_.ops;
  }

  /// `is_idle` if the rule did not fire although it could run. Returns whether the graph has an op
  /// at which the pattern can start, as far as that is known.
  bool explain(bool is_idle) {
    const std::vector<size_t> phases = phases_with(told_.rule->name, rules_);
    if (phases.empty()) {
      if (const auto match = is_idle ? first_match(start_) : std::nullopt) {
        note(
            fmt::format("it matches at {}, but compile takes it only where that lowers the cost, "
                        "or replaces an op that the array lacks",
                        *match));
      }
      return add_misses(start_);
    }
    Graph before = rewritten(phases.front());
    const Phase& own = rules_.phases[phases.front()];
    if (own.on && own.on != before.form) {
      note(fmt::format("its phase runs only on {} form, and this graph is in {} form",
                       form_name(*own.on), form_name(before.form)));
      return true;
    }
    if (is_idle && fires_in_plain_variant()) {
      note(
          "it fires with every set and no pass on loops, but compile finds a better graph without "
          "it");
    } else if (is_idle) {
      note_who_took_it(phases.front());
    }
    // A user's rule has its phase's graph before the shipped ones do. What a phase that runs once
    // leaves may be no graph that its rules' questions can be asked of.
    if (own.once || (told_.fired_at.empty() && !told_.rule->shipped)) return add_misses(before);
    Graph after = rewritten(phases.back() + 1);
    return add_misses(after.form != before.form ? before : after);
  }

 private:
  void note(std::string text) {
    if (std::ranges::count(told_.notes, text) == 0) told_.notes.push_back(std::move(text));
  }

  Graph rewritten(size_t phases) const {
    Graph graph = start_;
    const auto first = rules_.phases.begin();
    rewrite(graph, {rules_.ops, {first, first + static_cast<ptrdiff_t>(phases)}}, options_);
    return graph;
  }

  bool fires_in_plain_variant() const {
    bool fires = false;
    builder_.fuse({.forbids = false}, UINT64_MAX, [&](const RewriteEvent& event) {
      fires |= is_same_rule(event.rule, *told_.rule);
    });
    return fires;
  }

  std::optional<std::string> first_match(Graph graph) const {
    if (graph.form != start_.form) return std::nullopt;
    for (const NearMiss& miss : best_misses(graph, alternatives_)) {
      if (miss.reason.empty()) return graph.describe(miss.root);
    }
    return std::nullopt;
  }

  /// Finds the rewrite after which nothing is left for the rule.
  void note_who_took_it(size_t own_phase) {
    for (size_t index = own_phase + 1; index-- > 0;) {
      const Graph graph = rewritten(index);
      const std::optional<std::string> match = first_match(graph);
      if (!match) continue;
      const Phase& phase = rules_.phases[index];
      if (phase.once) {
        return note(fmt::format("it matches at {}, but another rule of phase '{}' takes those ops",
                                *match, phase.name));
      }
      RewriteOptions limited = options_;
      RewriteStats stats;
      const auto is_gone_after = [&](uint64_t rewrites) {
        Graph changed = graph;
        limited.stop_after = rewrites;
        stats = rewrite(changed, {rules_.ops, {phase}}, limited);
        return !first_match(std::move(changed));
      };
      if (!is_gone_after(UINT64_MAX)) {
        return note(fmt::format(
            "it matches at {}, but the rewrite would close a cycle without 'prev'", *match));
      }
      if (stats.rewrites == 0) return;
      is_gone_after(first_rewrite(stats.rewrites, is_gone_after));
      if (!stats.last || stats.last->name == told_.rule->name) return;
      return note(fmt::format(
          "it matches at {} when phase '{}' begins, but rule '{}' ({}) takes those ops first{}",
          *match, phase.name, stats.last->name, stats.last->place.text(),
          index < own_phase ? fmt::format("; give its phase 'before {}' to run sooner", phase.name)
                            : ""));
    }
  }

  bool add_misses(Graph& graph) {
    if (graph.form != Form::predicate && traits_of(*told_.rule, *rules_.ops).whole_graph)
      return true;
    const std::vector<AlternativeMiss> misses = best_misses(graph, alternatives_);
    for (const AlternativeMiss& miss : misses) {
      if (miss.reason.empty()) continue;
      told_.misses.push_back({graph.op_name(miss.root),
                              graph[miss.root].line,
                              miss.matched_ops,
                              miss.pattern_ops,
                              miss.reason,
                              graph[miss.culprit].line,
                              {told_.rule->place.source, miss.offset}});
    }
    return !misses.empty();
  }

  const CandidateBuilder builder_;
  const RewriteOptions options_;
  RuleExplanation& told_;
  std::vector<std::shared_ptr<const Rule>> alternatives_;
  RuleSet rules_;  // the fusions or else steering; a rule of `choose` or `fit` is in neither
  Graph start_;    // as the first of them gets it
};

/// Returns whether `compile` leaves the rule out for that.
bool note_missing_units(RuleExplanation& told, const OpTable& ops, const Array& array) {
  bool is_left_out = false;
  for (const OpForm& form : told.rule->made) {
    const OpInfo& info = ops[form.ops[0]];
    if (form.ops.size() > 1 || info.units.empty() || array.offers(info)) continue;
    if (told.rule->shipped && !told.fired_at.empty()) continue;  // it matched that op too
    is_left_out = told.rule->shipped;
    told.notes.push_back(fmt::format(
        "no tile of {} has the unit for {}, so {}; list it in fu_types", array.name, info.name,
        is_left_out ? "compile leaves this rule out" : "a graph with it cannot be mapped"));
  }
  return is_left_out;
}

}  // namespace

bool is_steering_rule(std::string_view name, const Rulebook& rulebook) {
  const size_t count = phases_with(name, rulebook.steering()).size();
  return count != 0 && count == phases_with(name, rulebook.all_phases()).size();
}

RuleExplanation explain_rule(std::string_view name, const Recipe& recipe, const Rulebook& rulebook,
                             const Array& array) {
  RuleExplanation told = find_rule(name, rulebook);
  replay(recipe, rulebook, array, [&](const RewriteEvent& event) {
    if (is_same_rule(event.rule, *told.rule)) told.fired_at.push_back(event.line);
  });
  if (told.rule == body_rule()) return told;  // it has no pattern that could miss
  if (recipe.target != Target::steering && is_steering_rule(name, rulebook)) {
    told.notes.emplace_back("it runs only on the way to steering form");
    return told;
  }
  const OpTable& ops = *rulebook.ops();
  const bool is_idle = !note_missing_units(told, ops, array) && told.fired_at.empty();
  bool can_start = !told.fired_at.empty();
  for (const StageRecipe& stage : recipe.stages) {
    can_start |= StageExplainer(stage, recipe.target, rulebook, array, told).explain(is_idle);
  }
  if (!can_start) {
    told.notes.push_back(
        fmt::format("when its phase runs, the graph has no {}, where the pattern starts",
                    ops[plan_rule(*told.rule, ops)->steps[0].ops[0]].name));
  }
  if (recipe.stages.size() > 1) {
    std::ranges::stable_sort(told.misses, std::greater(), &RuleExplanation::Miss::matched_ops);
  }
  told.miss_count = told.misses.size();
  told.misses.resize(std::min(told.miss_count, kMostMisses));
  return told;
}

}  // namespace graft
