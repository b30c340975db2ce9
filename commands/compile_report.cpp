#include "commands/compile_report.h"
#include "commands/hardware.h"
#include "driver/chip_fit.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/text.h"

namespace graft::commands {
namespace {

/// "array[32], 7": what a run was given, without the contents.
std::string outline(const Arguments& arguments) {
  return join_texts(arguments, [](const Argument& argument) {
    const std::vector<Number>& values = argument.values;
    if (argument.is_array) {
      return fmt::format("{}[{}]", argument.type.is_none() ? "array" : argument.type.text(),
                         values.size() - std::min(argument.offset, values.size()));
    }
    return values[0].is_float() ? fmt::format("{:.4g}", values[0].floating()) : values[0].text();
  });
}

std::string gain_of(const SetReport& set) {
  if (set.ii_bound == set.ii_bound_before)
    return counted(set.ops_before - set.ops, "op") + " fewer";
  if (set.ii_bound_before == 0) return "made it fit the array";
  return fmt::format("II bound {} -> {}", set.ii_bound_before, set.ii_bound);
}

/// What each shipped set did to the bound on II and to the number of ops.
void add_sets(Report& report, const std::vector<SetReport>& sets) {
  std::vector<std::string> paid;
  report.add("sets", Report::list(sets, [&](const SetReport& set) {
               if (set.paid) paid.push_back(fmt::format("{} ({})", set.name, gain_of(set)));
               return Report::object({{"set", set.name},
                                      {"ops", set.ops},
                                      {"ii_bound", Report::or_null(set.ii_bound)},
                                      {"paid", set.paid}});
             }));
  if (!sets.empty()) report.lines("paid off", paid);
}

void add_loops(Report& report, const std::vector<LoopReport>& loops) {
  static constexpr std::string_view kRow = "{:>5} {:>7} {:>3} {:>6} {:>7}  {}";
  report.line("loops",
              fmt::format(kRow, "line", "unroll", "II", "bound", "cycles", "what sets the bound"));
  const auto row = [](const LoopReport& loop) {
    const std::string remark = loop.depth == 0 ? "no loop" : loop.part;
    return Report::object({{"stage", loop.stage},
                           {"line", Report::or_null(loop.line)},
                           {"depth", loop.depth},
                           {"part", loop.part},
                           {"unroll", loop.unroll},
                           {"ii", loop.ii},
                           {"ii_bound", loop.ii_bound},
                           {"limit", loop.limit},
                           {"share", loop.share}})
        .line("", fmt::format(
                      kRow, loop.line == 0 ? "-" : std::to_string(loop.line), loop.unroll, loop.ii,
                      loop.ii_bound, fmt::format("{:.0f}%", 100 * loop.share),
                      remark.empty() ? loop.limit : fmt::format("{} ({})", loop.limit, remark)));
  };
  report.add("loops", Report::list(loops, row));
}

/// How the program lies on the array: its II, its stages or its placement.
void add_schedule(Report& report, const Compiled& compiled, const Array& array) {
  const Program& program = compiled.program;
  if (compiled.placed) add_placement(report, program.graph(), *compiled.placed);
  if (program.ii() == 0) return;
  report.add({{"ii", program.ii()},
              {"lower_bound", compiled.lower_bound},
              {"optimal", compiled.is_optimal()}});
  const std::string ii = styled(Style::bold, std::to_string(program.ii()));
  if (program.sequencer()) {
    const int words = program.control_words();
    report.add({{"stages", program.stages().size()}, {"control_words", words}});
    report.line(
        "stages",
        fmt::format("{}, in {} control words of {}{}; the highest II is {}",
                    program.stages().size(), words, array.ctrl_mem_items,
                    words > array.ctrl_mem_items ? ", so each is loaded when it is called" : "",
                    ii));
    return;
  }
  report.add("schedule_length", compiled.schedule_length);
  if (!compiled.recipe.stages.empty()) report.add("unfused_ii", compiled.unfused_ii);
  report.line(
      "II",
      fmt::format(
          "{} (lower bound {}, {}){}", ii, compiled.lower_bound,
          compiled.is_optimal() ? "optimal for this graph and its assumed dependences"
                                : "not proved optimal",
          compiled.unfused_ii ? fmt::format("; {} without fusion", *compiled.unfused_ii) : ""));
}

/// "argument 0", "arguments 0, 2".
std::string arguments_text(const std::vector<size_t>& numbers) {
  return fmt::format("argument{} {}", numbers.size() == 1 ? "" : "s", fmt::join(numbers, ", "));
}

void add_aliasing(Report& report, const Aliasing& assumed) {
  std::vector<size_t> restricted;
  for (size_t a = 0; a < assumed.restricted.size(); ++a) {
    if (assumed.restricted[a]) restricted.push_back(a);
  }
  report.add("may_alias", assumed.may_overlap);
  report.line("memory", !assumed.may_overlap ? "array arguments are assumed not to overlap"
                        : restricted.empty()
                            ? "array arguments may overlap"
                            : "array arguments may overlap, but for the restrict " +
                                  arguments_text(restricted));
}

void add_overlap_cost(Report& report, const OverlapCost& cost, const Compiled& compiled) {
  report.add("with_restrict", Report::object({{"arguments", cost.arguments},
                                              {"ii", cost.ii},
                                              {"cycles", Report::or_null(cost.cycles)}}));
  const std::string cycles =
      cost.cycles == 0 ? "" : fmt::format(" and cycles {} -> {}", compiled.cycles(), cost.cycles);
  report.line(
      "", fmt::format("II {} -> {}{} with restrict on {} (see --no-alias)", compiled.program.ii(),
                      cost.ii, cycles, arguments_text(cost.arguments)));
}

/// What gave the results that the runs were compared with.
void add_reference(Report& report, const Reference& reference) {
  const bool is_native = reference.native_runs > 0;
  report.add("reference", is_native ? "native" : reference.imported_runs > 0 ? "input" : "runs");
  report.add("native_runs", reference.native_runs);
  if (const std::string text = reference.text(); !text.empty()) report.line("against", text);
}

/// What `graft check` says of the user's rules that fired.
void add_verdicts(Report& report, const std::vector<prover::Judgement>& checks) {
  std::vector<std::string> items;
  report.add(
      "verdicts", Report::list(checks, [&](const prover::Judgement& check) {
        const std::string verdict(prover::name_of(check.verdict));
        items.push_back(check.rule + " is " + verdict);
        return Report::object({{"rule", check.rule}, {"place", check.place}, {"verdict", verdict}});
      }));
  if (!checks.empty()) report.lines("yours", items);
}

void add_usage(Report& report, const Usage& usage, uint64_t cycles) {
  constexpr size_t kUnitsShown = 5;
  const double pace = static_cast<double>(usage.useful_ops) / static_cast<double>(cycles);
  Report shares = Report::object();
  std::vector<std::string> items;
  for (const auto& [unit, share] : usage.unit_shares) {
    shares.add(unit, share);
    if (items.size() < kUnitsShown) items.push_back(fmt::format("{} {:.0f}%", unit, 100 * share));
  }
  report.add({{"useful_ops", usage.useful_ops},
              {"ops_per_cycle", pace},
              {"unit_shares", shares},
              {"scalar_cycles", Report::or_null(usage.scalar_cycles)}});
  report.line("work", fmt::format("{:.2f} useful ops a cycle{}", pace,
                                  usage.scalar_cycles == 0
                                      ? ""
                                      : fmt::format("; a scalar core would take about {} cycles",
                                                    usage.scalar_cycles)));
  if (!items.empty()) report.lines("busy", items);
}

}  // namespace

Report function_report(const Program& program, const Array& array) {
  const std::string& name = program.graph().name;
  const std::string where = program.kind() == Program::Kind::mapped ? "onto " + array.name
                            : program.is_on_array()                 ? "on " + array.name
                                                                    : "form";
  return Report::object({{"function", name}})
      .say(fmt::format("{}: {} {}\n", styled(Style::bold, name), program.kind_name(), where));
}

void add_ops(Report& report, size_t before, size_t after, size_t lowered) {
  std::string text =
      lowered == after ? std::to_string(after) : fmt::format("{} -> {}", lowered, after);
  if (lowered != before) text += fmt::format(" (the input has {} as control flow)", before);
  report.add({{"ops_before", before}, {"ops_after", after}}).line("ops", text);
}

void add_rules(Report& report, const RewriteStats& stats) {
  std::vector<std::pair<std::string, uint64_t>> times;  // a rule can be in several phases
  report.add("rewrites", stats.rewrites);
  report.add("rules", Report::list(stats.fired, [&](const RewriteStats::Fired& fired) {
               const std::string& name = fired.rule->name;
               const auto known =
                   std::ranges::find(times, name, [](const auto& entry) { return entry.first; });
               (known == times.end() ? times.emplace_back(name, 0) : *known).second += fired.times;
               return Report::object({{"rule", name},
                                      {"phase", fired.phase},
                                      {"place", fired.rule->place.text()},
                                      {"times", fired.times}});
             }));
  std::vector<std::string> items;
  for (const auto& [name, count] : times) items.push_back(fmt::format("{} x{}", name, count));
  report.lines("rules", items);
}

void add_placement(Report& report, const Graph& graph, const PlacedReport& placed) {
  report.add({{"tile_ops", placed.tile_ops},
              {"flow_ops", placed.flow_ops},
              {"buffers", placed.buffers},
              {"links", placed.links},
              {"deadlock_free", placed.deadlock_free}});
  report.line("array",
              fmt::format("{} on units, {} ({}), {}", counted(placed.tile_ops, "op"),
                          counted(placed.flow_ops, "flow op"), counted(placed.buffers, "buffer"),
                          counted(placed.links, "link")));
  const auto row = [&](const LoopPace& loop) {
    return Report::object({{"line", Report::or_null(graph[loop.decider].line)},
                           {"iterations", loop.iterations},
                           {"cycles", loop.cycles},
                           {"limit", limit_name(loop.limit)},
                           {"cause", loop.cause}})
        .line(&loop == placed.loops.data() ? "loops" : "",
              fmt::format("{}: {:.1f} cycles an iteration; the limit: {}",
                          graph.describe(loop.decider), loop.cycles, loop.cause));
  };
  report.add("loops", Report::list(placed.loops, row));
  report.line("deadlock", placed.deadlock_free
                              ? "impossible, for all inputs"
                              : "none in the runs; not ruled out for other inputs");
}

Report::Fields needs_fields(const Needs& needs) {
  return {{"needs", needs.capabilities}, {"needs_units", needs.units}};
}

std::string step_name(const Program& program) {
  const Program::Kind kind = program.kind();
  return kind == Program::Kind::control_flow ? "block"
         : kind == Program::Kind::predicate  ? "round"
                                             : "cycle";
}

Report& CompileReport::start(const Compiled& compiled) {
  ops_before_ += compiled.ops_before;
  ops_after_ += compiled.program.op_count();
  ii_ = std::max(ii_, compiled.program.ii());
  lower_bound_ = std::max(lower_bound_, compiled.lower_bound);
  is_optimal_ &= compiled.is_optimal();
  return functions_.emplace_back(function_report(compiled.program, array_));
}

void CompileReport::add_compiled(const Compiled& compiled, const Findings& findings,
                                 const std::vector<prover::Judgement>& verdicts) {
  const Program& program = compiled.program;
  Report& report = start(compiled).add("form", program.kind_name());
  if (program.sequencer() && !compiled.loops.empty()) {
    const LoopReport busiest = std::ranges::max(compiled.loops, {}, &LoopReport::share);
    report.line("busiest",
                fmt::format("line {} at II {}, unrolled {} times, with {:.0f}% of the cycles",
                            busiest.line, styled(Style::bold, std::to_string(busiest.ii)),
                            busiest.unroll, 100 * busiest.share));
  }
  add_ops(report, compiled.ops_before, program.op_count(), compiled.unfused_ops);
  report.add("unfused_ops", compiled.unfused_ops);
  add_rules(report, compiled.stats);
  add_sets(report, compiled.sets);
  if (!findings.called_ops.empty()) {
    report.add("called_ops", findings.called_ops);
    report.line("calls", fmt::format("the ops {}", fmt::join(findings.called_ops, ", ")));
  }
  add_schedule(report, compiled, array_);
  if (!compiled.loops.empty()) add_loops(report, compiled.loops);
  if (program.is_on_array()) add_needs(report, program);
  add_runs(report, compiled, findings.reference.never_acted);
  if (!compiled.outcomes.empty()) add_reference(report, findings.reference);
  if (compiled.usage) add_usage(report, *compiled.usage, compiled.cycles());
  if (program.ii() != 0) add_hardware(report, compiled);
  add_aliasing(report, program.graph().aliasing);
  if (findings.overlap_cost) add_overlap_cost(report, *findings.overlap_cost, compiled);
  add_verdicts(report, verdicts);
}

void CompileReport::add_mapped(const Compiled& mapped,
                               const std::vector<std::string>& never_acted) {
  Report& report = start(mapped);
  add_ops(report, mapped.ops_before, mapped.program.op_count(), mapped.unfused_ops);
  add_schedule(report, mapped, array_);
  add_runs(report, mapped, never_acted);
  add_needs(report, mapped.program);
  add_aliasing(report, mapped.program.graph().aliasing);
}

void CompileReport::add_hardware(Report& report, const Compiled& compiled) const {
  const Program& program = compiled.program;
  const Chip chip(array_, *program.graph().ops);
  const ChipFit fit = chip.fit(program);
  // A chip that cannot hold the program has no time for loading or running it.
  const size_t loading =
      chip.exists() ? fit.load_cycles.value_or(0) : configuration_cycles(program, array_);
  report.add("configuration_cycles", Report::or_null(loading));
  if (loading != 0) report.line("loading", fmt::format("{} cycles, once", loading));
  if (!fit.misfit.empty()) settings_.console.note(fit.misfit);
  if (settings_.liberty.empty() || compiled.cycles() == 0 || loading == 0) return;
  const ArrayCosts costs(array_, *program.graph().ops, hardware_sizes(settings_, array_),
                         read_technology(settings_).get(), settings_.console.progress);
  const rtl::Area& area = costs.area();
  report.add({{"period_ns", area.depth},
              {"microseconds", costs.microseconds(compiled)},
              {"logic_um2", std::llround(area.total)},
              {"sram_um2", std::llround(area.memory)},
              {"picojoules", std::llround(costs.energy(compiled))}});
  report.line("time",
              fmt::format("{:.3f} us at {:.2f} ns, and about {:.0f} pJ, on {:.2f} mm2 of logic",
                          costs.microseconds(compiled), area.depth, costs.energy(compiled),
                          area.total / 1e6));
  std::ranges::for_each(rtl::depth_warnings(area, "ns"), settings_.console.warning);
}

void CompileReport::add_needs(Report& report, const Program& program) {
  const Needs needs = needs_of(program);
  needs_.add(needs);
  report.add(needs_fields(needs)).line("needs", needs.text());
}

/// The length of the first run, and what was checked.
void CompileReport::add_runs(Report& report, const Compiled& compiled,
                             const std::vector<std::string>& never_acted) const {
  const std::string& name = compiled.program.graph().name;
  const size_t runs = compiled.outcomes.size();
  report.add({{"runs", runs}, {"made_up_inputs", settings_.check.empty()}});
  if (runs == 0) {
    settings_.console.warning(name +
                              ": no made-up input gave a full run, so the result was not "
                              "compared with the input; give inputs with --check");
    report.line("checked",
                styled(Style::warning, "nothing") + ": no made-up input gave a full run");
    return;
  }
  const Outcome& first = compiled.outcomes[0];
  report.add("never_acted", never_acted);
  const std::string right =
      never_acted.empty()
          ? styled(Style::good, "right")
          : fmt::format("{}: no run reached {}; the rest agrees", styled(Style::warning, "in part"),
                        fmt::join(never_acted, " or "));
  if (first.is_partial) {
    report.add("compared_stores", first.compared_stores);
    report.line("checked",
                fmt::format("{} on the first {} of a made-up input, which runs too long to finish",
                            right, counted(first.compared_stores, "store")));
    return;
  }
  const std::string unit = step_name(compiled.program) + 's';
  const bool can_stall = array_.scratchpad() && compiled.program.ii() != 0;
  report.add(unit, first.steps)
      .line(unit,
            fmt::format("{} in the first run{}", first.steps,
                        can_stall ? fmt::format(", {} of them stalls", first.stall_cycles) : ""));
  if (can_stall) report.add("stall_cycles", first.stall_cycles);
  if (compiled.program.kind() == Program::Kind::steering) {
    report.add("deepest_queue", first.deepest_queue);
    report.line("queues", "the deepest holds " + counted(first.deepest_queue, "token"));
  }
  report.line("checked",
              settings_.check.empty()
                  ? fmt::format("{} on {}, the first {}({})", right, counted(runs, "made-up input"),
                                name, outline(first.arguments))
                  : fmt::format("{} on {} of {}", right, counted(runs, "run"), settings_.check));
}

Report CompileReport::finish() const {
  Report::Fields totals{{"ops_before", ops_before_}, {"ops_after", ops_after_}};
  if (ii_ != 0) {
    totals.insert(totals.end(),
                  {{"ii", ii_}, {"lower_bound", lower_bound_}, {"optimal", is_optimal_}});
    std::ranges::copy(needs_fields(needs_), std::back_inserter(totals));
  }
  return of_functions(functions_, totals);
}

}  // namespace graft::commands
