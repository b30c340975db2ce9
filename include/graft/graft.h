// graft as a library: load rules, rewrite, map and run. See docs/library.md.
//
// Every call that fails throws a std::runtime_error with the message that the program would print,
// and leaves its object as it was.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace graft::api {

const char* version();

/// Rule files, and the ops that they define. Copies are cheap.
class Rules {
 public:
  /// No rules.
  Rules();
  /// Each name is the path of a .rules file or a shipped set, such as "constants".
  static Rules load(const std::vector<std::string>& names);

 private:
  friend class Kernel;
  struct State;
  std::shared_ptr<const State> state_;
};

/// The array to map onto or to run on.
struct Target {
  std::string
      arch_file;  // a YAML file or a shipped array, such as "staged"; empty for the 4x4 mesh
  std::string latency_file;  // empty if every op takes one cycle
  bool may_alias = false;    // array arguments can overlap, in Neura's dialect too
  double effort = 1;         // scales the mapper's step budgets
  bool no_alias = false;     // they do not, whatever the source says
};

struct MapReport {
  int ii = 0;  // the highest of the stages; 0 in placed form
  int lower_bound = 0;
  bool optimal = false;
  size_t checked_runs = 0;  // on made-up inputs; 0 if none gave a full run
};

/// Unsigned numbers from 2^63 up are given and returned as their bits.
using Number = std::variant<int64_t, double>;
using Argument = std::variant<int64_t, double, std::vector<int64_t>, std::vector<double>>;

struct RunResult {
  std::optional<Number> returned;
  std::vector<Argument> arguments;  // as the run left them
  uint64_t steps = 0;               // blocks, rounds, or on an array and in steering form cycles
};

enum class Form { control_flow, predicate, mapped, steering, staged, placed };

/// One function. Copies are independent, and different kernels can be used on different threads.
class Kernel {
 public:
  /// From a graph file, or from C, C++ or LLVM IR. `function` chooses among several.
  static Kernel load(const std::string& path, const Rules& rules = {},
                     const std::string& function = {});
  /// From the text of a graph file.
  static Kernel parse(std::string text, const Rules& rules = {}, const std::string& function = {});

  Form form() const;
  size_t op_count() const;
  /// As a graph file.
  std::string text() const;

  /// Applies the rules that the kernel was loaded with, and only those, as `graft rewrite` does.
  /// Returns the number of rewrites.
  uint64_t rewrite(bool may_alias = false);
  /// Maps the kernel without rewriting, as `graft map` does. Control flow is first made dataflow.
  MapReport map(const Target& target = {});
  /// Lowers, fuses with its rules and the shipped ones, and maps, as `graft compile` does. The
  /// array decides whether the result is mapped, staged or placed.
  MapReport compile(const Target& target = {});
  RunResult run(const std::vector<Argument>& arguments) const;

 private:
  struct State;
  explicit Kernel(State state);
  std::shared_ptr<const State> state_;
};

}  // namespace graft::api
