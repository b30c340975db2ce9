// The parts of a graph that could each become one op.
#pragma once

#include <string>
#include <vector>

#include "engine/graph/graph.h"

namespace graft::explore {

struct ShapeLimits {
  static constexpr size_t kMostOps = 6;
  static constexpr size_t kMostInCone = 32;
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

/// The larger parts that are pure arithmetic with one result, with fused ops taken apart.
std::vector<Shape> find_cones(const Graph& graph, const ShapeLimits& limits);

/// The numbers in its ops, in order.
std::vector<Immediate> numbers_of(const Shape& shape);
/// The shape with a new input in place of each number that is `chosen`.
Shape with_inputs_for(Shape shape, const std::vector<bool>& chosen);

// Tells shapes that compute the same, however they are spelled.

/// Shapes with one fingerprint gave the same results on seeded inputs, if their inputs and results
/// are paired in these orders. That is a guess, which the prover must confirm.
struct Behaviour {
  uint64_t fingerprint = 0;
  std::vector<size_t> inputs;
  std::vector<size_t> results;
};

Behaviour behaviour_of(const Shape& shape);

// A shape in the rule language.

std::string input_name(size_t index);
std::string result_name(size_t index);

/// Its ops in the order in which they act: "sub_mul".
std::string name_of(const Shape& shape);
/// "mul(sub(a, b), c)", or statements in braces.
std::string body_of(const Shape& shape);
/// The same with `#` for each number.
std::string body_without_numbers(const Shape& shape);
/// The left side of a rule that finds it where no inner value has another use.
std::string pattern_of(const Shape& shape);

}  // namespace graft::explore
