// A command is one file: a class like those in run.cpp or map.cpp, and one RegisterCommand line.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace graft::cli {

/// Flags that do not go together, and the like. The program exits with 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A flag ("-o,--output"), or without a dash a positional argument. Numbers must be positive.
struct Flag {
  std::string names;
  std::variant<bool*, std::string*, std::vector<std::string>*, uint64_t*, double*> target;
  std::string value;  // what the help calls it
  std::string help;
  bool required = false;
  bool takes_several = false;  // `--arch a b`; otherwise a list grows by repeating the flag
  std::vector<std::string> choices;
  bool may_stand_alone = false;  // without a value, it means its first choice
};

using Flags = std::vector<Flag>;

class Command {
 public:
  virtual ~Command() = default;

  /// Every command also gets -j and --json.
  virtual void declare(Flags& flags) = 0;
  /// Returns the exit code. Throws an Error for bad input, or a UsageError.
  virtual int run() = 0;

  bool json = false;
};

struct CommandInfo {
  int position = 0;  // in the help
  const char* name = "";
  const char* summary = "";
  const char* example = "";
  std::unique_ptr<Command> (*make)() = nullptr;
};

inline std::vector<CommandInfo>& all_commands() {
  static std::vector<CommandInfo> commands;
  return commands;
}

template <typename CommandType>
struct RegisterCommand {
  RegisterCommand(int position, const char* name, const char* summary, const char* example) {
    all_commands().push_back({position, name, summary, example,
                              [] { return std::unique_ptr<Command>(new CommandType); }});
  }
};

}  // namespace graft::cli
