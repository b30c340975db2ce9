#pragma once

#include <optional>
#include <string>

#include "engine/rewrite/rewrite.h"

namespace graft {

struct ExampleResult {
  std::optional<std::string> fault;  // with its place, and the graph that came out
  RewriteStats stats;
};

/// Up to names, the order of pure ops and commuted operands.
bool same_netlist(const Graph& got, const Graph& wanted);

/// Rewrites the example's first graph with `phase`, or with all phases if that is null, and
/// compares the result with its second, unless that has no nodes.
ExampleResult run_example(const Example& example, Rewriter& rewriter, const Phase* phase);

}  // namespace graft
