// The loads and stores of a Cfg, and which of them can name one element.
#pragma once

#include <set>

#include "flow/integers.h"

namespace graft::loops {

/// The arguments and globals that an address can point into.
struct Targets {
  std::set<Value> arrays;
  bool anywhere = false;

  Value only() const { return !anywhere && arrays.size() == 1 ? *arrays.begin() : Value(); }
};

class PointsTo {
 public:
  explicit PointsTo(const Cfg& cfg);

  Targets of(Value address) const;
  bool overlap(const Targets& a, const Targets& b) const;

 private:
  const Cfg& cfg_;
  std::map<Value, Targets> targets_;
};

struct Access {
  BlockId block = kNoBlock;
  size_t place = 0;  // among the block's ops
  bool writes = false;
  Type type;  // of the element; none for an op that is no plain load or store
  Targets targets;
  Value origin;  // the address that `index` counts from; no value if the index is not known
  Formula index;
  Formula exact_index;  // at the full width, but with fewer symbols taken apart
};

/// Needs the shape that `shape_loops` gives.
class Accesses {
 public:
  explicit Accesses(const Structure& structure);

  const PointsTo points_to;
  std::vector<Access> all;  // in the order of the blocks

  const Instruction& op(const Access& access) const {
    return structure_.cfg[access.block].ops[access.place];
  }
  /// The base and the indices of a plain load or store.
  std::span<const Value> address(const Access& access) const {
    return std::span(op(access).operands).subspan(access.writes ? 1 : 0);
  }
  std::vector<const Access*> inside(const Loop& loop) const;

  /// Whether the two name one element, of one type, while no variable changes.
  static bool same_cell(const Access& a, const Access& b);
  /// Whether they can, if the blocks for which `varies` is true may run in between.
  bool may_meet(const Access& a, const Access& b, const Facts::Varies& varies) const;
  /// Whether they can within one run of a loop, in any two of its iterations.
  bool may_meet(const Access& a, const Access& b, const Loop& loop) const {
    return may_meet(a, b, [&](BlockId block) { return loop.contains(block); });
  }
  /// Whether an access before the loop has shown that the element exists.
  bool is_touched_before(const Access& access, const Loop& loop) const;

 private:
  void find_index(Access& access, Formulas& formulas, Formula& index);
  bool has_plain_elements(const Access& access) const;

  const Structure& structure_;
  mutable int questions_left_ = 1000;  // for the solver; large blocks have very many pairs
};

}  // namespace graft::loops
