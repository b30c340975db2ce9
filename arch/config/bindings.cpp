#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "arch/config/writers.h"
#include "support/error.h"

namespace graft::config {
namespace {

template <typename Number>
std::optional<Number> parse(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return number;
}

/// An integer may be given as signed or as unsigned. An address is a number from 0 up.
std::optional<Immediate> number_of(Type type, std::string_view text) {
  if (type.is_float()) {
    const auto value = parse<double>(text);
    return value ? std::optional(Immediate::of_float(type, *value)) : std::nullopt;
  }
  if (type.is_boolean() && (text == "true" || text == "false")) {
    return Immediate::of_boolean(text == "true");
  }
  const Type integer = type.is_integer() ? type : Type::integer(64);
  if (const auto value = parse<uint64_t>(text);
      value && zero_extend(*value, integer.width()) == *value) {
    return Immediate::of_integer(integer, static_cast<int64_t>(*value));
  }
  const auto value = parse<int64_t>(text);
  if (!value || !type.is_integer() || wrap(static_cast<uint64_t>(*value), type.width()) != *value)
    return {};
  return Immediate::of_integer(type, *value);
}

}  // namespace

Bindings::Bindings(const Graph& graph, const std::vector<std::string>& settings) {
  for (const std::string_view setting : settings) {
    const auto refuse = [&](std::string_view why) {
      return Error(fmt::format("--arg {}: {}", setting, why));
    };
    const size_t equals = setting.rfind('=');
    if (equals == std::string_view::npos) throw refuse("write it as arg2=7, or as @table=64");
    std::string_view name = setting.substr(0, equals);
    std::pair<Immediate::Kind, uint64_t> key;
    Type type = Type::pointer();
    if (name.starts_with('@')) {
      const auto found = std::ranges::find(graph.globals, name.substr(1), &Global::name);
      if (found == graph.globals.end()) throw refuse(graph.name + " has no array of that name");
      key = {Immediate::Kind::global, found - graph.globals.begin()};
    } else {
      if (name.starts_with('%')) name.remove_prefix(1);
      if (name.starts_with("arg")) name.remove_prefix(3);
      const auto index = parse<uint32_t>(name);
      if (!index || *index >= graph.arguments.size()) {
        throw refuse(fmt::format("{} has no such argument: it has {}, counted from arg0",
                                 graph.name, graph.arguments.size()));
      }
      key = {Immediate::Kind::argument, *index};
      type = graph.arguments[*index];
    }
    const std::optional<Immediate> number = number_of(type, setting.substr(equals + 1));
    if (!number) {
      throw refuse(type.is_address() ? "an array needs its address, a whole number from 0 up"
                                     : "that is no value of type " + type.text());
    }
    if (!numbers_.emplace(key, *number).second) throw refuse("it was already given");
  }
}

Immediate Bindings::resolve(const Immediate& immediate) const {
  const auto found = numbers_.find({immediate.kind, immediate.bits});
  return found != numbers_.end() ? found->second : immediate;
}

}  // namespace graft::config
