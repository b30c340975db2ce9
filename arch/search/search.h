#pragma once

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

}  // namespace graft::search
