#pragma once

#include <vector>

#include "engine/rules/term.h"
#include "interp/rounds.h"

namespace graft::test {

/// What each node and immediate of a predicate graph is in the first rounds of a run.
class Trace {
 public:
  struct Sample {
    int64_t word = 0;
    bool valid = false;

    friend bool operator==(const Sample&, const Sample&) = default;
  };

  Trace(const Graph& graph, const Arguments& arguments);

  size_t size() const { return rounds_.size(); }
  Sample at(size_t round, const Datum& datum) const;

  bool returned = false;  // in the last of these rounds

 private:
  std::vector<std::vector<Sample>> rounds_;  // by the slots of the interpreter
  std::vector<size_t> slot_of_node_;
  size_t first_immediate_ = 0;
};

/// Runs a predicate graph one round at a time.
class RoundByRound {
 public:
  RoundByRound(const Graph& graph, const Arguments& arguments);

  /// What each slot of the interpreter is in the next round. Throws a RunError at a fault.
  std::vector<Trace::Sample> step();

  const Bytecode program;
  const RunOptions options;
  Machine machine;
  bool returned = false;

 private:
  RoundOps ops_{machine};
  std::vector<graft::Sample> now_;
};

}  // namespace graft::test
