#pragma once

#include "engine/graph/staged.h"

namespace graft::rtl {

/// What an array can run: a mapped graph, or a function in staged form. It refers to them, and
/// their mappings must have passed the legality check.
struct Kernel {
  Kernel(const Graph& mapped, const Mapping& its_mapping) : graph(&mapped), mapping(&its_mapping) {}
  explicit Kernel(const Staged& function) : graph(&function.signature), staged(&function) {}

  const Graph* graph;  // of staged form, the signature
  const Mapping* mapping = nullptr;
  const Staged* staged = nullptr;
};

}  // namespace graft::rtl
