#include "cli/json.h"

#include <nlohmann/json.hpp>

#include "cli/terminal.h"

namespace graft::cli {

Json::Json(double value) : text_(nlohmann::json(value).dump()) {}

// Names from users' files need not be valid UTF-8.
Json::Json(std::string_view value)
    : text_(nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {}

Json Json::object(const Members& members) {
  std::string text;
  for (const auto& [key, value] : members) {
    text += (text.empty() ? "" : ", ") + Json(key).text() + ": " + value.text();
  }
  return verbatim('{' + text + '}');
}

Json Json::array(const std::vector<Json>& items) {
  std::string text;
  for (const Json& item : items) text += (text.empty() ? "" : ", ") + item.text();
  return verbatim('[' + text + ']');
}

Json Json::verbatim(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

void print_json(const Json& json) { print(json.text() + '\n'); }

}  // namespace graft::cli
