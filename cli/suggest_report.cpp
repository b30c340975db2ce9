#include "cli/suggest_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "arch/variation.h"
#include "cli/report.h"
#include "cli/sweep_table.h"
#include "explore/upgrades.h"
#include "view/plot.h"

namespace graft::cli {
namespace {

using explore::Step;
using explore::Suggestion;

double cycles_of(const Step& step, const SearchReport& report) {
  return explore::cycle_ratio(step.measured, report.steps[0].measured);
}

double percent_more(const Step& step, const SearchReport& report) {
  return 100 * (step.area / report.steps[0].area - 1);
}

/// Whether no other step is as good in both area and cycles, and better in one.
bool is_on_front(const Step& step, const SearchReport& report) {
  return std::ranges::none_of(report.steps, [&](const Step& other) {
    const std::pair own(step.area, cycles_of(step, report));
    const std::pair rival(other.area, cycles_of(other, report));
    return rival != own && rival.first <= own.first && rival.second <= own.second;
  });
}

std::string units_file(const SearchReport& report, const std::string& folder) {
  const Step& best = report.steps.back();
  std::string text = fmt::format(
      "// The new units of array.yaml, which `graft suggest` chose for {} on {}.\n{}",
      counted(report.workload.kernels.size(), "kernel"), on_one_line(best.design.array.name),
      imports_of(report.workload.options.rules, folder));
  for (const explore::Unit& unit : best.design.units) {
    const auto uses_it = [&](const explore::Measurement& one) { return one.count(unit.name) != 0; };
    text += fmt::format("\n// It is on {}, and serves {} of the kernels.\n{}",
                        explore::tiles_text(explore::tiles_with(unit.name, best.design.array)),
                        std::ranges::count_if(best.measured, uses_it), unit.rules());
  }
  return text;
}

}  // namespace

std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return text;
}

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
  const std::string& name = suggestion.unit.name;
  std::string text =
      fmt::format("// {}. {} saves {} in II and {} in ops, over {} of {} kernels on {}.\n", rank,
                  name, suggestion.ii_saved(), suggestion.ops_saved(), suggestion.effects.size(),
                  workload.kernels.size(), on_one_line(array.name));
  for (const Suggestion::Effect& effect : suggestion.effects) {
    const Graph& kernel = workload.kernels[effect.kernel].graph;
    text += fmt::format("//   {} ({}): II {} -> {}, ops {} -> {}\n", on_one_line(kernel.name),
                        on_one_line(kernel.file), effect.ii_before, effect.ii_after,
                        effect.ops_before, effect.ops_after);
  }
  return fmt::format(
      "{}// Measured with {} in fu_types of each tile that can run all its parts.\n{}", text, name,
      suggestion.unit.rules());
}

Json suggestion_json(const Suggestion& suggestion, const std::string& text,
                     const explore::Workload& workload) {
  std::vector<Json> effects;
  for (const Suggestion::Effect& effect : suggestion.effects) {
    const Graph& kernel = workload.kernels[effect.kernel].graph;
    effects.push_back(Json::object({{"file", kernel.file},
                                    {"function", kernel.name},
                                    {"fusions", effect.fusions},
                                    {"ii_before", effect.ii_before},
                                    {"ii_after", effect.ii_after},
                                    {"ops_before", effect.ops_before},
                                    {"ops_after", effect.ops_after}}));
  }
  return Json::object({{"name", suggestion.unit.name},
                       {"body", suggestion.unit.body},
                       {"ii_saved", suggestion.ii_saved()},
                       {"ops_saved", suggestion.ops_saved()},
                       {"kernels", Json::array(effects)},
                       {"rules", text}});
}

std::string SearchReport::text() const {
  std::string text =
      fmt::format("{}: {:.2f} of the cycles over {}, for {:+.1f}% of area\n",
                  steps[0].design.array.name, cycles_of(steps.back(), *this),
                  counted(workload.kernels.size(), "kernel"), percent_more(steps.back(), *this));
  text += "\n     area    more  cycles  step\n";
  for (const Step& step : steps) {
    text += fmt::format("{:9.0f}  {:+5.1f}%  {:6.3f}  {}\n", step.area, percent_more(step, *this),
                        cycles_of(step, *this), step.change);
  }
  return text;
}

Json SearchReport::json() const {
  const Step& best = steps.back();
  std::vector<Json> rows;
  for (const Step& step : steps) {
    rows.push_back(Json::object({{"change", step.change},
                                 {"area", std::llround(step.area)},
                                 {"cycles_ratio", cycles_of(step, *this)},
                                 {"on_front", is_on_front(step, *this)}}));
  }
  std::vector<Json> units;
  for (const explore::Unit& unit : best.design.units) {
    units.push_back(Json::object({{"name", unit.name},
                                  {"body", unit.body},
                                  {"tiles", explore::tiles_with(unit.name, best.design.array)}}));
  }
  std::vector<Json> kernels;
  for (size_t k = 0; k < workload.kernels.size(); ++k) {
    kernels.push_back(Json::object({{"file", workload.kernels[k].graph.file},
                                    {"function", workload.kernels[k].graph.name},
                                    {"ii_before", workload.baseline[k].ii},
                                    {"ii_after", best.measured[k].ii},
                                    {"cycles_before", workload.baseline[k].cycles},
                                    {"cycles_after", best.measured[k].cycles}}));
  }
  return Json::object({{"area_before", std::llround(steps[0].area)},
                       {"area", std::llround(best.area)},
                       {"cycles_ratio", cycles_of(best, *this)},
                       {"steps", Json::array(rows)},
                       {"units", Json::array(units)},
                       {"kernels", Json::array(kernels)}});
}

std::map<std::string, std::string> SearchReport::files(const std::string& folder) const {
  const explore::Design& best = steps.back().design;
  std::string csv = "step,change,area,cycles_ratio,on_front\n";
  std::vector<view::DesignPoint> points;
  for (const Step& step : steps) {
    csv += fmt::format("{},{},{:.0f},{:.4f},{}\n", points.size(), csv_cell(step.change), step.area,
                       cycles_of(step, *this), is_on_front(step, *this));
    points.push_back({step.change, step.area, cycles_of(step, *this)});
  }
  return {{kFileNames[0], units_file(*this, folder)},
          {kFileNames[1], to_yaml(best.array, *workload.rulebook(best).ops())},
          {kFileNames[2], csv},
          {kFileNames[3],
           view::plot_page("Cycles against area, for each step from " + best.array.name, points)}};
}

}  // namespace graft::cli
