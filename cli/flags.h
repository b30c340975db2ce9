// The commands of the program, and the flags that fill in their settings.
#pragma once

#include <charconv>
#include <cmath>
#include <span>
#include <variant>

#include "commands/settings.h"

namespace graft::cli {

/// A flag ("-o,--output"), or without a dash a positional argument. Numbers must be positive.
struct Flag {
  std::string names;
  std::variant<bool*, std::string*, std::vector<std::string>*, uint64_t*, double*> target;
  std::string value;  // what the help calls it
  std::string help;
  std::vector<std::string> choices;
  bool required = false;
  bool takes_several = false;    // `--arch a b`; otherwise a list grows by repeating the flag
  bool may_stand_alone = false;  // without a value, it means its first choice
};

template <typename Number>
Number positive_number(const std::string& names, const std::string& text) {
  Number number{};
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || !(number > 0) || std::isinf(number)) {
    throw commands::UsageError(names.substr(0, names.find(',')) + " takes a positive " +
                               (std::is_integral_v<Number> ? "whole " : "") + "number, not '" +
                               text + "'");
  }
  return number;
}

using Flags = std::vector<Flag>;

struct Command {
  const char* name;
  const char* summary;
  const char* example;
  Flags (*flags)(commands::Settings&);  // every command also gets -j and --json
  std::function<void(const commands::Settings&)> run;
};

/// In the order of the help.
std::span<const Command> all_commands();

}  // namespace graft::cli
