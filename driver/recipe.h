// What `compile` did, in enough detail to do it again without any search.
#pragma once

#include <string>
#include <vector>

#include "driver/pipeline.h"
#include "flow/passes.h"

namespace graft {

/// One move of the search in driver/choices.h.
struct Choice {
  uint32_t move = 0;  // its number among all the moves that the graph has at that point
  bool cleaned_up = true;
};
using Choices = std::vector<Choice>;

/// One way through the alternatives of the pipeline. By default it runs every set and no pass.
struct Variant {
  PassList loop_passes;
  RoundEnds ends = RoundEnds::at_back_edges;
  std::vector<std::string> left_out;  // sets of the pipeline, or rules in them
  std::string users_after;            // empty for the usual place
  std::vector<std::string> unused;    // fusions of the user's that it does without
  Choices choices;
  bool forbids = true;  // false for a graph that is only measured
};

struct StageRecipe {
  Graph source;
  Variant variant;
};

struct Recipe {
  Target target = Target::mapped;
  std::vector<LoopEvent> plan;      // what the whole program's loops went through before the cut
  std::vector<StageRecipe> stages;  // one for each stage of the result
};

}  // namespace graft
