#include "commands/report.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <cassert>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/text.h"

namespace graft::commands {
namespace {

constexpr size_t kListColumns = 76;

/// Names from users' files need not be valid UTF-8.
std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string csv_cell(std::string text) {
  if (text.find_first_of("=+-@") == 0) text = '\'' + text;
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string without_styles(std::string text) {
  for (size_t at = 0; (at = text.find("\x1b[", at)) != std::string::npos;) {
    text.erase(at, text.find_first_not_of("0123456789;", at + 2) - at + 1);
  }
  return text;
}

}  // namespace

std::string styled(Style style, std::string_view text) {
  constexpr const char* kCodes[] = {"1", "1;32", "1;31", "1;33", "1;36"};
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<int>(style)], printable(text, "\n\t"));
}

Report::Report(double value) : value_(nlohmann::json(value).dump()) {}

Report Report::object(const Fields& fields) {
  Report made;
  made.kind_ = Kind::object;
  return made.add(fields);
}

Report Report::verbatim(std::string json) {
  Report made;
  made.value_ = std::move(json);
  return made;
}

Report& Report::add(std::string key, Report value) {
  assert(kind_ == Kind::object);
  assert(std::ranges::count(parts_, key, &Report::key_) == 0 || key.empty());
  parts_.emplace_back(std::move(value)).key_ = std::move(key);
  return *this;
}

Report& Report::add(const Fields& fields) {
  for (const auto& [key, value] : fields) add(key, value);
  return *this;
}

Report& Report::say(std::string text) {
  Report sentence = verbatim(std::move(text));
  sentence.kind_ = Kind::sentence;
  return add("", std::move(sentence));
}

Report& Report::line(std::string_view label, std::string_view text) {
  return say(fmt::format("  {:8} {}\n", label, text));
}

Report& Report::lines(std::string_view label, const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) {
    if (!text.empty() && text.size() + item.size() > kListColumns) {
      line(std::exchange(label, ""), std::exchange(text, "") + ',');
    }
    text += (text.empty() ? "" : ", ") + item;
  }
  return line(label, items.empty() ? "none" : text);
}

std::string Report::json() const {
  if (kind_ == Kind::literal) return value_;
  if (kind_ == Kind::string) return json_string(value_);
  std::string text;
  for (const Report& part : parts_) {
    if (part.kind_ == Kind::sentence) continue;
    if (!text.empty()) text += ", ";
    text += (kind_ == Kind::object ? json_string(part.key_) + ": " : "") + part.json();
  }
  return kind_ == Kind::object ? '{' + text + '}' : '[' + text + ']';
}

std::string Report::text(bool in_colour) const {
  if (kind_ == Kind::sentence) return in_colour ? value_ : without_styles(value_);
  std::string all;
  for (const Report& part : parts_) all += part.text(in_colour);
  return all;
}

/// Every row is one line, whatever a file is called. Of the last cell, which may be a long message,
/// only the first line is kept.
std::vector<std::vector<std::string>> Report::cells(bool with_header) const {
  assert(kind_ == Kind::list);
  std::vector<std::vector<std::string>> rows;
  for (const Report& object : parts_) {
    std::vector<std::string> keys;
    std::vector<std::string> row;
    for (const Report& part : object.parts_) {
      if (part.kind_ == Kind::sentence) continue;
      keys.push_back(part.key_);
      row.push_back(part.kind_ == Kind::literal && part.value_ == "null" ? "" : part.value_);
    }
    row.back().resize(std::min(row.back().size(), row.back().find('\n')));
    for (std::string& cell : row) cell = printable(cell);
    if (with_header && rows.empty()) rows.push_back(std::move(keys));
    assert(rows.empty() || row.size() == rows[0].size());
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string Report::csv(bool with_header) const {
  std::string text;
  for (const std::vector<std::string>& row : cells(with_header))
    text += join_texts(row, csv_cell, ",") + '\n';
  return text;
}

std::string Report::table(size_t first_figure, bool with_header) const {
  const std::vector<std::vector<std::string>> rows = cells(with_header);
  std::vector<size_t> widths(rows.empty() ? 0 : rows[0].size() - 1);
  for (const std::vector<std::string>& row : rows) {
    for (size_t c = 0; c < widths.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (size_t c = 0; c < widths.size(); ++c) {
      const std::string& cell = row[c].empty() ? "-" : row[c];
      text += c >= first_figure ? fmt::format("{:>{}}  ", cell, widths[c])
                                : fmt::format("{:{}}  ", cell, widths[c]);
    }
    text += row.back();
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

Report of_functions(std::vector<Report> reports, const Report::Fields& totals) {
  if (reports.size() == 1) return std::move(reports[0]);
  return Report::object(totals).add("functions", reports);
}

}  // namespace graft::commands
