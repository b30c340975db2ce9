#include "interp/arguments.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "interp/word.h"

namespace graft {
namespace {

bool same_number(Number got, Number wanted, Type type) {
  if (got == wanted) return true;
  if (!got.is_float()) {
    const Type integer = Type::integer(type.width());
    const std::optional<Word> word = encode(got, integer);
    return word && word == encode(wanted, integer);
  }
  if (std::isnan(got.floating())) return std::isnan(wanted.floating());
  // An integer in a file has no sign of zero to compare.
  if (!wanted.is_float() && got.floating() == wanted.floating()) return true;
  return float_word(got.floating(), type.width()) == float_word(wanted.floating(), type.width());
}

std::string disagreement(std::string_view what, std::string_view got, std::string_view wanted) {
  return fmt::format("{}: got {}, expected {}", what, got, wanted);
}

std::string shape_text(const Argument& argument) {
  if (argument.is_overlapping()) return "a pointer into another array";
  return argument.is_array ? fmt::format("an array of {}", argument.values.size()) : "a number";
}

std::optional<std::string> difference(const std::string& name, const Argument& got,
                                      const Argument& wanted) {
  if (got.is_array != wanted.is_array || got.values.size() != wanted.values.size()) {
    return disagreement(name, shape_text(got), shape_text(wanted));
  }
  for (size_t i = 0; i < got.values.size(); ++i) {
    const Type type = got.types.empty() ? got.type : got.types[i];
    if (same_number(got.values[i], wanted.values[i], type)) continue;
    return disagreement(got.is_array ? fmt::format("{}, element {}", name, i) : name,
                        got.values[i].text(), wanted.values[i].text());
  }
  return std::nullopt;
}

std::string json_string(Symbol name) {
  return nlohmann::json(name.text()).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void append_entries(const Argument& argument, std::string& text) {
  using Mark = Argument::Mark;
  const auto start_entry = [&] {
    if (text.back() != '[' && text.back() != ' ') text += ", ";
  };
  auto mark = argument.marks.begin();
  for (size_t i = 0; i <= argument.values.size(); ++i) {
    for (; mark != argument.marks.end() && mark->before == i; ++mark) {
      if (mark->kind != Mark::close) start_entry();
      text += mark->kind == Mark::open ? "[" : mark->kind == Mark::close ? "]" : "null";
    }
    if (i == argument.values.size()) return;
    start_entry();
    text += argument.values[i].text();
  }
}

std::string json_of(const Argument& argument) {
  if (argument.is_overlapping()) {
    return fmt::format(R"({{"into": {}, "at": {}}})",
                       argument.inside >= 0 ? std::to_string(argument.inside)
                                            : json_string(argument.inside_global),
                       argument.offset);
  }
  if (!argument.is_array) return argument.values.at(0).text();
  std::string text = "[";
  append_entries(argument, text);
  text += ']';
  return argument.offset == 0 ? text
                              : fmt::format(R"({{"array": {}, "at": {}}})", text, argument.offset);
}

}  // namespace

// A right translation may reorder stores to different cells, and may leave out a store that a later
// one overwrites. It keeps true that the values of each cell are, in order, among those that the
// reference gives that cell. A cell that has reached the reference's last value is judged no
// further, since in steering form a later loop can run ahead of an earlier one.

StoreComparison compare_stores(StoreLog got, StoreLog reference) {
  const auto by_cell = [](const Store& a, const Store& b) { return a.address < b.address; };
  std::ranges::stable_sort(got, by_cell);
  std::ranges::stable_sort(reference, by_cell);
  StoreComparison result;
  for (auto store = got.begin(); store != got.end();) {
    const auto next_cell = std::upper_bound(store, got.end(), *store, by_cell);
    auto [wanted, end] = std::equal_range(reference.begin(), reference.end(), *store, by_cell);
    for (; store != next_cell && wanted != end; ++store) {
      wanted = std::ranges::find(wanted, end, store->value, &Store::value);
      if (wanted == end) return {result.compared, *store};
      ++result.compared;
      if (store->value == std::prev(end)->value) break;
    }
    store = next_cell;
  }
  return result;
}

std::string Number::text() const {
  if (kind == Kind::integer) return std::to_string(integer());
  if (kind == Kind::large_unsigned) return std::to_string(bits);
  const double value = floating();
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const std::string digits = fmt::format("{}", value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

Argument Argument::integers(const std::vector<int64_t>& values) {
  Argument argument = array({});
  for (const int64_t value : values) argument.values.push_back(Number::of_integer(value));
  return argument;
}

bool has_endless_array(const Arguments& arguments) {
  return std::ranges::any_of(arguments, &Argument::is_endless);
}

std::optional<std::string> first_difference(const Outcome& outcome, const Outcome& expected) {
  const std::optional<Number>& got = outcome.returned;
  const std::optional<Number>& wanted = expected.returned;
  if (got && wanted ? !same_number(*got, *wanted, outcome.returned_type) : got != wanted) {
    return disagreement("the return value", got ? got->text() : "none",
                        wanted ? wanted->text() : "none");
  }
  if (outcome.arguments.size() != expected.arguments.size()) {
    return disagreement("the number of arguments", std::to_string(outcome.arguments.size()),
                        std::to_string(expected.arguments.size()));
  }
  for (size_t a = 0; a < expected.arguments.size(); ++a) {
    if (auto found =
            difference(fmt::format("argument {}", a), outcome.arguments[a], expected.arguments[a]))
      return found;
  }
  // A runs file names only some globals, and a translation may add arrays of its own. Locals can
  // share a name, so the one in the same place comes first.
  const Arguments& globals = outcome.globals;
  for (size_t g = 0; g < expected.globals.size(); ++g) {
    const Argument& global = expected.globals[g];
    const auto same = g < globals.size() && globals[g].name == global.name
                          ? globals.begin() + static_cast<ptrdiff_t>(g)
                          : std::ranges::find(globals, global.name, &Argument::name);
    const std::string name = fmt::format("global {}", global.name.text());
    if (same == globals.end()) {
      if (global.type.is_none()) return name + ": the kernel uses none of that name";
    } else if (auto found = difference(name, *same, global)) {
      return found;
    }
  }
  return std::nullopt;
}

std::string to_json(const Arguments& arguments) {
  std::vector<std::string> texts;
  for (const Argument& argument : arguments) {
    if (!argument.is_global()) texts.push_back(json_of(argument));
  }
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string globals_json(const Arguments& entries) {
  std::vector<std::string> texts;
  for (const Argument& entry : entries) {
    if (entry.is_global()) texts.push_back(json_string(entry.name) + ": " + json_of(entry));
  }
  return fmt::format("{{{}}}", fmt::join(texts, ", "));
}

}  // namespace graft
