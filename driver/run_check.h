// The one comparison of a result with the input that it was made from.
#pragma once

#include "driver/compile.h"

namespace graft {

/// Made-up inputs say nothing of a user's sizes, so for them a scratchpad has no end.
Array array_for_runs(Array array, const CompileOptions& options);

/// Starts each array in the bank of the scratchpad that makes this run stall least.
void lay_out_banks(Program& program, const Array& array, const Arguments& arguments,
                   uint64_t step_limit);

class RunCheck {
 public:
  /// Takes the runs of the options, or makes some up. Those that expect nothing get the input's
  /// results. The input must outlive this.
  RunCheck(const Graph& input, const Array& array, const CompileOptions& options);

  const Array& array() const { return array_; }
  const std::vector<Run>& runs() const { return runs_; }
  std::optional<std::string> fault_of(const Graph& graph) const;
  /// The outcomes of a result that agrees. Otherwise throws an Error, which blames the input if
  /// that fails too, and else says what `culprit` gives.
  std::vector<Outcome> require(const Program& result,
                               const std::function<std::string()>& culprit) const;
  /// Lays the result's arrays out on a scratchpad, requires that it agrees, and notes its outcomes.
  void finish(Compiled& result, const std::function<std::string()>& culprit) const;
  /// From now on expects the results of this graph, which may differ from the input.
  void adopt(const Graph& reference);

 private:
  void require_of_input() const;

  const Graph& input_;
  const Array array_;
  uint64_t step_limit_;
  std::vector<Run> runs_;
};

}  // namespace graft
