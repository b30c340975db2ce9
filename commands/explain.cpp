#include "commands/explain.h"

#include <algorithm>

#include "commands/inputs.h"
#include "commands/outputs.h"
#include "driver/candidates.h"
#include "support/nearest.h"

namespace graft::commands {
namespace {

CommandResult explain_firings(Settings settings) {
  const std::string& name = settings.explain.rule;
  const Rulebook rulebook = read_rulebook(settings);
  const Array array = read_array(settings, *rulebook.ops());
  Module module = read_upgraded(settings, settings.input, rulebook.ops());
  const std::vector<Run> runs = read_checks(settings, module);
  explain_rule(name, {}, rulebook, array);  // a misspelt name should not cost a compile
  if (settings.form.empty() &&
      (is_steering_rule(name, rulebook) || module.functions[0].graph.form == Form::steering)) {
    settings.form = "steering";
  }
  std::vector<Report> reports;
  for (const Function& function : module.functions) {
    refuse_staged(function);
    Recipe recipe{compile_options(settings, array).target};
    try {
      recipe = compile_function(settings, function, rulebook, array, runs).recipe;
    } catch (const Error& error) {
      // The rule may well be the cause, so it is still worth explaining.
      const std::string_view why = error.what();
      settings.console.note("this is about the first graph that compile tries, as it fails: " +
                            std::string(why.substr(0, why.find('\n'))));
      recipe.stages = {{function.graph, {.forbids = false}}};
    }
    reports.push_back(rule_report(function.graph, explain_rule(name, recipe, rulebook, array)));
  }
  return show(settings, of_functions(reports));
}

/// What `compile` makes of control flow, or would try first if nothing fits.
Program compiled_or_fused(Settings settings, const Function& function, const Rulebook& rulebook,
                          const Array& array, const std::vector<Run>& runs) {
  settings.console.note(function.graph.name +
                        " is in control-flow form, so this explains what compile makes of it");
  try {
    return compile_function(settings, function, rulebook, array, runs).program;
  } catch (const Error&) {
    if (array.capabilities.steering) throw;
    settings.form = "predicate";
    return compile_function(settings, function, rulebook, array, runs).program;
  }
}

CommandResult explain_limits(const Settings& settings) {
  const Rulebook rulebook = read_rulebook(settings);
  Module module = read_upgraded(settings, settings.input, rulebook.ops());
  const Array array = read_array_for(settings, program_of(module.functions[0]));
  const std::vector<Run> runs = read_checks(settings, module);
  std::vector<Report> reports;
  for (const Function& function : module.functions) {
    Program program = program_of(function);
    if (program.kind() == Program::Kind::control_flow)
      program = compiled_or_fused(settings, function, rulebook, array, runs);
    for (const auto& [graph, mapping] : program.stages()) {
      if (!reports.empty()) reports.back().say("\n");
      const auto kept = program.is_on_array() ? std::optional(mapping) : std::nullopt;
      reports.push_back(limits_report(settings, Program(graph, kept), array));
    }
  }
  return show(settings, of_functions(reports));
}

/// Those that run before the phase of this name. A new phase, without one, follows the first set.
RuleSet phases_before(const std::string& name, const Rulebook& rulebook) {
  RuleSet rules = rulebook.fusions();
  if (name.empty())
    merge_rules(rules, {rules.ops, {Phase{}}}, rules.phases.empty() ? "" : rules.phases[0].name);
  const auto phase = std::ranges::find(rules.phases, name, &Phase::name);
  if (phase == rules.phases.end()) {
    std::vector<std::string> names;
    for (const Phase& other : rules.phases) names.push_back(other.name);
    throw Error("there is no phase '" + name + "'" + did_you_mean(name, names));
  }
  rules.phases.erase(phase, rules.phases.end());
  return rules;
}

/// Shows the first graph that `compile` tries, on which a new rule is sure to get its turn.
CommandResult explain_netlist(const Settings& settings) {
  const Rulebook rulebook = read_rulebook(settings);
  const Array array = read_array(settings, *rulebook.ops());
  Module module = read_upgraded(settings, settings.input, rulebook.ops());
  const RuleSet earlier = phases_before(settings.explain.before, rulebook);
  for (Function& function : module.functions) {
    refuse_staged(function);
    const CandidateBuilder builder(function.graph, rulebook, array,
                                   compile_options(settings, array));
    function.graph = builder.lower({});
    graft::rewrite(function.graph, earlier, builder.rewrite_options());
  }
  const std::string text = netlists(settings, module);
  return show(settings, Report::object({{"netlist", text}}).say(text));
}

}  // namespace

CommandResult explain(const Settings& settings) {
  const auto& [rule, ii, before] = settings.explain;
  if (int{ii} + int{!rule.empty()} + int{settings.wants_netlist()} != 1) {
    throw UsageError("explain needs either --rule NAME or --ii or --netlist");
  }
  if (settings.wants_netlist()) return explain_netlist(settings);
  if (!before.empty()) throw UsageError("--before goes with --netlist");
  // A native run only confirms the results, and changes no choice of `compile`.
  Settings unconfirmed = settings;
  unconfirmed.no_native = true;
  return ii ? explain_limits(unconfirmed) : explain_firings(unconfirmed);
}

}  // namespace graft::commands
