#include "cli/explain_rule.h"

#include <fmt/format.h>

#include <set>

#include "cli/json.h"
#include "driver/explain_rule.h"

namespace graft::cli {
namespace {

constexpr size_t kMostLines = 10;

Json line_or_null(uint32_t line) { return line == 0 ? Json() : Json(line); }

Json to_json(const Graph& graph, const RuleExplanation& told) {
  std::vector<Json> misses;
  for (const RuleExplanation::Miss& miss : told.misses) {
    misses.push_back(Json::object({{"op", miss.op},
                                   {"line", line_or_null(miss.root_line)},
                                   {"matched_ops", miss.matched_ops},
                                   {"reason", miss.reason},
                                   {"graph_line", line_or_null(miss.graph_line)},
                                   {"rule_line", miss.place.source->line_of(miss.place.offset)}}));
  }
  return Json::object({{"function", graph.name},
                       {"rule", told.rule->name},
                       {"place", told.rule->place.text()},
                       {"phase", told.phase},
                       {"fired", told.fired_at.size()},
                       {"fired_at", Json::array({told.fired_at.begin(), told.fired_at.end()})},
                       {"notes", Json::array({told.notes.begin(), told.notes.end()})},
                       {"miss_count", told.miss_count},
                       {"misses", Json::array(misses)}});
}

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

std::string to_text(const Graph& graph, const RuleExplanation& told) {
  std::string text =
      fmt::format("{}: rule '{}' ({}, phase '{}') {}\n", styled(Style::bold, graph.name),
                  told.rule->name, told.rule->place.text(), told.phase, firings(told.fired_at));
  for (const std::string& note : told.notes) text += fmt::format("  {}\n", note);
  if (told.misses.empty()) return text;
  text += told.miss_count > told.misses.size()
              ? fmt::format("the {} nearest of {} misses:\n", told.misses.size(), told.miss_count)
              : "the nearest matches:\n";
  const auto place = [&](uint32_t line) {
    return line == 0 ? graph.file : fmt::format("{}:{}", graph.file, line);
  };
  for (const RuleExplanation::Miss& miss : told.misses) {
    text += fmt::format("\n{}: at this {}, {} of {} ops match\n{}\n", place(miss.root_line),
                        miss.op, miss.matched_ops, told.rule->pattern.size(),
                        miss.place.source->describe(miss.place.offset, miss.reason));
  }
  return text;
}

}  // namespace

void print_rule_explanation(const Module& module, const std::string& rule, const Rulebook& rulebook,
                            const Array& array, bool json) {
  std::vector<Json> reports;
  for (const Function& function : module.functions) {
    const RuleExplanation told = explain_rule(function.graph, rule, rulebook, array);
    json ? reports.push_back(to_json(function.graph, told)) : print(to_text(function.graph, told));
  }
  if (json)
    print_json(reports.size() == 1 ? reports[0]
                                   : Json::object({{"functions", Json::array(reports)}}));
}

}  // namespace graft::cli
