// What a command found, as one tree. Its fields print as JSON or CSV, and the sentences that stand
// between them as text.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::commands {

enum class Style { bold, good, bad, warning, note };

/// The text, marked for a terminal. `Report::text` drops the marks where there is none.
std::string styled(Style style, std::string_view text);

class Report {
 public:
  using Fields = std::vector<std::pair<std::string, Report>>;

  Report() = default;  // null
  Report(bool value) : value_(value ? "true" : "false") {}
  Report(std::integral auto value) : value_(std::to_string(value)) {}
  Report(double value);
  Report(std::string_view value) : kind_(Kind::string), value_(value) {}
  Report(const std::string& value) : Report(std::string_view(value)) {}
  Report(const char* value) : Report(std::string_view(value)) {}
  template <typename T>
  Report(const std::optional<T>& value) : Report(value ? Report(*value) : Report()) {}
  template <typename T>
  Report(const std::vector<T>& items) : kind_(Kind::list), parts_(items.begin(), items.end()) {}

  static Report object(const Fields& fields = {});
  /// A list of what `make` gives for each item.
  template <typename Items, typename Make>
  static Report list(const Items& items, const Make& make) {
    Report made = std::vector<Report>();
    for (const auto& item : items) made.parts_.push_back(make(item));
    return made;
  }
  /// From text that is JSON already.
  static Report verbatim(std::string json);
  /// Null for zero and for the empty string, which stand for what is missing.
  template <typename T>
  static Report or_null(const T& value) {
    return value == T() ? Report() : Report(value);
  }

  // These add to the end of an object.
  Report& add(std::string key, Report value);
  Report& add(const Fields& fields);
  Report& say(std::string text);
  /// An indented line of text, after a short label.
  Report& line(std::string_view label, std::string_view text);
  /// Fills such lines with the items, separated by commas.
  Report& lines(std::string_view label, const std::vector<std::string>& items);

  /// On one line, without a newline.
  std::string json() const;
  std::string text(bool in_colour = false) const;
  /// Of a list of objects with the same keys. No cell is a formula to a spreadsheet.
  std::string csv(bool with_header = true) const;
  /// The same in columns. Those from `first_figure` on stand to the right, but for the last.
  std::string table(size_t first_figure, bool with_header = true) const;

 private:
  enum class Kind : uint8_t { literal, string, list, object, sentence };

  std::vector<std::vector<std::string>> cells(bool with_header) const;

  Kind kind_ = Kind::literal;
  std::string value_ = "null";
  std::string key_;  // within an object
  std::vector<Report> parts_;
};

/// The report itself if there is one. Several stand under `functions`, after the `totals`.
Report of_functions(std::vector<Report> reports, const Report::Fields& totals = {});

}  // namespace graft::commands
