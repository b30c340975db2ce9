#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "commands/compile.h"
#include "commands/files.h"
#include "commands/hardware.h"
#include "commands/suggest_report.h"
#include "support/text.h"

namespace graft::commands {
namespace {

std::optional<explore::Budget> budget_of(const Settings& settings, const Array& array) {
  const std::string& text = settings.suggest.budget;
  if (text.empty() && settings.suggest.remove_unused)
    throw UsageError("--remove-unused goes with --budget");
  if (text.empty() && !settings.liberty.empty()) throw UsageError("--liberty goes with --budget");
  if (text.empty()) return std::nullopt;
  char* end = nullptr;
  const double percent = std::strtod(text.c_str(), &end);
  const std::string_view rest = end;
  if (rest == text || !(rest.empty() || rest == "%") || !(percent >= 0 && percent <= 1e6)) {
    throw UsageError(fmt::format("--budget takes a percentage such as 10, not '{}'", text));
  }
  return explore::Budget{percent, settings.suggest.remove_unused, hardware_sizes(settings, array),
                         read_technology(settings)};
}

/// The patterns that Neura's miner found in the inputs, as rule files.
struct MinedPatterns {
  /// Keeps it if an op can hold it.
  void add(const FusedPattern& pattern, const std::string& path, const Console& console) {
    if (!definitions.insert(pattern.definition).second) return;
    std::string name = pattern.name;
    for (int n = 2; by_name.contains(name); ++n) name = fmt::format("{}_{}", pattern.name, n);
    const std::string text =
        fmt::format("// A neura.fused_op of {1}.\nop {0}{2}\n\nphase {0} {{\n  fuse {0}\n}}\n",
                    name, printable(path), pattern.definition);
    try {
      parse_rules({name, text});
      by_name[name] = text;
    } catch (const Error& error) {
      console.note(fmt::format("{}: a fused op makes no unit: {}", path, error.what()));
    }
  }

  std::set<std::string> definitions;
  std::map<std::string, std::string> by_name;
};

std::vector<explore::WorkloadKernel> read_kernels(const Settings& settings,
                                                  const std::shared_ptr<const OpTable>& ops,
                                                  MinedPatterns& mined) {
  std::vector<explore::WorkloadKernel> kernels;
  for (const std::string& path : settings.inputs) {
    settings.console.progress("reading " + path);
    Module module = read_upgraded(settings, path, ops);
    const std::vector<Run> given = read_checks(settings, module, path);
    for (Function& function : module.functions) {
      for (const FusedPattern& pattern : function.fused_patterns)
        mined.add(pattern, path, settings.console);
      std::vector<Run> runs = given;
      warn_of_idle_code(settings, function.graph, expect_results(settings, function, runs));
      runs.resize(std::min<size_t>(runs.size(), 1));
      kernels.push_back({std::move(function.graph), std::move(runs)});
    }
  }
  return kernels;
}

Report suggest_alone(const Settings& settings, const explore::Workload& workload,
                     const Array& array, const MinedPatterns& mined, const std::string& folder) {
  const std::vector<explore::Suggestion> all =
      suggest_fusions(workload, array, settings.suggest.top);
  if (all.empty()) {
    settings.console.note(fmt::format("no fusion of up to {} ops would save an op or a cycle here",
                                      settings.suggest.max_ops));
  }
  std::vector<TextFile> files;
  std::string printed = imports_of(settings.rules, "");
  const auto add = [&](const std::string& name, const std::string& text) {
    files.push_back({name + ".rules", imports_of(settings.rules, folder) + text});
    printed += (printed.empty() ? "" : "\n") + text;
  };
  std::vector<Report> reports;
  for (const explore::Suggestion& suggestion : all) {
    const std::string text = suggestion_text(suggestion, reports.size() + 1, workload, array);
    add(suggestion.prospect.unit.name, text);
    files.push_back({suggestion.prospect.unit.name + ".yaml", suggestion.array});
    reports.push_back(suggestion_report(suggestion, text, workload));
  }
  std::vector<Report> patterns;
  for (const auto& [name, text] : mined.by_name) {
    add(name, text);
    patterns.push_back(Report::object({{"name", name}, {"rules", text}}));
  }
  if (!folder.empty() && !files.empty()) write_folder(folder, files);
  return Report::object({{"suggestions", reports}, {"fused_ops", patterns}}).say(printed);
}

}  // namespace

CommandResult suggest(const Settings& settings) {
  const std::string folder = settings.output == "-" ? "" : settings.output;
  const uint64_t most_ops = settings.suggest.max_ops;
  if (most_ops < 2 || most_ops > explore::ShapeLimits::kMostOps) {
    throw UsageError("--max-ops takes a number from 2 to 6");
  }
  const auto ops = read_rulebook(settings).ops();
  const Array array = read_array(settings, *ops);
  const std::optional<explore::Budget> budget = budget_of(settings, array);
  if (settings.liberty.empty())
    settings.console.note("the clock is not counted; --budget with --liberty judges by time");
  MinedPatterns mined;
  std::vector<explore::WorkloadKernel> kernels = read_kernels(settings, ops, mined);
  for (const char* name : SearchReport::kFileNames) {
    // A search is too long to end in a refusal.
    if (budget && !folder.empty()) require_replaceable(folder, std::array{TextFile{name}});
  }
  CompileOptions options = compile_options(settings, array);
  options.runs_are_made_up = settings.check.empty();
  std::vector<std::string> notes;
  const explore::Workload workload(
      std::move(kernels), array,
      {settings.rules, settings.pipeline, options, {most_ops}, settings.console.progress},
      budget.has_value(), notes);
  std::ranges::for_each(notes, settings.console.note);
  if (!budget) return show(settings, suggest_alone(settings, workload, array, mined, folder));

  const std::vector<explore::DesignStep> steps = explore::search_within(*budget, workload, array);
  const SearchReport found{workload, steps, !settings.liberty.empty()};
  if (!folder.empty()) write_folder(folder, found.files(folder));
  return show(
      settings,
      found.report().say(
          folder.empty()
              ? "\nGive -o DIR to write the units and the array.\n"
              : fmt::format("\nwrote units.rules, array.yaml, front.csv and front.html to {}\n",
                            folder)));
}

}  // namespace graft::commands
