#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::cli {

/// The text of one JSON value, for reports: `Json::object({{"ii", 2}, {"optimal", true}})`.
class Json {
 public:
  using Members = std::vector<std::pair<std::string, Json>>;

  Json() = default;  // null
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  Json(double value);
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}

  static Json object(const Members& members);
  static Json array(const std::vector<Json>& items);
  /// From text that is JSON already.
  static Json verbatim(std::string text);

  const std::string& text() const { return text_; }

 private:
  std::string text_ = "null";
};

/// Prints it on one line of stdout.
void print_json(const Json& json);

}  // namespace graft::cli
