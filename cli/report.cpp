#include "cli/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/terminal.h"

namespace graft::cli {
namespace {

constexpr size_t kListColumns = 76;

/// "array[32], 7": what a run was given, without the contents.
std::string outline(const Arguments& arguments) {
  std::string text;
  for (const Argument& argument : arguments) {
    if (!text.empty()) text += ", ";
    if (argument.is_array) {
      text += fmt::format("{}[{}]", argument.type.is_none() ? "array" : argument.type.text(),
                          argument.values.size());
    } else {
      const Number number = argument.values[0];
      text += number.is_float() ? fmt::format("{:.4g}", number.floating()) : number.text();
    }
  }
  return text;
}

}  // namespace

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Json fired_rules(const RewriteStats& stats) {
  std::vector<Json> rules;
  for (const RewriteStats::Fired& fired : stats.fired) {
    rules.push_back(Json::object({{"rule", fired.rule->name},
                                  {"phase", fired.phase},
                                  {"place", fired.rule->place.text()},
                                  {"times", fired.times}}));
  }
  return Json::array(rules);
}

int highest_bound(std::span<const LoopReport> loops) {
  int highest = 1;
  for (const LoopReport& loop : loops) highest = std::max(highest, loop.ii_bound);
  return highest;
}

Json::Members needs_json(const Needs& needs) {
  const auto list = [](const std::vector<std::string>& names) {
    return Json::array({names.begin(), names.end()});
  };
  return {{"needs", list(needs.capabilities)}, {"needs_units", list(needs.units)}};
}

Report::Report(const std::string& function, std::string_view what)
    : text_(fmt::format("{}: {}\n", styled(Style::bold, function), what)) {
  key("function", function);
}

void Report::line(std::string_view label, std::string_view text) {
  text_ += fmt::format("  {:8} {}\n", label, text);
}

void Report::list(std::string_view label, const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) {
    if (!text.empty() && text.size() + item.size() > kListColumns) {
      line(std::exchange(label, ""), std::exchange(text, "") + ',');
    }
    text += (text.empty() ? "" : ", ") + item;
  }
  line(label, items.empty() ? "none" : text);
}

void Report::rules(const RewriteStats& stats) {
  key("rewrites", stats.rewrites);
  key("rules", fired_rules(stats));
  std::vector<std::pair<std::string, uint64_t>> times;  // a rule can be in several phases
  for (const RewriteStats::Fired& fired : stats.fired) {
    const auto same = [&](const auto& entry) { return entry.first == fired.rule->name; };
    const auto known = std::find_if(times.begin(), times.end(), same);
    (known == times.end() ? times.emplace_back(fired.rule->name, 0) : *known).second += fired.times;
  }
  std::vector<std::string> items;
  for (const auto& [name, count] : times) items.push_back(fmt::format("{} x{}", name, count));
  list("rules", items);
}

void Report::ops(size_t before, size_t after, std::optional<size_t> lowered) {
  ops_before_ = before;
  ops_after_ = after;
  key("ops_before", before);
  key("ops_after", after);
  const size_t start = lowered.value_or(before);
  std::string text = start == after ? std::to_string(after) : fmt::format("{} -> {}", start, after);
  if (start != before) text += fmt::format(" (the input has {} as control flow)", before);
  line("ops", text);
}

void Report::ii(const MapResult& result, std::string_view remark) {
  ii_ = result.mapping.ii;
  lower_bound_ = result.lower_bound;
  key("ii", ii_);
  key("lower_bound", lower_bound_);
  key("optimal", result.optimal);
  key("schedule_length", result.length);
  line("II", fmt::format("{} (lower bound {}, {}){}", styled(Style::bold, std::to_string(ii_)),
                         lower_bound_,
                         result.optimal ? "optimal for this graph and its assumed dependences"
                                        : "not proved optimal",
                         remark));
}

void Report::stages(const Staged& staged, std::span<const LoopReport> loops, const Array& array) {
  ii_ = staged.ii();
  lower_bound_ = highest_bound(loops);
  key("ii", ii_);
  key("lower_bound", lower_bound_);
  key("optimal", ii_ == lower_bound_);
  key("stages", staged.stages.size());
  key("control_words", staged.control_words());
  line("stages", fmt::format("{}, in {} control words of {}{}; the highest II is {}",
                             staged.stages.size(), staged.control_words(), array.ctrl_mem_items,
                             staged.control_words() > array.ctrl_mem_items
                                 ? ", so each is loaded when it is called"
                                 : "",
                             styled(Style::bold, std::to_string(ii_))));
}

void Report::loops(std::span<const LoopReport> loops) {
  constexpr std::string_view kRow = "{:>5} {:>7} {:>3} {:>6} {:>7}  {}";
  line("loops",
       fmt::format(kRow, "line", "unroll", "II", "bound", "cycles", "what sets the bound"));
  std::vector<Json> rows;
  for (const LoopReport& loop : loops) {
    const std::string remark = loop.depth == 0 ? "no loop" : loop.part;
    line("", fmt::format(kRow, loop.line == 0 ? "-" : std::to_string(loop.line), loop.unroll,
                         loop.ii, loop.ii_bound, fmt::format("{:.0f}%", 100 * loop.share),
                         remark.empty() ? loop.limit : fmt::format("{} ({})", loop.limit, remark)));
    rows.push_back(Json::object({{"stage", loop.stage},
                                 {"line", loop.line == 0 ? Json() : Json(loop.line)},
                                 {"depth", loop.depth},
                                 {"part", loop.part},
                                 {"unroll", loop.unroll},
                                 {"ii", loop.ii},
                                 {"ii_bound", loop.ii_bound},
                                 {"limit", loop.limit},
                                 {"share", loop.share}}));
  }
  key("loops", Json::array(rows));
}

