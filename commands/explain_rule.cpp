#include <fmt/format.h>

#include <set>

#include "commands/explain.h"
#include "support/text.h"

namespace graft::commands {
namespace {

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

}  // namespace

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

}  // namespace graft::commands
