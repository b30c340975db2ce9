// Chooses the cut into stages and the unroll factors, by expected cycles.
#pragma once

#include "driver/stage_library.h"
#include "flow/plan.h"

namespace graft {

/// A plan, carried out.
struct Arrangement {
  loops::LoopPlans plan;
  loops::Cfg cfg;
  bool has_stages = false;  // otherwise it is one function, which the cut has as its only stage
  loops::Cut cut;
  std::vector<StageLibrary::Entry*> entries;  // for each stage of the cut
  bool fits_sequencer = true;                 // of a chip
  std::optional<bool> fits_tiles;             // which shows once all stages are mapped
  std::optional<double> stall_factor;         // likewise
};

/// Its sequencer with its stages, which must be mapped. `numbers` gets the number of each entry.
Staged assembled(const Arrangement& arrangement,
                 std::map<const StageLibrary::Entry*, uint32_t>& numbers);

struct StageSearchOptions {
  loops::PlanOptions plans;
  std::optional<int> unroll;  // if it is not to be chosen
  double effort = 1;
  /// By which stalls lengthen the first run of a program, if that can be run.
  std::function<std::optional<double>(Program)> stall_factor;
};

/// The arrangement with the fewest expected cycles found. If it has stages, they are all mapped.
/// Nothing if the array runs none, or if `unchanged` is as good.
std::optional<Arrangement> search_arrangements(const loops::Planner& planner,
                                               const loops::Cfg& unchanged, StageLibrary& library,
                                               const Array& array,
                                               const StageSearchOptions& options);

using StageCycles = double (*)(const StageLibrary::Entry&, const loops::StageCode&);

/// For each stage, in one run of the program.
std::vector<double> expected_cycles(const Arrangement& arrangement, const Array& array,
                                    StageCycles cycles_of = StageLibrary::cycles);

}  // namespace graft
