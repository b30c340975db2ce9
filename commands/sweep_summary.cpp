#include "commands/sweep_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "support/nearest.h"

namespace graft::commands {
namespace {

class GeometricMean {
 public:
  /// Zero stands for a figure that is missing.
  void add(double ours, double theirs) {
    if (ours == 0 || theirs == 0) return;
    logarithms_ += std::log(ours / theirs);
    ++count_;
  }
  double value() const { return count_ == 0 ? 0 : std::exp(logarithms_ / count_); }

 private:
  double logarithms_ = 0;
  int count_ = 0;
};

using Cells = std::vector<std::string>;

/// As RFC 4180 has it, or as spreadsheets save it with semicolons or tabs.
std::vector<Cells> read_csv(std::string_view text) {
  const char separator = text[std::min(text.find_first_of(",;\t"), text.size() - 1)];
  std::vector<Cells> lines{{""}};
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"' && !(is_quoted && text.substr(i).starts_with("\"\"") && ++i != 0)) {
      is_quoted = !is_quoted;
    } else if (!is_quoted && text[i] == separator) {
      lines.back().emplace_back();
    } else if (!is_quoted && (text[i] == '\n' || text[i] == '\r')) {
      lines.push_back({""});
    } else {
      lines.back().back() += text[i];
    }
  }
  std::erase(lines, Cells{""});
  return lines;
}

/// The II of each row that has one, by kernel, function, array and variant.
std::map<Cells, int> saved_iis(const Source& saved) {
  const std::vector<Cells> lines = saved.text.empty() ? std::vector<Cells>() : read_csv(saved.text);
  std::vector<size_t> columns;
  for (const char* name : {"kernel", "function", "arch", "variant", "ii"}) {
    if (lines.empty() || std::count(lines[0].begin(), lines[0].end(), name) == 0) {
      throw Error(fmt::format("{}: the first line names no column '{}'; save it with sweep --csv",
                              saved.name, name));
    }
    columns.push_back(std::find(lines[0].begin(), lines[0].end(), name) - lines[0].begin());
  }
  std::map<Cells, int> iis;
  for (Cells line : lines) {
    line.resize(lines[0].size());
    Cells key;
    for (const size_t column : columns)
      key.push_back(line[column].substr(line[column].starts_with('\'') ? 1 : 0));
    int ii = 0;
    std::from_chars(key.back().data(), key.back().data() + key.back().size(), ii);
    key.pop_back();
    if (ii > 0) iis[key] = ii;
  }
  return iis;
}

/// Zero stands for a figure that is missing.
Report figure(double value, int decimals = 0) {
  return value == 0 ? Report() : Report::verbatim(fmt::format("{:.{}f}", value, decimals));
}

Report row_report(const SweepRow& row, const Settings& settings) {
  const char* status = !row.error.empty()                     ? "failed"
                       : row.cycles == 0 || row.has_idle_code ? "unchecked"
                                                              : "ok";
  Report report = Report::object({{"kernel", row.kernel},
                                  {"function", Report::or_null(row.function)},
                                  {"arch", row.arch},
                                  {"variant", row.variant},
                                  {"status", status},
                                  {"ii", Report::or_null(row.ii)},
                                  {"lower_bound", Report::or_null(row.lower_bound)},
                                  {"optimal", row.ii == 0 ? Report() : row.ii == row.lower_bound},
                                  {"cycles", Report::or_null(row.cycles)},
                                  {"ops_before", Report::or_null(row.ops_before)},
                                  {"ops_after", Report::or_null(row.ops_after)}});
  if (settings.wants_area()) {
    report.add({{"area", figure(row.area)},
                {"utilisation", figure(row.utilisation, 3)},
                {"energy", figure(row.energy)}});
  }
  if (!settings.liberty.empty()) report.add("microseconds", figure(row.microseconds, 3));
  report.add({{"stall_cycles", Report::or_null(row.stall_cycles)},
              {"loop_ii", Report::or_null(row.busiest_loop.ii)},
              {"unroll", Report::or_null(row.busiest_loop.unroll)},
              {"ops_per_cycle", figure(row.useful_ops_per_cycle, 2)},
              {"busiest_unit", Report::or_null(row.busiest_unit.first)},
              {"unit_share", figure(row.busiest_unit.second, 2)}});
  return report.add("error", Report::or_null(row.error));
}

}  // namespace

