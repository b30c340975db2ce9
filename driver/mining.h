// Finds the small trees of ops that could each become one op.
#pragma once

#include <string>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

struct Motif {
  std::string name;      // its ops in the order in which they act: "sub_mul"
  std::string body;      // "mul(sub(a, b), c)"
  std::string pattern;   // the same, with `unshared`
  std::string operands;  // "a, b, c"
  std::vector<Op> ops;
};

/// One for each tree of two or three ops whose inner ops have no other user. Alike trees have one
/// body. Numbers become part of it, since an op of a rule file takes only wires.
std::vector<Motif> find_motifs(const Graph& graph);

}  // namespace graft
