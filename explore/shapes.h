// The parts of a graph that could each become one op.
#pragma once

#include <vector>

#include "engine/graph/graph.h"

namespace graft::explore {

struct ShapeLimits {
  static constexpr size_t kMostOps = 6;
  static constexpr size_t kInputs = 4;
  static constexpr size_t kResults = 3;

  size_t ops = 4;  // a `prev` does not count
};

/// A part of a graph on its own. Its inputs are the arguments, in the order of their first use.
struct Shape {
  Graph graph;
  std::vector<NodeId> results;
};

/// Each connected, convex part of two or more ops, of a legal graph in predicate form. One that can
/// keep a recurrence inside comes both with and without that state.
std::vector<Shape> find_shapes(const Graph& graph, const ShapeLimits& limits);

/// The numbers in its ops, in order.
std::vector<Immediate> numbers_of(const Shape& shape);
/// The shape with a new input in place of each number that is `chosen`.
Shape with_inputs_for(Shape shape, const std::vector<bool>& chosen);

}  // namespace graft::explore