Report sweep_report(const Settings& settings, const std::vector<SweepRow>& rows,
                    const std::vector<SweepMean>& means) {
  constexpr size_t kFirstFigure = 5;
  const bool with_header = !settings.sweep.no_header;
  const Report table =
      Report::list(rows, [&](const SweepRow& row) { return row_report(row, settings); });
  Report report = Report::object({{"rows", table}});
  report.add("means", Report::list(means, [](const SweepMean& mean) {
               return Report::object({{"design", mean.design},
                                      {"baseline", mean.baseline},
                                      {"kernels", mean.kernels},
                                      {"ii_ratio", Report::or_null(mean.ii)},
                                      {"cycles_ratio", Report::or_null(mean.cycles)},
                                      {"time_ratio", Report::or_null(mean.time)}});
             }));
  if (settings.sweep.csv) return report.say(table.csv(with_header));
  report.say(table.table(kFirstFigure, with_header));
  if (!with_header || means.size() == 1) return report;
  const Report summary = Report::list(means, [&](const SweepMean& mean) {
    Report row = Report::object({{"geometric mean", mean.design},
                                 {"kernels", mean.kernels},
                                 {"ii", figure(mean.ii, 3)},
                                 {"cycles", figure(mean.cycles, 3)}});
    if (!settings.liberty.empty()) row.add("time", figure(mean.time, 3));
    return row.add("", mean.design == mean.baseline ? "(baseline)" : "");
  });
  return report.say('\n' + summary.table(1));
}

std::vector<SweepMean> means_of(const std::vector<SweepRow>& rows, const std::string& baseline) {
  const auto design_of = [](const SweepRow& row) { return row.arch + '/' + row.variant; };
  std::vector<std::string> designs;
  std::map<std::string, std::map<Cells, const SweepRow*>> by_design;
  for (const SweepRow& row : rows) {
    if (!by_design.contains(design_of(row))) designs.push_back(design_of(row));
    auto& kernels = by_design[design_of(row)];
    if (row.error.empty()) kernels[{row.kernel, row.function}] = &row;
  }
  const auto first = std::find_if(rows.begin(), rows.end(), [&](const SweepRow& row) {
    return baseline.empty() || baseline == design_of(row) || baseline == row.arch ||
           baseline == row.variant;
  });
  if (first == rows.end()) {
    throw UsageError("--baseline: there is no design '" + baseline + "'" +
                     did_you_mean(baseline, designs));
  }
  const auto& base = by_design[design_of(*first)];
  std::vector<SweepMean> means;
  for (const std::string& design : designs) {
    SweepMean& mean = means.emplace_back(SweepMean{design, design_of(*first)});
    GeometricMean ii;
    GeometricMean cycles;
    GeometricMean time;
    for (const auto& [kernel, row] : by_design[design]) {
      if (!base.contains(kernel)) continue;
      ++mean.kernels;
      ii.add(row->ii, base.at(kernel)->ii);
      cycles.add(static_cast<double>(row->cycles), static_cast<double>(base.at(kernel)->cycles));
      time.add(row->microseconds, base.at(kernel)->microseconds);
      mean.area = row->area;
    }
    mean.ii = ii.value();
    mean.cycles = cycles.value();
    mean.time = time.value();
  }
  return means;
}

std::vector<std::string> rises_over(const std::vector<SweepRow>& rows, const Source& saved) {
  const std::map<Cells, int> iis = saved_iis(saved);
  std::vector<std::string> rises;
  size_t compared = 0;
  for (const SweepRow& row : rows) {
    const auto before = iis.find({row.kernel, row.function, row.arch, row.variant});
    if (before == iis.end()) continue;
    ++compared;
    if (row.ii <= before->second) continue;
    rises.push_back(fmt::format("{} ({}) on {}/{}: II {}, and {} in {}", row.kernel, row.function,
                                row.arch, row.variant, row.ii, before->second, saved.name));
  }
  if (compared == 0)
    throw Error(saved.name + ": this table has an II for none of the sweep's rows");
  return rises;
}

}  // namespace graft::commands
