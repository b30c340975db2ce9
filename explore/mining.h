// The units that a set of graphs could use.
#pragma once

#include <set>
#include <span>
#include <string>

#include "explore/shapes.h"

namespace graft::explore {

/// A new op, with the rules that put it into graphs.
struct MinedUnit {
  /// One way in which graphs compute the op.
  struct Spelling {
    std::string pattern;
    std::string results;   // the pattern's names for them, in the op's order: "s, r"
    std::string operands;  // likewise
    bool is_body = false;  // `fuse` finds it
  };

  std::string name;
  std::string body;
  std::vector<Spelling> spellings;  // the first is that of the body, and the commonest
  std::vector<Op> parts;
  size_t ports = 0;        // its operands and results
  bool is_cone = false;    // it is fused before the shipped rules take its parts, as users' ops are
  bool is_forced = false;  // it is fused wherever it matches, even if it is no cone
  size_t occurrences = 0;
  std::set<size_t> graphs;  // in which it occurs

  /// The op, and a phase that puts it into graphs.
  std::string rules() const;
  /// Whether its rules name that other op.
  bool is_built_on(const std::string& op) const;
};

/// The commonest first. Shapes that compute the same are one unit. Where alike shapes differ in a
/// number, one unit takes it as an operand, besides those that have it built in.
std::vector<MinedUnit> mine_units(std::span<const Graph* const> graphs, const ShapeLimits& limits);

/// Drops each spelling whose rule the prover cannot prove, and says whether the first is left.
/// Its parts may be ops of the rule `files`, and of the text of `earlier` units.
bool keep_proved_spellings(MinedUnit& unit, std::span<const std::string> files,
                           const std::string& earlier = {});

}  // namespace graft::explore
