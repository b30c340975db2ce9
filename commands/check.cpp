#include <fmt/ranges.h>

#include <algorithm>

#include "commands/files.h"
#include "support/text.h"

namespace graft::commands {
namespace {

using prover::CheckReport;
using prover::Finding;
using prover::Judgement;

constexpr prover::Verdict kBestFirst[] = {prover::Verdict::proved, prover::Verdict::tested,
                                          prover::Verdict::inexact, prover::Verdict::unknown,
                                          prover::Verdict::unsound};

Report finding_report(const Finding& finding) {
  return Report::object({{"kind", name_of(finding.kind)}, {"message", finding.message}});
}

std::string check_heading(const std::string& file, const CheckReport& checked) {
  std::vector<std::string> parts;
  for (const prover::Verdict verdict : kBestFirst) {
    const auto count = std::ranges::count(checked.rules, verdict, &Judgement::verdict);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  std::string text =
      styled(Style::bold, file) + ": " +
      (checked.faults.empty() ? styled(Style::good, "ok")
                              : styled(Style::bad, counted(checked.faults.size(), "fault")));
  if (!checked.rules.empty()) {
    text += fmt::format("; {}: {}", counted(checked.rules.size(), "rule"), fmt::join(parts, ", "));
  }
  if (checked.examples > 0) {
    text += fmt::format("; {} of {} pass", checked.examples - checked.failed_examples,
                        counted(checked.examples, "example"));
  }
  return text + '\n';
}

Report rule_file_report(const std::string& file, const CheckReport& checked, bool is_readable) {
  size_t width = 0;
  for (const Judgement& rule : checked.rules) width = std::max(width, rule.rule.size());
  const auto rule_report = [&](const Judgement& rule) {
    const Style style = rule.verdict == prover::Verdict::unsound   ? Style::bad
                        : rule.verdict == prover::Verdict::unknown ? Style::warning
                        : rule.verdict == prover::Verdict::proved  ? Style::good
                                                                   : Style::note;
    return Report::object({{"name", rule.rule},
                           {"place", rule.place},
                           {"verdict", name_of(rule.verdict)},
                           {"depth", Report()},
                           {"note", rule.note}})
        .say(fmt::format("  {:{}}  {} ({})\n", rule.rule, width, styled(style, rule.verdict_text()),
                         rule.note));
  };
  const auto removed_report = [](const std::string& op) {
    return Report::object({{"op", op}}).say(fmt::format("  complete: no graph keeps {}\n", op));
  };
  const auto overlap_report = [](const std::string& text) {
    return Report::object({{"message", text}}).say(fmt::format("  note: {}\n", text));
  };
  return Report::object({{"file", file}, {"ok", checked.faults.empty()}})
      .say(is_readable ? check_heading(file, checked) : "")
      .add({{"rules", Report::list(checked.rules, rule_report)},
            {"examples", checked.examples},
            {"failed_examples", checked.failed_examples},
            {"faults", Report::list(checked.faults, finding_report)},
            {"warnings", Report::list(checked.warnings, finding_report)},
            {"complete", Report::list(checked.removed, removed_report)},
            {"overlaps", Report::list(checked.overlaps, overlap_report)}});
}

}  // namespace

CommandResult check(const Settings& settings) {
  std::vector<std::string> files = settings.inputs;
  if (settings.shipped) std::ranges::copy(whole_shipped_sets(), std::back_inserter(files));
  if (files.empty()) throw UsageError("check needs a rule file, a shipped set, or --shipped");
  note_empty_rules(settings, settings.inputs);
  prover::CheckOptions options = default_check_options();
  options.effort = settings.effort;
  options.complete = settings.complete;
  options.required = prover::parse_verdict(settings.require).value_or(prover::Verdict::unknown);
  bool ok = true;
  std::vector<Report> reports;
  std::vector<std::string> readable;
  for (const std::string& file : files) {
    const CheckReport checked = check_rule_file(file, readable, options);
    ok &= checked.faults.empty();
    const bool read = checked.faults.empty() || checked.faults[0].kind != Finding::Kind::unreadable;
    if (read && file != "-") readable.push_back(file);
    for (const Finding& fault : checked.faults) settings.console.error(fault.message);
    for (const Finding& warning : checked.warnings) settings.console.warning(warning.message);
    reports.push_back(rule_file_report(file, checked, read));
    // A file can take long, so people see each as it is done.
    if (!settings.json) show(settings, reports.back());
  }
  const Report report = Report::object({{"ok", ok}, {"files", reports}});
  return settings.json ? show(settings, report) : CommandResult{report};
}

}  // namespace graft::commands
