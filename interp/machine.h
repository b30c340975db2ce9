// What the runners of all forms share: arithmetic, memory, loop counters and the step limit.
#pragma once

#include <optional>
#include <vector>

#include "interp/memory.h"
#include "interp/program.h"
#include "support/parallel.h"

namespace graft {

class Machine {
 public:
  Machine(const Bytecode& given, const Arguments& arguments, const RunOptions& run_options)
      : program(given), options(run_options), memory(given, arguments, run_options.stores) {}
  /// For a call of a stage. Its firings count on from the caller's, which takes them over with
  /// `count_firings(outcome.firings)`. Its `finish` gives only steps and its own firings.
  Machine(const Bytecode& stage, Machine& caller, std::vector<Word> arguments)
      : program(stage),
        options(caller.options),
        memory(stage, caller.memory, std::move(arguments)),
        firings_(caller.firings_),
        callers_firings_(caller.firings_) {}

  /// A word for each slot, with the immediates filled in.
  std::vector<Word> initial_slots() const;

  /// Does an op that simply acts on all its operands, and returns its result. For a `result` node,
  /// returns that result of its op's last firing.
  Word apply(NodeId id, const Word* inputs);

  /// Throws at the step limit.
  void count_firings(uint64_t count) {
    if ((firings_ += count) > options.step_limit) fail_step_limit();
    throw_if_interrupted();
  }

  /// Notes that a return fires. `inputs` are its operands.
  void set_returned(NodeId id, const Word* inputs);
  bool has_returned() const { return returned_by_ != kNoNode; }
  /// The operands of that return.
  std::span<const Word> returned() const { return returned_; }
  Outcome finish(uint64_t steps) const;

  const Bytecode& program;
  const RunOptions& options;
  Memory memory;

 private:
  Word run_body(NodeId id, const Word* inputs);
  Word access(NodeId id, const Word* inputs);
  [[noreturn]] void fail_step_limit() const;

  uint64_t firings_ = 0;
  std::optional<uint64_t> callers_firings_;
  NodeId returned_by_ = kNoNode;
  std::vector<Word> returned_;
  std::vector<Word> body_slots_;
  std::vector<Word> step_inputs_;
};

/// The state of one loop_control.
class LoopCounter {
 public:
  bool running() const { return running_; }

  /// From start, end and step.
  void start(const Word* bounds) {
    index_ = bounds[0];
    end_ = bounds[1];
    stride_ =
        bounds[2] < 0 ? 0 - static_cast<uint64_t>(bounds[2]) : static_cast<uint64_t>(bounds[2]);
    running_ = true;
  }

  /// The next index, or nothing as the loop ends.
  std::optional<Word> step(const Instruction& instruction) {
    const bool rising = instruction.variant != 0;
    const Word index = index_;
    running_ = rising ? index < end_ : index > end_;
    if (!running_) return std::nullopt;
    index_ =
        wrap(static_cast<uint64_t>(index) + (rising ? stride_ : 0 - stride_), instruction.width);
    return index;
  }

 private:
  Word index_ = 0;
  Word end_ = 0;
  uint64_t stride_ = 0;
  bool running_ = false;
};

Outcome run_control_flow(Machine& machine);
Outcome run_predicate(Machine& machine);
Outcome run_steering(const Bytecode& program, const Arguments& arguments,
                     const RunOptions& options);

}  // namespace graft
