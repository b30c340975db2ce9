#include "cli/sweep_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/json.h"

namespace graft::cli {
namespace {

using Cells = std::vector<std::string>;

constexpr size_t kFirstFigure = 5;

/// The figures stand between the names and the error.
bool is_figure(const Cells& cells, size_t column) {
  return column >= kFirstFigure && column + 1 < cells.size();
}

Cells header_of(SweepColumns columns) {
  Cells names{"kernel",      "function", "arch",   "variant",    "status",   "ii",
              "lower_bound", "optimal",  "cycles", "ops_before", "ops_after"};
  if (columns.costs) names.insert(names.end(), {"area", "utilisation", "energy"});
  names.emplace_back("error");
  return names;
}

/// Zero stands for a figure that is missing.
std::string figure(double value, int decimals = 0) {
  return value == 0 ? "" : fmt::format("{:.{}f}", value, decimals);
}

Cells cells_of(const SweepRow& row, SweepColumns columns) {
  Cells cells{row.kernel, row.function, row.arch, row.variant,
              !row.error.empty()     ? "failed"
              : !row.unsound.empty() ? "unsound"
              : row.cycles == 0      ? "unchecked"
                                     : "ok"};
  if (row.error.empty()) {
    cells.insert(cells.end(), {figure(row.ii), figure(row.lower_bound),
                               row.ii == 0   ? ""
                               : row.optimal ? "true"
                                             : "false",
                               figure(static_cast<double>(row.cycles)),
                               std::to_string(row.ops_before), std::to_string(row.ops_after),
                               figure(row.area), figure(row.utilisation, 3), figure(row.energy)});
  }
  cells.resize(header_of(columns).size());
  cells.back() = row.error.substr(0, row.error.find('\n'));
  return cells;
}

/// Every row is one line, whatever a file is called.
Cells on_one_line(Cells cells) {
  for (std::string& cell : cells) {
    std::replace_if(
        cell.begin(), cell.end(), [](unsigned char c) { return c < ' '; }, '?');
  }
  return cells;
}

std::vector<Cells> lines_of(const std::vector<SweepRow>& rows, SweepColumns columns) {
  std::vector<Cells> lines;
  if (columns.header) lines.push_back(header_of(columns));
  for (const SweepRow& row : rows) lines.push_back(on_one_line(cells_of(row, columns)));
  return lines;
}

/// The last cell of each line is free text, and is not padded.
std::string aligned(const std::vector<Cells>& lines, size_t first_figure) {
  std::vector<size_t> widths(lines.empty() ? 0 : lines[0].size() - 1);
  for (const Cells& cells : lines) {
    for (size_t c = 0; c < widths.size(); ++c) widths[c] = std::max(widths[c], cells[c].size());
  }
  std::string text;
  for (const Cells& cells : lines) {
    for (size_t c = 0; c < widths.size(); ++c) {
      const std::string& cell = cells[c].empty() ? "-" : cells[c];
      text += c >= first_figure ? fmt::format("{:>{}}  ", cell, widths[c])
                                : fmt::format("{:{}}  ", cell, widths[c]);
    }
    text += cells.back();
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string csv_cell(std::string text) {
  if (text.find_first_of("=+-@") == 0) text = '\'' + text;
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string sweep_table(const std::vector<SweepRow>& rows, SweepColumns columns) {
  return aligned(lines_of(rows, columns), kFirstFigure);
}

std::string means_table(const std::vector<SweepMean>& means) {
  std::vector<Cells> lines{{"geometric mean", "kernels", "ii", "cycles", ""}};
  for (const SweepMean& mean : means) {
    lines.push_back(
        on_one_line({mean.design, std::to_string(mean.kernels), figure(mean.ii, 3),
                     figure(mean.cycles, 3), mean.design == mean.baseline ? "(baseline)" : ""}));
  }
  return aligned(lines, 1);
}

std::string sweep_csv(const std::vector<SweepRow>& rows, SweepColumns columns) {
  std::string text;
  for (const Cells& cells : lines_of(rows, columns)) {
    for (const std::string& cell : cells)
      text += csv_cell(cell) + (&cell == &cells.back() ? '\n' : ',');
  }
  return text;
}

std::string sweep_json(const std::vector<SweepRow>& rows, const std::vector<SweepMean>& means,
                       SweepColumns columns) {
  const Cells names = header_of(columns);
  std::vector<Json> objects;
  for (const SweepRow& row : rows) {
    Cells cells = cells_of(row, columns);
    cells.back() = row.error;
    Json::Members members;
    for (size_t c = 0; c < cells.size(); ++c) {
      members.emplace_back(names[c], cells[c].empty()      ? Json()
                                     : is_figure(cells, c) ? Json::verbatim(cells[c])
                                                           : Json(cells[c]));
    }
    objects.push_back(Json::object(members));
  }
  const auto or_null = [](double value) { return value == 0 ? Json() : Json(value); };
  std::vector<Json> summary;
  for (const SweepMean& mean : means) {
    summary.push_back(Json::object({{"design", mean.design},
                                    {"baseline", mean.baseline},
                                    {"kernels", mean.kernels},
                                    {"ii_ratio", or_null(mean.ii)},
                                    {"cycles_ratio", or_null(mean.cycles)}}));
  }
  return Json::object({{"rows", Json::array(objects)}, {"means", Json::array(summary)}}).text() +
         '\n';
}

}  // namespace graft::cli
