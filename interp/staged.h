// Runs staged form: each call cycle by cycle, and all of them on one memory.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/graph/staged.h"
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

/// The function must outlive this.
class StagedInterpreter {
 public:
  StagedInterpreter(const Staged& staged, CallCosts costs);
  ~StagedInterpreter();

  /// The outcome's `steps` are cycles. `uses`, if given, gets an entry for each stage.
  Outcome run(const Arguments& arguments, const RunOptions& options = {},
              std::vector<StageUse>* uses = nullptr) const;
  /// Of the signature. It knows the arrays that all stages share.
  const struct Bytecode& program() const;

 private:
  struct Programs;
  std::unique_ptr<const Programs> programs_;
  CallCosts costs_;
};

/// Like `check_runs` of a graph.
Verdict check_runs(const Staged& staged, CallCosts costs, std::span<const Run> runs,
                   const RunOptions& options = {});

}  // namespace graft
