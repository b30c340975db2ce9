#pragma once

#include <span>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// What the graph's loads and stores show of one array, since a pointer does not say.
struct ElementUse {
  std::vector<Type> types;       // the narrowest first, and one for each width
  bool may_hold_floats = false;  // although its type is an integer: it is only copied, or mixed
  bool zero_extended = false;
  bool sign_extended = false;

  Type narrowest() const { return types.empty() ? Type() : types.front(); }
};

/// One entry for each argument, then for each global, then for each of `allocas`.
std::vector<ElementUse> infer_elements(const Graph& graph, std::span<const NodeId> allocas);

}  // namespace graft
