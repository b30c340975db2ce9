// Chooses the cut into stages and the unroll factors, by expected cycles.
#pragma once

#include "driver/compile.h"
#include "driver/stage_library.h"
#include "flow/plan.h"

namespace graft {

/// A plan, carried out.
struct Arrangement {
  loops::LoopPlans plan;
  loops::Cfg cfg;
  bool has_stages = false;  // otherwise it is one function, which the cut has as its only stage
  bool is_sketch = false;   // it is only ranked
  loops::Cut cut;
  std::vector<StageLibrary::Entry*> entries;  // for each stage of the cut
  bool fits_sequencer = true;                 // of a chip
  std::optional<bool> fits_tiles;             // which shows once all stages are mapped
  std::optional<double> correction;  // of the expected cycles, as a factor, once it has been run
};

/// Its sequencer with its stages, which must be mapped. `numbers` gets the number of each entry.
Staged assembled(const Arrangement& arrangement,
                 std::map<const StageLibrary::Entry*, uint32_t>& numbers);

struct StageSearchOptions {
  loops::PlanOptions plans;
  std::optional<int> unroll;  // if it is not to be chosen
  double effort = 1;
  /// Makes the first run of a program, or gives nothing.
  std::function<std::optional<Outcome>(Program)> run;
  /// Whether that run has the cycles to minimise. Otherwise only its stalls count.
  bool is_typical = false;
};

/// The arrangement with the fewest expected cycles found, and then those that a run may yet show to
/// be quicker. Stages are all mapped. That of `unchanged` has no plan. None if the array runs none.
std::vector<Arrangement> search_arrangements(const loops::Planner& planner,
                                             const loops::Cfg& unchanged, StageLibrary& library,
                                             const Array& array, const StageSearchOptions& options);

using StageCycles = double (*)(const StageLibrary::Entry&, const loops::StageCode&);

/// For each stage, in one run of the program.
std::vector<double> expected_cycles(const Arrangement& arrangement, const Array& array,
                                    StageCycles cycles_of = StageLibrary::cycles);

// The plans for one nest of loops that are a step away from another.

class NestPlans {
 public:
  /// The nest is an innermost loop and those around it. Without `copies`, the plans differ only in
  /// their stages.
  NestPlans(const loops::Planner& planner, int innermost, const Array& array, bool copies);

  /// Plans that differ too much to be reached from each other by small gains. Other loops keep what
  /// `others` has for them.
  std::vector<loops::LoopPlans> starts(const loops::LoopPlans& others) const;
  /// With other numbers of copies.
  std::vector<loops::LoopPlans> resized(const loops::LoopPlans& plan) const;
  /// For a plan of few steps: with each number of copies of the innermost loop that leaves a short
  /// II, also in one stage with the loop around it.
  std::vector<loops::LoopPlans> unrolled(const loops::LoopPlans& plan) const;
  /// With one of the other steps taken, or taken back.
  std::vector<loops::LoopPlans> varied(const loops::LoopPlans& plan) const;

 private:
  const loops::Planner::Summary& loop(size_t level) const { return loops_[nest_[level]]; }
  /// The level of the innermost loop that the plan leaves.
  size_t bottom(const loops::LoopPlans& plan) const;
  std::vector<int> factors(size_t level) const;
  bool is_too_large(const loops::LoopPlans& plan) const;
  void set_stage(loops::LoopPlans& plan, size_t level) const;

  const std::vector<loops::Planner::Summary>& loops_;
  const Array& array_;
  const bool copies_;
  std::vector<size_t> nest_;  // the loops by level, from the inside out
};

// The two halves of `compile`. The first plans a whole program's loops and, on an array with a
// sequencer, cuts it into stages. It leaves a program that stays in one piece to the second.

/// The input is one that a Cfg can hold.
Compiled plan_and_compile(const Graph& input, const Rulebook& rules, const Array& array,
                          const CompileOptions& options);

/// `plan` is what the input's loops have already been through.
Compiled compile_one_stage(Graph input, const Rulebook& rules, const Array& array,
                           const CompileOptions& options, std::vector<LoopEvent> plan = {});

/// Adds a row for each loop of one use of a stage, or one for straight code. `share` is the use's.
void add_loop_reports(const loops::StageCode& code, const Stage& stage, int lower_bound,
                      const Array& array, double share, std::vector<LoopReport>& rows);

}  // namespace graft
