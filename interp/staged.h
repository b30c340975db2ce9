// Runs a program in any form. In staged form each call runs cycle by cycle, and all on one memory.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/graph/program.h"
#include "interp/run.h"

namespace graft {

/// What the array charges for a call, besides the stage's own cycles.
struct CallCosts {
  int switch_cycles = 0;
  int control_words = 0;  // if the stages need more, a call of another stage first loads it
};

struct StageUse {
  uint64_t calls = 0;
  uint64_t cycles = 0;  // with those for switching and loading
};

/// The program must outlive this.
class ProgramInterpreter {
 public:
  ProgramInterpreter(const Program& program, CallCosts costs);
  ~ProgramInterpreter();

  /// `uses`, if given, gets an entry for each stage that a sequencer can call.
  Outcome run(const Arguments& arguments, const RunOptions& options = {},
              std::vector<StageUse>* uses = nullptr) const;
  /// Like `check_runs` of a graph.
  Verdict check(std::span<const Run> runs, const RunOptions& options = {}) const;
  /// It knows what the arrays hold, which all stages share.
  const Bytecode& bytecode() const;

 private:
  struct Programs;
  const Program& program_;
  std::unique_ptr<const Programs> programs_;  // with a sequencer
  std::optional<Interpreter> only_stage_;     // without one
  CallCosts costs_;
};

}  // namespace graft
