#include "cli/sweep_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/json.h"

namespace graft::cli {
namespace {

constexpr std::array kColumns = {"kernel", "function",   "arch",        "variant",
                                 "status", "ii",         "lower_bound", "optimal",
                                 "cycles", "ops_before", "ops_after",   "error"};
constexpr size_t kFirstFigure = 5;
constexpr size_t kError = kColumns.size() - 1;

using Cells = std::array<std::string, kColumns.size()>;

constexpr bool is_figure(size_t column) { return column >= kFirstFigure && column < kError; }

Cells cells_of(const SweepRow& row) {
  if (!row.error.empty()) {
    Cells cells{row.kernel, row.function, row.arch, row.variant, "failed"};
    cells[kError] = row.error.substr(0, row.error.find('\n'));
    return cells;
  }
  return {row.kernel,
          row.function,
          row.arch,
          row.variant,
          row.cycles == 0 ? "unchecked" : "ok",
          std::to_string(row.ii),
          std::to_string(row.lower_bound),
          row.optimal ? "true" : "false",
          row.cycles == 0 ? "" : std::to_string(row.cycles),
          std::to_string(row.ops_before),
          std::to_string(row.ops_after)};
}

/// Every row is one line, whatever a file is called.
std::vector<Cells> lines_of(const std::vector<SweepRow>& rows, bool header) {
  std::vector<Cells> lines;
  if (header) std::copy(kColumns.begin(), kColumns.end(), lines.emplace_back().begin());
  for (const SweepRow& row : rows) {
    for (std::string& cell : lines.emplace_back(cells_of(row))) {
      std::replace_if(
          cell.begin(), cell.end(), [](unsigned char c) { return c < ' '; }, '?');
    }
  }
  return lines;
}

std::string csv_cell(std::string text) {
  if (text.find_first_of("=+-@") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string sweep_table(const std::vector<SweepRow>& rows, bool header) {
  const std::vector<Cells> lines = lines_of(rows, header);
  std::array<size_t, kColumns.size()> widths{};
  for (const Cells& cells : lines) {
    for (size_t c = 0; c < kError; ++c) widths[c] = std::max(widths[c], cells[c].size());
  }
  std::string text;
  for (const Cells& cells : lines) {
    for (size_t c = 0; c < kError; ++c) {
      const std::string& cell = cells[c].empty() ? "-" : cells[c];
      text += is_figure(c) ? fmt::format("{:>{}}  ", cell, widths[c])
                           : fmt::format("{:{}}  ", cell, widths[c]);
    }
    text += cells[kError];
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string sweep_csv(const std::vector<SweepRow>& rows, bool header) {
  std::string text;
  for (const Cells& cells : lines_of(rows, header)) {
    for (size_t c = 0; c < cells.size(); ++c)
      text += csv_cell(cells[c]) + (c == kError ? '\n' : ',');
  }
  return text;
}

std::string sweep_json(const std::vector<SweepRow>& rows) {
  std::vector<Json> objects;
  for (const SweepRow& row : rows) {
    Cells cells = cells_of(row);
    cells[kError] = row.error;
    Json::Members members;
    for (size_t c = 0; c < cells.size(); ++c) {
      members.emplace_back(kColumns[c], cells[c].empty() ? Json()
                                        : is_figure(c)   ? Json::verbatim(cells[c])
                                                         : Json(cells[c]));
    }
    objects.push_back(Json::object(members));
  }
  return Json::object({{"rows", Json::array(objects)}}).text() + '\n';
}

}  // namespace graft::cli
