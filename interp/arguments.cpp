#include "interp/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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
  return argument.is_array ? fmt::format("an array of {}", argument.values.size()) : "a number";
}

std::optional<std::string> difference(std::string_view noun, const Arguments& all,
                                      const Arguments& expected) {
  for (size_t a = 0; a < expected.size(); ++a) {
    const Argument& got = all[a];
    const Argument& wanted = expected[a];
    const std::string name = fmt::format("{} {}", noun, a);
    if (got.is_array != wanted.is_array || got.values.size() != wanted.values.size()) {
      return disagreement(name, shape_text(got), shape_text(wanted));
    }
    for (size_t i = 0; i < got.values.size(); ++i) {
      const Type type = got.types.empty() ? got.type : got.types[i];
      if (same_number(got.values[i], wanted.values[i], type)) continue;
      return disagreement(got.is_array ? fmt::format("{}, element {}", name, i) : name,
                          got.values[i].text(), wanted.values[i].text());
    }
  }
  return std::nullopt;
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

}  // namespace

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
  return std::any_of(arguments.begin(), arguments.end(),
                     [](const Argument& each) { return each.is_endless; });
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
  if (auto found = difference("argument", outcome.arguments, expected.arguments)) return found;
  // A runs file says nothing of globals, and a translation may add arrays of its own.
  if (outcome.globals.size() < expected.globals.size()) return std::nullopt;
  return difference("global", outcome.globals, expected.globals);
}

std::string to_json(const Arguments& arguments) {
  std::string text = "[";
  for (const Argument& argument : arguments) {
    if (&argument != arguments.data()) text += ", ";
    if (argument.is_array) text += '[';
    append_entries(argument, text);
    if (argument.is_array) text += ']';
  }
  return text + ']';
}

}  // namespace graft
