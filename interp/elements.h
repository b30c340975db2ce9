#pragma once

#include <span>
#include <vector>

#include "engine/graph/graph.h"
#include "interp/pointee.h"

namespace graft {

/// What one array holds: as its source declares, or else as the graph's loads and stores show.
struct ElementUse {
  std::vector<Type> types;       // the narrowest first, and one for each width
  bool may_hold_floats = false;  // although its type is an integer: it is only copied, or mixed
  bool zero_extended = false;
  bool sign_extended = false;
  bool is_written = false;      // or can be
  bool gets_addresses = false;  // a store can put one there
  Pointee pointee;              // of an argument

  Type narrowest() const { return types.empty() ? Type() : types.front(); }
};

/// One entry for each argument, then for each global, then for each of `allocas`.
std::vector<ElementUse> infer_elements(const Graph& graph, std::span<const NodeId> allocas);

}  // namespace graft
