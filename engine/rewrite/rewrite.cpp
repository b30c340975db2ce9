#include "engine/rewrite/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/rewrite/fixpoint.h"

namespace graft {
namespace {

bool suits_form(const RuleTraits& traits, const Phase& phase, Form form) {
  if (form == Form::control_flow) return !traits.needs_dataflow() && !traits.crosses_rounds;
  if (form == Form::predicate) return true;
  // In steering form neither the order of the text nor `prev` means what it does in the others.
  return !traits.whole_graph && (phase.on || (!traits.moves_memory && !traits.crosses_rounds));
}

bool is_offered(const Rule& rule, const OpTable& ops, const RewriteOptions& options) {
  if (!rule.shipped || !options.offers) return true;
  const auto matched = [&](Op op) {
    return std::any_of(rule.pattern.begin(), rule.pattern.end(),
                       [&](const OpForm& form) { return form.ops == std::vector{op}; });
  };
  return std::all_of(rule.made.begin(), rule.made.end(), [&](const OpForm& form) {
    const OpInfo& info = ops[form.ops[0]];
    return form.ops.size() > 1 || info.units.empty() || options.offers(info) ||
           matched(form.ops[0]);
  });
}

void check_forbidden(const Graph& graph, const Phase& phase) {
  if (phase.forbidden.empty()) return;
  std::vector<const Forbidden*> by_op(graph.ops->size());
  for (const Forbidden& entry : phase.forbidden) by_op[static_cast<size_t>(entry.op)] = &entry;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (const Forbidden* entry = by_op[static_cast<size_t>(graph[id].op)]) {
      graph.fail(id, fmt::format("{} is left after phase '{}', and {} forbids it",
                                 graph.op_name(id), phase.name, entry->place.text()));
    }
  }
}

void run_phase(RewriteRun& run, const Phase& phase) {
  std::vector<Recipe> recipes;
  recipes.reserve(phase.rules.size());
  for (const auto& rule : phase.rules) {
    if (!is_offered(*rule, *run.graph.ops, run.options)) continue;
    recipes.emplace_back(rule, *run.graph.ops);
    if (!suits_form(recipes.back().plan->traits, phase, run.graph.form)) recipes.pop_back();
  }
  // Users' rules first have the graph to themselves, or a shipped rule at an earlier op could take
  // a part of their match.
  const auto users = static_cast<size_t>(std::count_if(
      recipes.begin(), recipes.end(), [](const Recipe& recipe) { return !recipe.rule->shipped; }));
  std::vector<uint64_t> fired(recipes.size());
  for (const size_t count : {users < recipes.size() && !phase.once ? users : 0, recipes.size()}) {
    if (count == 0) continue;
    const std::vector<uint64_t> times =
        run_to_fixpoint(run, phase, std::span(recipes).first(count));
    for (size_t i = 0; i < count; ++i) fired[i] += times[i];
  }
  // The alternatives of a rule count as one.
  for (size_t i = recipes.size(); i-- > 1;) {
    const Rule& rule = *recipes[i].rule;
    const Place& before = recipes[i - 1].rule->place;
    if (rule.alternative != 0 && rule.place.source == before.source &&
        rule.place.offset == before.offset) {
      fired[i - 1] += std::exchange(fired[i], 0);
    }
  }
  for (size_t i = 0; i < recipes.size(); ++i) {
    if (fired[i] != 0) run.stats.fired.push_back({recipes[i].rule, phase.name, fired[i]});
  }
  if (run.stopped()) return;
  run.graph.form = phase.makes.value_or(run.graph.form);
  if (!phase.forbidden.empty()) run.editor.sweep();
  check_forbidden(run.graph, phase);
}

}  // namespace

RewriteStats rewrite(Graph& graph, const RuleSet& rules, const RewriteOptions& options) {
  if (rules.ops->size() > graph.ops->size()) graph.ops = rules.ops;
  RewriteRun run(graph, options);
  const bool older = graph.older_dialect;
  for (const Phase& phase : rules.phases) {
    const bool upgrades = phase.name == kUpgradePhase;
    if (run.stopped() || (upgrades && !older) || (phase.on && phase.on != graph.form)) continue;
    run_phase(run, phase);
    if (upgrades) graph.older_dialect = false;
  }
  if (!run.editor.arrange()) graph.fail(kNoNode, "the rules closed a cycle without 'prev'");
  return std::move(run.stats);
}

bool needs_dataflow(const RuleSet& rules) {
  return std::any_of(rules.phases.begin(), rules.phases.end(), [&](const Phase& phase) {
    return phase.name != kUpgradePhase &&
           (phase.on == Form::predicate ||
            std::any_of(phase.rules.begin(), phase.rules.end(), [&](const auto& rule) {
              return !suits_form(traits_of(*rule, *rules.ops), phase, Form::control_flow);
            }));
  });
}

}  // namespace graft
