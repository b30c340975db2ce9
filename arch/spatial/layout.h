// Places, buffers and routes one steering graph.
#pragma once

#include <optional>
#include <string>

#include "arch/spatial/floor.h"
#include "arch/spatial/timing.h"

namespace graft::spatial {

struct Layout {
  Graph graph;  // with its buffers
  Mapping mapping;
  int cycles = 0;  // of the recorded runs
};

/// A layout on which the recorded runs are fast, or nothing and in `shortage` what is short. Each
/// seed gives another.
std::optional<Layout> lay_out(const Floor& floor, Profile& profile, double effort, uint64_t seed,
                              std::string& shortage);

/// For a graph that does not fit: a sentence on an array like this one, on which it was laid out.
std::string array_that_would_do(const Netlist& netlist, const Array& array);

}  // namespace graft::spatial
