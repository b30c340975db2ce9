// The transformations of loops in control-flow form, by name. See docs/whole-programs.md.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/analysis/alias_sets.h"
#include "engine/graph/graph.h"

namespace graft {

/// One transformation of one loop.
struct LoopEvent {
  std::string_view pass;
  uint32_t line = 0;  // in the graph's file
  std::string what;   // such as "hoisted 4 loads"
};

using LoopTrace = std::function<void(const LoopEvent&)>;

struct LoopPassOptions {
  LoopTrace trace;
};

/// "unrotate", "index_pointers", "hoist", "promote", "forward" and others.
std::vector<std::string> loop_pass_names();

/// Returns whether it changed the graph. A graph that is not in control-flow form stays as it is.
bool run_loop_pass(std::string_view name, Graph& graph, const LoopPassOptions& options = {});

}  // namespace graft
