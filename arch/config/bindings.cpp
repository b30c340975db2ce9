#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "arch/config/writers.h"
#include "engine/analysis/alias_sets.h"
#include "interp/program.h"
#include "support/error.h"
#include "support/text.h"

namespace graft::config {
namespace {

constexpr uint64_t kProbeFirings = 20'000'000;

/// An integer may be given as signed or as unsigned. An address is a number from 0 up.
std::optional<Immediate> number_of(Type type, std::string_view text) {
  if (type.is_float()) {
    const auto value = to_number<double>(text);
    return value ? std::optional(Immediate::of_float(type, *value)) : std::nullopt;
  }
  if (type.is_boolean() && (text == "true" || text == "false")) {
    return Immediate::of_boolean(text == "true");
  }
  const Type integer = type.is_integer() ? type : Type::integer(64);
  if (const auto value = to_number<uint64_t>(text);
      value && zero_extend(*value, integer.width()) == *value) {
    return Immediate::of_integer(integer, static_cast<int64_t>(*value));
  }
  const auto value = to_number<int64_t>(text);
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
      const auto index = to_number<uint32_t>(name);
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
  for (size_t g = 0; g < graph.globals.size(); ++g) {
    if (is_null(graph.globals[g]))
      numbers_.try_emplace({Immediate::Kind::global, g},
                           Immediate::of_integer(Type::integer(64), 0));
  }
  if (numbers_.size() < 2 || graph.size() == 0) return;
  const Interpreter interpreter(graph);
  require_apart(interpreter.program(), [&](const Arguments& arguments, const RunOptions& options) {
    return interpreter.run(arguments, options);
  });
}

/// In elements, for each argument and then each global: what a run touches if the arrays and the
/// arguments without a setting are all zero, or else all one.
std::vector<uint64_t> Bindings::least_lengths(const Graph& graph, const Runner& run) const {
  std::vector<uint64_t> lengths(graph.arguments.size(), 1);
  for (const Global& global : graph.globals) lengths.push_back(global.count);
  for (const int64_t filler : {0, 1}) {
    Arguments arguments;
    for (uint32_t a = 0; a < graph.arguments.size(); ++a) {
      const Immediate given = resolve(Immediate::of_argument(graph.arguments[a], a));
      const bool is_array = graph.arguments[a].is_address();
      arguments.push_back(is_array             ? Argument::integers({filler})
                          : !given.is_number() ? Argument::integer(filler)
                          : given.kind == Immediate::Kind::floating
                              ? Argument::floating(given.floating())
                              : Argument::integer(given.integer()));
      arguments.back().is_endless = is_array;
    }
    try {
      const Outcome outcome = run(arguments, {.step_limit = kProbeFirings, .firing_orders = 0});
      for (size_t a = 0; a < arguments.size(); ++a)
        lengths[a] = std::max(lengths[a], outcome.arguments[a].reached);
      break;
    } catch (const Error&) {
      continue;  // such contents do not suit the kernel
    }
  }
  return lengths;
}

void Bindings::require_apart(const Bytecode& code, const Runner& run) const {
  const Graph& graph = code.graph;
  const size_t arguments = graph.arguments.size();
  std::map<size_t, uint64_t> starts;  // of the arrays that it accesses
  for (const auto& [key, number] : numbers_) {
    const size_t array = array_number(graph, {key.first, Type::pointer(), key.second});
    if (array >= arguments && is_null(graph.globals[array - arguments])) continue;
    if (!code.elements[array].types.empty()) starts[array] = number.bits;
  }
  const auto name = [&](size_t array) {
    return array < arguments ? fmt::format("arg{}", array)
                             : '@' + graph.globals[array - arguments].name;
  };
  std::vector<uint64_t> lengths;
  for (const auto& [a, first] : starts) {
    for (const auto& [b, second] : starts) {
      const bool is_written = code.elements[a].is_written || code.elements[b].is_written;
      if (first > second || !is_written || can_overlap(graph, a, b)) continue;
      if (lengths.empty()) lengths = least_lengths(graph, run);
      if (second - first >= lengths[a]) continue;
      throw Error(fmt::format(
          "--arg: {} at {} lies within {}, which starts at {} and has at least {}; but {} was "
          "compiled for these two to be apart",
          name(b), second, name(a), first, counted(lengths[a], "element"), graph.name));
    }
  }
}

Immediate Bindings::resolve(const Immediate& immediate) const {
  const auto found = numbers_.find({immediate.kind, immediate.bits});
  return found != numbers_.end() ? found->second : immediate;
}

}  // namespace graft::config
