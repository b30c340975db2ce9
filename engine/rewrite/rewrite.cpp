#include "engine/rewrite/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "engine/rewrite/fixpoint.h"

namespace graft {
namespace {

constexpr int kMostRegroupings = 16;  // other rules may keep making what a regrouped one takes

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

/// The rules of a phase that may run on graphs of one form.
struct PlannedPhase {
  PlannedPhase(const Phase& phase, const Graph& graph, const RewriteOptions& options) {
    for (const auto& rule : phase.rules) {
      if (!is_offered(*rule, *graph.ops, options)) continue;
      CompiledRule recipe(rule, *graph.ops);
      if (suits_form(recipe.plan->traits, phase, graph.form)) all.add(std::move(recipe));
    }
    if (phase.once) return;
    for (const CompiledRule& recipe : all.recipes) {
      if (recipe.rule->shipped || graph.form == Form::steering) break;
      if (auto found = Grouping::of(recipe.rule, *graph.ops))
        groupings.push_back(std::move(*found));
    }
    if (all.recipes.empty() || !all.recipes.back().rule->shipped) return;
    for (const CompiledRule& recipe : all.recipes) {
      if (recipe.rule->shipped) break;
      users.add(CompiledRule(recipe.rule, *graph.ops));
    }
  }

  /// Users' rules first have the graph to themselves, or a shipped rule at an earlier op could take
  /// a part of their match.
  RuleIndex users;
  RuleIndex all;
  std::vector<Grouping> groupings;  // of the users' rules
};

void run_phase(RewriteRun& run, const Phase& phase, const PlannedPhase& planned) {
  const std::vector<CompiledRule>& recipes = planned.all.recipes;
  std::vector<uint64_t> fired(recipes.size());
  if (!planned.groupings.empty()) regroup(run, planned.groupings, true);
  for (const RuleIndex* rules : {&planned.users, &planned.all}) {
    if (rules->recipes.empty()) continue;
    // Matches as the graph has them come first. Then those that another grouping gives.
    for (int pass = 0; pass == 0 || regroup(run, planned.groupings); ++pass) {
      const uint64_t before = run.stats.rewrites;
      const std::vector<uint64_t> times = run_to_fixpoint(run, phase, *rules);
      for (size_t i = 0; i < times.size(); ++i) fired[i] += times[i];
      const bool in_vain = pass > 0 && run.stats.rewrites == before;
      if (planned.groupings.empty() || run.stopped() || in_vain || pass == kMostRegroupings) break;
    }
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

struct Rewriter::Plans {
  std::map<std::tuple<const Phase*, Form, std::shared_ptr<const OpTable>>, PlannedPhase> known;
};

Rewriter::Rewriter(const RuleSet& rules, RewriteOptions options)
    : rules_(rules), options_(std::move(options)), plans_(std::make_unique<Plans>()) {}

Rewriter::~Rewriter() = default;

RewriteStats Rewriter::rewrite(Graph& graph, const Phase* only) {
  if (rules_.ops->size() > graph.ops->size()) graph.ops = rules_.ops;
  RewriteRun run(graph, options_);
  const bool older = graph.older_dialect;
  for (const Phase& phase : only != nullptr ? std::span(only, 1) : std::span(rules_.phases)) {
    const bool upgrades = phase.name == kUpgradePhase;
    if (run.stopped() || (upgrades && !older) || (phase.on && phase.on != graph.form)) continue;
    const auto planned =
        plans_->known.try_emplace({&phase, graph.form, graph.ops}, phase, graph, options_);
    run_phase(run, phase, planned.first->second);
    if (upgrades) graph.older_dialect = false;
  }
  if (!run.editor.arrange()) graph.fail(kNoNode, "the rules closed a cycle without 'prev'");
  return std::move(run.stats);
}

RewriteStats rewrite(Graph& graph, const RuleSet& rules, const RewriteOptions& options) {
  return Rewriter(rules, options).rewrite(graph);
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
