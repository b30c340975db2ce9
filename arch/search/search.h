#pragma once

#include <cstdint>

#include "arch/mapper.h"
#include "arch/search/problem.h"

namespace graft::search {

/// Throws an Error unless the graph is in predicate form.
void require_predicate_form(const Graph& graph);

/// Throws an Error for a graph that is empty, of another form, or far too large for the array.
TaskGraph kernel_to_map(const Graph& graph, const Array& array);

/// Throws an Error if the problem has an obstacle.
void require_no_obstacle(const Problem& problem);

/// The mapping with the lowest II found up to `limit`, or a result with only its lower bound.
/// `whole` must cover the array, and have no obstacle.
MapResult find_mapping(const Problem& whole, int limit, const MapOptions& options);

// Decides with a SAT solver whether the tasks on recurrences can be placed and timed at an II.
//
// The formula leaves out routing, and every dependence between strong components: whole rounds of
// delay always satisfy those. So a refutation holds for schedules of any length.

struct Refutation {
  enum class Kind : uint8_t { undecided, impossible, placed } kind = Kind::undecided;
  Schedule core;  // if placed: the tasks on tight recurrences; the others have site -1
};

/// Spends at most about `conflicts` of the solver's conflicts.
Refutation place_recurrences(const Problem& problem, int ii, int conflicts);

}  // namespace graft::search
