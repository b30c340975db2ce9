#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "arch/explain.h"
#include "arch/fit.h"
#include "commands/compile_report.h"
#include "commands/files.h"
#include "driver/candidates.h"
#include "driver/explain_rule.h"
#include "interp/made_up.h"
#include "support/nearest.h"
#include "support/text.h"

namespace graft::commands {
namespace {

// The two reports of `graft explain`, for one function each.

constexpr size_t kMostLines = 10;

std::string firings(const std::vector<uint32_t>& at) {
  if (at.empty()) return styled(Style::bad, "did not fire");
  std::set<uint32_t> known(at.begin(), at.end());
  known.erase(0);
  std::vector<uint32_t> lines(known.begin(), known.end());
  lines.resize(std::min(lines.size(), kMostLines));
  const std::string times =
      styled(Style::good, at.size() == 1 ? "fired once" : fmt::format("fired {} times", at.size()));
  if (lines.empty()) return times;
  return fmt::format("{}, at line{} {}{}", times, lines.size() == 1 ? "" : "s",
                     fmt::join(lines, ", "), known.size() > lines.size() ? ", ..." : "");
}

/// Where the rule fires, and its nearest misses.
Report rule_report(const Graph& input, const RuleExplanation& told) {
  const Rule& rule = *told.rule;
  Report report = Report::object({{"function", input.name},
                                  {"rule", rule.name},
                                  {"place", rule.place.text()},
                                  {"phase", told.phase},
                                  {"fired", told.fired_at.size()},
                                  {"fired_at", told.fired_at},
                                  {"notes", told.notes},
                                  {"miss_count", told.miss_count}});
  report.say(fmt::format("{}: rule '{}' ({}, phase '{}') {}\n", styled(Style::bold, input.name),
                         rule.name, rule.place.text(), told.phase, firings(told.fired_at)));
  for (const std::string& note : told.notes) report.say(fmt::format("  {}\n", note));
  if (told.miss_count > told.misses.size()) {
    report.say(fmt::format("the {} nearest of {} misses:\n", told.misses.size(), told.miss_count));
  } else if (told.miss_count != 0) {
    report.say("the nearest matches:\n");
  }
  const auto miss_report = [&](const RuleExplanation::Miss& miss) {
    const auto& [source, offset] = miss.place;
    return Report::object({{"op", miss.op},
                           {"line", Report::or_null(miss.root_line)},
                           {"matched_ops", miss.matched_ops},
                           {"reason", miss.reason},
                           {"graph_line", Report::or_null(miss.graph_line)},
                           {"rule_line", source->line_of(offset)}})
        .say(fmt::format("\n{}: at this {}, {} of {} ops match\n{}\n",
                         file_and_line(input.file, miss.root_line), miss.op, miss.matched_ops,
                         miss.pattern_ops, source->describe(offset, miss.reason)));
  };
  return report.add("misses", Report::list(told.misses, miss_report));
}

Report op_report(const Graph& graph, NodeId id) {
  return Report::object({{"op", graph.op_name(id)}, {"line", Report::or_null(graph[id].line)}});
}

Report limit_report(const Graph& graph, const IILimit& limit) {
  static constexpr const char* kEdges[] = {"wire", "memory", "safe_return", "busy"};
  std::vector<Report> ops;
  for (const NodeId id : limit.ops) ops.push_back(op_report(graph, id));
  for (size_t i = 0; i < limit.cycle.size(); ++i) {
    const RecurrenceStep& step = limit.cycle[i];
    ops.at(i).add({{"edge", kEdges[static_cast<size_t>(step.edge)]},
                   {"cycles", step.cycles},
                   {"rounds", step.rounds},
                   {"assumed", step.assumed}});
  }
  return Report::object({{"kind", kind_name(limit.kind)},
                         {"ii", limit.ii},
                         {"summary", limit.summary},
                         {"ops", ops},
                         {"bound_without", limit.bound_without},
                         {"ii_without", Report::or_null(limit.ii_without)}});
}

/// A placed graph has no II, but each of its loops has a pace. Places one that is not yet.
Report pace_report(Program program, const Array& array, const CompileOptions& options) {
  PlacedReport placed;
  if (program.is_on_array()) {
    settle_on_array(program, array);
    placed =
        report_placed(program.graph(), *program.mapping(), array, make_up_runs(program.graph()));
  } else {
    const Compiled made = map_and_check(program.graph(), array, options);
    program = made.program;
    placed = made.placed.value();
  }
  Report report = function_report(program, array);
  add_placement(report, program.graph(), placed);
  return report;
}

/// What limits the II of a stage in predicate form, or the pace of one in steering form.
Report limits_report(const Settings& settings, const Program& stage, const Array& array) {
  CompileOptions options = compile_options(settings, array);
  Graph graph = stage.graph();
  if (graph.form == Form::steering && array.capabilities.steering)
    return pace_report(stage, array, options);
  options.map.progress = progress_printer(settings);
  legalize(graph, array);
  const IIExplanation found = explain_ii(graph, array, options.map);
  const auto one_limit = [&](const IILimit& limit) { return limit_report(graph, limit); };
  const auto one_pair = [&](const auto& pair) {
    return std::vector{op_report(graph, pair.first), op_report(graph, pair.second)};
  };
  return Report::object({{"function", graph.name},
                         {"ii", Report::or_null(found.ii)},
                         {"lower_bound", found.lower_bound},
                         {"optimal", found.optimal},
                         {"recurrence_bound", found.bound.recurrence},
                         {"resource_bound", found.bound.resource},
                         {"failure", found.ii == 0 ? Report(found.failure) : Report()},
                         {"limits", Report::list(found.limits, one_limit)},
                         {"assumed_dependences", Report::list(found.assumed, one_pair)}})
      .say(found.text);
}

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
