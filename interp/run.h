// The interpreter, for graphs of every form, legalized or not.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"
#include "interp/arguments.h"
#include "support/error.h"

namespace graft {

inline constexpr uint64_t kDefaultStepLimit = 400'000'000;

struct Activity;
struct Bytecode;

struct RunOptions {
  Latencies latencies;
  uint64_t step_limit = kDefaultStepLimit;  // in firings of single ops
  unsigned firing_orders = 8;  // seeded ones for steering form, besides the earliest possible
  uint64_t seed = 1;
  StoreLog* stores = nullptr;  // if set, gets every store
  /// If set, gets for each node of control-flow form how often that cond_br was true and false.
  std::vector<std::array<uint64_t, 2>>* branches = nullptr;
  Activity* activity = nullptr;  // if set, gets what the ops did
};

/// A run that started and gave no outcome. A plain Error means that the graph has an op without a
/// meaning, or that the arguments do not suit it.
class RunError : public Error {
 public:
  enum class Kind : uint8_t {
    bounds,
    division_by_zero,
    two_valid_inputs,
    starvation,
    deadlock,
    after_return,  // a store or a second return
    race,          // the result depends on the firing order, or two stores collide
    undefined,     // a value is read before it is made
    step_limit,    // the only kind that need not be the graph's fault
  };

  RunError(Kind what, const std::string& message) : Error(message), kind(what) {}
  bool is_fault() const { return kind != Kind::step_limit; }

  Kind kind;
  int argument = -1;    // for `bounds`: the array, if it is an argument or lies within one
  unsigned level = 0;   // how many pointers lead from the argument to it
  int64_t element = 0;  // and the element that was wanted
};

/// A graph compiled for running, to be used for many inputs and from any thread. The graph and the
/// mapping must outlive it.
class Interpreter {
 public:
  explicit Interpreter(const Graph& graph, const Mapping* mapping = nullptr);
  ~Interpreter();

  Outcome run(const Arguments& arguments, const RunOptions& options = {}) const;
  const Bytecode& program() const { return *program_; }

 private:
  std::unique_ptr<const Bytecode> program_;
  const Mapping* mapping_;
};

/// Runs the graph once; cycle by cycle if there is a mapping, which is not checked for legality.
Outcome run(const Graph& graph, const Mapping* mapping, const Arguments& arguments,
            const RunOptions& options = {});

/// Gives each run that expects nothing the outcome of `reference`. Throws if that fails.
void complete_runs(const Graph& reference, std::span<Run> runs, const RunOptions& options = {});

struct Verdict {
  std::optional<std::string> failure;  // "run 2: " and a difference or a fault
  std::vector<Outcome> outcomes;       // of the runs before any failure
};

/// Runs each input until one faults or differs from what it expects. A graph that takes far longer
/// than the reference did fails early; reaching `options.step_limit` itself throws.
Verdict check_runs(const Graph& graph, const Mapping* mapping, std::span<const Run> runs,
                   const RunOptions& options = {});

using Runner = std::function<Outcome(const Arguments&, const RunOptions&)>;

/// The same for anything that runs. `size` is the most firings that one of its steps takes.
Verdict check_runs(const Runner& runner, size_t size, std::span<const Run> runs,
                   const RunOptions& options = {});

// What the ops of a run did, for reports and for laying out arrays.

/// One turn that an access needs of a scratchpad.
struct BankRequest {
  size_t array = 0;  // as in Graph::first_banks
  int bank = 0;      // if the array started in bank 0

  friend auto operator<=>(const BankRequest&, const BankRequest&) = default;
};

struct Activity {
  /// For each graph that ran, by node: how often it acted on valid operands.
  std::map<const Graph*, std::vector<uint64_t>> acts;
  /// For each set of two or more requests, in how many cycles they came together. Only how they lie
  /// to each other matters, so their banks count from that of the first.
  std::map<std::vector<BankRequest>, uint64_t> requests;
  std::vector<int64_t> array_words;  // on a scratchpad: the size of each array

  std::vector<uint64_t>& acts_of(const Graph& graph) {
    return acts.try_emplace(&graph, graph.size()).first->second;
  }
};

// Placed form: tokens take a cycle for each link, and an op waits for room in the queues it feeds.

/// Runs cycle by cycle, and then under the firing orders of steering form, which must agree.
Outcome run_placed(const Bytecode& program, const Mapping& mapping, const Arguments& arguments,
                   const RunOptions& options);

/// What the ops of a run with bounded queues did, in the order in which they did it.
struct TokenTrace {
  struct Firing {
    NodeId op = kNoNode;
    uint32_t takes = 0;  // a bit for each operand; the last stands for all further ones
    uint32_t gives = 0;  // likewise for each result
  };
  struct Deadlock {
    std::string message;
    NodeId reader = kNoNode;  // of a full queue on the circle of waits, if there is one
    uint32_t operand = 0;
  };

  std::vector<Firing> firings;
  bool returned = false;
  std::optional<Deadlock> deadlock;
};

/// Stops at the return, at a deadlock, or in the cycle of this many firings. An operand that the
/// mapping has no route for gets a queue without links.
TokenTrace trace_tokens(const Graph& graph, const Mapping& mapping, const Arguments& arguments,
                        const RunOptions& options, size_t most_firings);

}  // namespace graft
