// Cuts a Cfg into stages. Each block that is marked starts one, which holds all that can run from
// there before the next mark. So code that two marks lead to stands in both stages.
#pragma once

#include "engine/graph/staged.h"
#include "flow/accesses.h"
#include "flow/structure.h"

namespace graft::loops {

struct CutOptions {
  size_t results = 4;  // that a stage can return
  PassOptions allowed;
  PassList passes;         // for each stage
  bool is_sketch = false;  // the solver is not asked which accesses are apart
};

/// One function, and how it is expected to run.
struct StageCode {
  struct LoopUse {
    LoopMark mark;
    uint32_t line = 0;
    bool is_nested = false;  // within this stage
    double entries = 0;      // for each call
    double trips = 0;
  };

  Graph graph;  // in control-flow form
  double calls = 1;
  double back_edges = 0;  // taken in each call
  std::vector<LoopUse> loops;
  bool follows_itself = false;
  uint32_t line = 0;
  LoopMark around;  // the innermost loop that its start lies in, if any
  uint32_t around_line = 0;
  std::vector<BlockId> blocks;  // those of the Cfg that it was made from, its start first
};

struct Cut {
  Staged sequencer{Graph()};  // without stages; its calls give indices into `stages`
  std::vector<StageCode> stages;
};

/// Marks the entry, the return, and what follows each marked block that the sequencer can run.
/// The Cfg must not be simplified from then on.
void complete_marks(Cfg& cfg);

Cut cut_into_stages(Cfg& cfg, const CutOptions& options);

/// A simplified Cfg as one function.
StageCode as_one_stage(Cfg cfg, bool indexed);

/// Adds marks that make the stage of these blocks smaller. Returns false if it is a single op.
bool split_stage(Cfg& cfg, std::span<const BlockId> blocks);

/// Marks the start of the loop's body, so that each trip is a call.
void mark_each_trip(Cfg& cfg, const Structure& structure, const Loop& loop);

// A stage's arguments are taken not to overlap. So accesses that cannot meet during one call go
// through different arguments, even if the sequencer passes one address to both. That hands the
// mapper what is known of the whole program, which it could not see from within the stage.

struct AccessGroups {
  static constexpr size_t kLoneLoads = SIZE_MAX;  // the group of those that meet no store

  /// For each access whose base comes from outside, by its block and place, the number of its
  /// group.
  std::map<std::pair<BlockId, size_t>, size_t> of_access;
  /// Whether one group still goes through several arguments, and writes.
  bool arguments_overlap = false;
};

/// `blocks` are those of the stage, its start first.
AccessGroups group_accesses(const Structure& structure, const Accesses& accesses,
                            std::span<const BlockId> blocks);

}  // namespace graft::loops
