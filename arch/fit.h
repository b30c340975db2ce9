// Whether a predicate graph keeps to what an array can do, before any placement.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arch/array.h"
#include "engine/graph/graph.h"

namespace graft {

/// A node that no mapping onto the array can hold.
struct Misfit {
  enum class Kind : uint8_t {
    unit,    // no tile has its units
    inputs,  // more values must arrive in one cycle than any of its tiles can take in
    // The others are keys of `capabilities`.
    operand_merge,  // the node is the reader of the `prev`
    loop_restart,
    phi_inputs,
    immediate_operands,  // `legalize(graph, array)` mends this one
    without_ops,
    width,
  };

  NodeId node = kNoNode;
  Kind kind = Kind::unit;
};

/// "unit", "inputs", or the key of `capabilities`.
std::string_view kind_name(Misfit::Kind kind);

/// All of them, by node; one node may have several. Takes time linear in the graph. Legalizing
/// adds ops, so only for a legal graph does an empty list mean that it fits.
std::vector<Misfit> misfits(const Graph& graph, const Array& array);

/// What is wrong, and which line of the array file would allow it. It does not name the place.
std::string describe(const Misfit& misfit, const Graph& graph, const Array& array);

/// That text for Kind::inputs, where the op's tiles take in at most `most` values.
std::string too_many_inputs(const Graph& graph, NodeId id, int inputs, int most);

/// `legalize`, within the array's limits: immediates that it cannot hold become constants, and
/// `constant` and `grant_always` stand in for each other where it has only one.
void legalize(Graph& graph, const Array& array);

}  // namespace graft
