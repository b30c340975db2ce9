#include "commands/suggest_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "support/text.h"
#include "view/page.h"

namespace graft::commands {
namespace {

using explore::DesignStep;
using explore::Suggestion;

double cycles_of(const DesignStep& step, const SearchReport& report) {
  return explore::cycle_ratio(step.measured, report.steps[0].measured);
}

/// The same as the cycles where the clock is not counted.
double time_of(const DesignStep& step, const SearchReport& report) {
  return cycles_of(step, report) * step.period / report.steps[0].period;
}

double percent_more(const DesignStep& step, const SearchReport& report) {
  return 100 * (step.area / report.steps[0].area - 1);
}

/// Whether no other step is as good in both area and time, and better in one.
bool is_on_front(const DesignStep& step, const SearchReport& report) {
  return std::ranges::none_of(report.steps, [&](const DesignStep& other) {
    const std::pair own(step.area, time_of(step, report));
    const std::pair rival(other.area, time_of(other, report));
    return rival != own && rival.first <= own.first && rival.second <= own.second;
  });
}

std::string units_file(const SearchReport& report, const std::string& folder) {
  const DesignStep& best = report.steps.back();
  std::string text = fmt::format(
      "// The new units of array.yaml, which `graft suggest` chose for {} on {}.\n{}",
      counted(report.workload.kernels.size(), "kernel"), printable(best.design.array.name),
      imports_of(report.workload.options.rules, folder));
  for (const explore::MinedUnit& unit : best.design.units) {
    const auto uses_it = [&](const explore::Measurement& one) { return one.count(unit.name) != 0; };
    text += fmt::format("\n// It is on {}, and serves {} of the kernels.\n{}",
                        counted(best.design.array.tiles_with(unit.name), "tile"),
                        std::ranges::count_if(best.measured, uses_it), unit.rules());
  }
  return text;
}

}  // namespace

std::string imports_of(std::span<const std::string> rules, const std::string& folder) {
  std::string text;
  for (const std::string& name : rules) {
    if (std::ranges::count(shipped_sets(), name) != 0) {
      text += fmt::format("import {}\n", name);
    } else {
      const auto from = std::filesystem::absolute(folder.empty() ? "." : folder);
      text += fmt::format("import \"{}\"\n", std::filesystem::proximate(name, from).string());
    }
  }
  return text;
}

std::string suggestion_text(const Suggestion& suggestion, size_t rank,
                            const explore::Workload& workload, const Array& array) {
  const std::string& name = suggestion.prospect.unit.name;
  std::string text =
      fmt::format("// {}. {} saves {} in II and {} in ops, over {} of {} kernels on {}.\n", rank,
                  name, suggestion.ii_saved(), suggestion.ops_saved(), suggestion.effects.size(),
                  workload.kernels.size(), printable(array.name));
  for (const Suggestion::KernelGain& effect : suggestion.effects) {
    const Graph& kernel = workload.kernels[effect.kernel].graph;
    text += fmt::format("//   {} ({}): II {} -> {}, ops {} -> {}, cycles {} -> {}\n",
                        printable(kernel.name), printable(kernel.file), effect.ii_before,
                        effect.ii_after, effect.ops_before, effect.ops_after, effect.cycles_before,
                        effect.cycles_after);
  }
  return fmt::format(
      "{}// Measured with {} in fu_types of each tile that can run all its parts.\n{}", text, name,
      suggestion.prospect.unit.rules());
}

Report suggestion_report(const Suggestion& suggestion, const std::string& text,
                         const explore::Workload& workload) {
  std::vector<Report> effects;
  for (const Suggestion::KernelGain& effect : suggestion.effects) {
    const Graph& kernel = workload.kernels[effect.kernel].graph;
    effects.push_back(Report::object({{"file", kernel.file},
                                      {"function", kernel.name},
                                      {"fusions", effect.fusions},
                                      {"ii_before", effect.ii_before},
                                      {"ii_after", effect.ii_after},
                                      {"ops_before", effect.ops_before},
                                      {"ops_after", effect.ops_after},
                                      {"cycles_before", effect.cycles_before},
                                      {"cycles_after", effect.cycles_after}}));
  }
  return Report::object({{"name", suggestion.prospect.unit.name},
                         {"body", suggestion.prospect.unit.body},
                         {"ii_saved", suggestion.ii_saved()},
                         {"ops_saved", suggestion.ops_saved()},
                         {"kernels", effects},
                         {"rules", text}});
}

Report SearchReport::report() const {
  const DesignStep& best = steps.back();
  const char* measure = has_clock ? "time" : "cycles";
  const auto ratio = [&](const DesignStep& step) {
    return has_clock ? time_of(step, *this) : Report();
  };
  std::vector<Report> rows;
  for (const DesignStep& step : steps) {
    rows.push_back(
        Report::object({{"change", step.change},
                        {"area", std::llround(step.area)},
                        {"cycles_ratio", cycles_of(step, *this)},
                        {"time_ratio", ratio(step)},
                        {"on_front", is_on_front(step, *this)}})
            .say(fmt::format("{:9.0f}  {:+5.1f}%  {:6.3f}  {}\n", step.area,
                             percent_more(step, *this), time_of(step, *this), step.change)));
  }
  std::vector<Report> units;
  for (const explore::MinedUnit& unit : best.design.units) {
    units.push_back(Report::object({{"name", unit.name},
                                    {"body", unit.body},
                                    {"tiles", best.design.array.tiles_with(unit.name)}}));
  }
  std::vector<Report> kernels;
  for (size_t k = 0; k < workload.kernels.size(); ++k) {
    kernels.push_back(Report::object({{"file", workload.kernels[k].graph.file},
                                      {"function", workload.kernels[k].graph.name},
                                      {"ii_before", workload.baseline[k].ii},
                                      {"ii_after", best.measured[k].ii},
                                      {"cycles_before", workload.baseline[k].cycles},
                                      {"cycles_after", best.measured[k].cycles}}));
  }
  return Report::object()
      .say(fmt::format("{}: {:.2f} of the {} over {}, for {:+.1f}% of area\n",
                       steps[0].design.array.name, time_of(best, *this), measure,
                       counted(workload.kernels.size(), "kernel"), percent_more(best, *this)))
      .say(fmt::format("\n     area    more  {:>6}  step\n", measure))
      .add({{"area_before", std::llround(steps[0].area)},
            {"area", std::llround(best.area)},
            {"cycles_ratio", cycles_of(best, *this)},
            {"time_ratio", ratio(best)},
            {"steps", rows},
            {"units", units},
            {"kernels", kernels}});
}

std::vector<TextFile> SearchReport::files(const std::string& folder) const {
  const explore::ArrayDesign& best = steps.back().design;
  std::vector<Report> front;
  std::vector<view::DesignPoint> points;
  for (const DesignStep& step : steps) {
    front.push_back(Report::object({{"step", points.size()},
                                    {"change", step.change},
                                    {"area", std::llround(step.area)},
                                    {"cycles_ratio", fmt::format("{:.4f}", cycles_of(step, *this))},
                                    {"on_front", is_on_front(step, *this)}}));
    points.push_back({step.change, step.area, time_of(step, *this)});
  }
  return {
      {kFileNames[0], units_file(*this, folder)},
      {kFileNames[1], to_yaml(best.array, *workload.rulebook(best).ops())},
      {kFileNames[2], Report(front).csv()},
      {kFileNames[3], view::plot_page("for each step from " + best.array.name, points, has_clock)}};
}

}  // namespace graft::commands