void Report::placed(const Graph& graph, const PlacedReport& placed) {
  key("tile_ops", placed.tile_ops);
  key("flow_ops", placed.flow_ops);
  key("buffers", placed.buffers);
  key("links", placed.links);
  key("deadlock_free", placed.deadlock_free);
  line("array", fmt::format("{} on units, {} ({}), {}", counted(placed.tile_ops, "op"),
                            counted(placed.flow_ops, "flow op"), counted(placed.buffers, "buffer"),
                            counted(placed.links, "link")));
  std::vector<Json> loops;
  for (const LoopPace& loop : placed.loops) {
    const uint32_t at = graph[loop.decider].line;
    line(loops.empty() ? "loops" : "",
         fmt::format("{}: {:.1f} cycles an iteration; the limit: {}", graph.describe(loop.decider),
                     loop.cycles, loop.cause));
    loops.push_back(Json::object({{"line", at == 0 ? Json() : Json(at)},
                                  {"iterations", loop.iterations},
                                  {"cycles", loop.cycles},
                                  {"limit", limit_name(loop.limit)},
                                  {"cause", loop.cause}}));
  }
  key("loops", Json::array(loops));
  line("deadlock", placed.deadlock_free ? "impossible, for all inputs"
                                        : "none in the runs; not ruled out for other inputs");
}

void Report::verdicts(std::span<const prover::RuleCheck> checks) {
  std::vector<Json> all;
  std::vector<std::string> items;
  for (const prover::RuleCheck& check : checks) {
    const std::string_view verdict = prover::name_of(check.verdict);
    const bool is_unsound = check.verdict == prover::Verdict::unsound;
    if (is_unsound) print_warning(check.message);
    all.push_back(
        Json::object({{"rule", check.rule}, {"place", check.place}, {"verdict", verdict}}));
    items.push_back(check.rule + " is " +
                    (is_unsound ? styled(Style::bad, verdict) : std::string(verdict)));
  }
  key("verdicts", Json::array(all));
  if (!checks.empty()) list("yours", items);
}

void Report::needs(const Needs& needs) {
  needs_.add(needs);
  for (auto& [name, value] : needs_json(needs)) key(name, value);
  line("needs", needs.text());
}

void Report::aliasing(const Aliasing& assumed) {
  const bool overlap = assumed.may_overlap;
  key("may_alias", overlap);
  line("memory", overlap ? "array arguments may overlap (--may-alias)"
                         : "array arguments are assumed not to overlap (see --may-alias)");
}

void Report::runs(const Graph& graph, bool on_array, std::span<const Outcome> outcomes,
                  const std::string& runs_file) {
  key("runs", outcomes.size());
  key("made_up_inputs", runs_file.empty());
  if (outcomes.empty()) {
    print_warning(
        fmt::format("{}: no made-up input gave a full run, so the result was not compared "
                    "with the input; give inputs with --check",
                    graph.name));
    return line("checked",
                styled(Style::warning, "nothing") + ": no made-up input gave a full run");
  }
  const Outcome& first = outcomes[0];
  const std::string right = styled(Style::good, "right");
  if (first.is_partial) {
    key("compared_stores", first.compared_stores);
    return line("checked",
                fmt::format("{} on the first {} of a made-up input, which runs too long to finish",
                            right, counted(first.compared_stores, "store")));
  }
  const char* unit = on_array || graph.form == Form::steering ? "cycles" : "rounds";
  key(unit, first.steps);
  line(unit, fmt::format("{} in the first run", first.steps));
  if (graph.form == Form::steering && !on_array) {
    key("deepest_queue", first.deepest_queue);
    line("queues", fmt::format("the deepest holds {}", counted(first.deepest_queue, "token")));
  }
  line("checked", runs_file.empty() ? fmt::format("{} on {}, the first {}({})", right,
                                                  counted(outcomes.size(), "made-up input"),
                                                  graph.name, outline(first.arguments))
                                    : fmt::format("{} on {} of {}", right,
                                                  counted(outcomes.size(), "run"), runs_file));
}

void Report::reference(const Reference& reference) {
  const bool is_native = reference.native_runs > 0;
  key("reference", is_native ? "native" : reference.imported_runs > 0 ? "input" : "runs");
  key("native_runs", reference.native_runs);
  if (const std::string text = reference.text(); !text.empty()) line("against", text);
}

std::string Report::join(std::span<const Report> reports, bool json) {
  std::string text;
  std::vector<Json> functions;
  Report total("", "");
  bool optimal = true;
  for (const Report& report : reports) {
    text += report.text_;
    functions.push_back(report.json());
    total.ops_before_ += report.ops_before_;
    total.ops_after_ += report.ops_after_;
    total.ii_ = std::max(total.ii_, report.ii_);
    total.lower_bound_ = std::max(total.lower_bound_, report.lower_bound_);
    total.needs_.add(report.needs_);
    optimal &= report.ii_ == report.lower_bound_;
  }
  if (!json) return text;
  if (functions.size() == 1) return functions[0].text() + '\n';
  Json::Members members{{"ops_before", total.ops_before_}, {"ops_after", total.ops_after_}};
  if (total.ii_ != 0) {
    members.insert(members.end(),
                   {{"ii", total.ii_}, {"lower_bound", total.lower_bound_}, {"optimal", optimal}});
    for (auto& member : needs_json(total.needs_)) members.push_back(std::move(member));
  }
  members.emplace_back("functions", Json::array(functions));
  return Json::object(members).text() + '\n';
}

}  // namespace graft::cli
