#include "driver/check.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/report.h"
#include "cli/terminal.h"

namespace graft::cli {
namespace {

using prover::CheckReport;
using prover::Finding;
using prover::Judgement;

constexpr prover::Verdict kBestFirst[] = {prover::Verdict::proved, prover::Verdict::tested,
                                          prover::Verdict::inexact, prover::Verdict::unknown,
                                          prover::Verdict::unsound};

Json to_json(const std::vector<Finding>& findings) {
  std::vector<Json> items;
  for (const Finding& finding : findings) {
    items.push_back(Json::object({{"kind", name_of(finding.kind)}, {"message", finding.message}}));
  }
  return Json::array(items);
}

Json to_json(const std::string& file, const CheckReport& report) {
  std::vector<Json> rules;
  for (const Judgement& rule : report.rules) {
    rules.push_back(Json::object({{"name", rule.rule},
                                  {"place", rule.place},
                                  {"verdict", name_of(rule.verdict)},
                                  {"depth", Json()},
                                  {"note", rule.note}}));
  }
  return Json::object({{"file", file},
                       {"ok", report.faults.empty()},
                       {"rules", Json::array(rules)},
                       {"examples", report.examples},
                       {"failed_examples", report.failed_examples},
                       {"faults", to_json(report.faults)},
                       {"warnings", to_json(report.warnings)}});
}

std::string to_text(const std::string& file, const CheckReport& report) {
  size_t width = 0;
  for (const Judgement& rule : report.rules) width = std::max(width, rule.rule.size());
  std::vector<std::string> parts;
  for (const prover::Verdict verdict : kBestFirst) {
    const auto count =
        std::count_if(report.rules.begin(), report.rules.end(),
                      [&](const Judgement& rule) { return rule.verdict == verdict; });
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  const bool ok = report.faults.empty();
  std::string text = fmt::format(
      "{}: {}", styled(Style::bold, file),
      ok ? styled(Style::good, "ok") : styled(Style::bad, counted(report.faults.size(), "fault")));
  if (!report.rules.empty()) {
    text += fmt::format("; {}: {}", counted(report.rules.size(), "rule"), fmt::join(parts, ", "));
  }
  if (report.examples > 0) {
    text += fmt::format("; {} of {} pass", report.examples - report.failed_examples,
                        counted(report.examples, "example"));
  }
  text += "\n";
  for (const Judgement& rule : report.rules) {
    const Style style = rule.verdict == prover::Verdict::unsound   ? Style::bad
                        : rule.verdict == prover::Verdict::unknown ? Style::warning
                        : rule.verdict == prover::Verdict::proved  ? Style::good
                                                                   : Style::note;
    text += fmt::format("  {:{}}  {} ({})\n", rule.rule, width, styled(style, rule.verdict_text()),
                        rule.note);
  }
  return text;
}

class CheckCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.push_back({"R", &files_, "", "Rule files or shipped sets"});
    flags.push_back({"--shipped", &shipped_, "", "Check every shipped set"});
    flags.push_back({.names = "--require",
                     .target = &required_,
                     .value = "VERDICT",
                     .help = "Fail unless each rule is at least tested, checked or proved",
                     .choices = {"tested", "checked", "proved"}});
    flags.push_back(
        {"--effort", &effort_, "X", "Scale the solver's steps and the test programs (default: 1)"});
  }

  int run() override {
    if (shipped_) {
      for (const std::string& set : whole_shipped_sets()) files_.push_back(set);
    }
    if (files_.empty()) throw UsageError("check needs a rule file, a shipped set, or --shipped");
    prover::CheckOptions options = default_check_options();
    options.effort = effort_;
    options.required = prover::parse_verdict(required_).value_or(prover::Verdict::unknown);
    bool ok = true;
    std::vector<Json> reports;
    std::vector<std::string> readable;
    for (const std::string& file : files_) {
      const CheckReport report = check_rule_file(file, readable, options);
      ok &= report.faults.empty();
      const bool read = report.faults.empty() || report.faults[0].kind != Finding::Kind::unreadable;
      if (read && file != "-") readable.push_back(file);
      for (const Finding& fault : report.faults) print_error(fault.message);
      for (const Finding& warning : report.warnings) print_warning(warning.message);
      if (json) {
        reports.push_back(to_json(file, report));
      } else if (read) {
        print(to_text(file, report));
      }
    }
    if (json) print_json(Json::object({{"ok", ok}, {"files", Json::array(reports)}}));
    return ok ? 0 : 1;
  }

 private:
  std::vector<std::string> files_;
  bool shipped_ = false;
  std::string required_;
  double effort_ = 1;
};

const RegisterCommand<CheckCommand> check_command(
    50, "check", "Judge rule files: examples, shadowing, termination and soundness",
    "graft check sub_mul.rules");

}  // namespace
}  // namespace graft::cli
