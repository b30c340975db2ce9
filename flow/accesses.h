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
  /// Whether an address of unknown origin can point to one of these.
  bool is_open(const Targets& targets) const;
  size_t number_of(Value array) const;

  const Cfg& cfg_;
  std::map<Value, Targets> targets_;
  std::set<size_t> let_out_;  // the arrays whose address is stored, or becomes a number
};

/// An op that accesses memory, and what is known of where.
struct ArrayReference {
  BlockId block = kNoBlock;
  size_t place = 0;  // among the block's ops
  bool writes = false;
  Type type;  // of the element; none for an op that is no plain load or store
  Targets targets;
  Value origin;  // the address that `index` counts from; no value if the index is not known
  ClosedForm index;
  ClosedForm exact_index;  // at the full width, but with fewer symbols taken apart
};

/// If the form is one symbol plus a number, or minus that: the symbol, and what is added to it.
std::optional<std::pair<Value, Wide>> as_distance(const Structure& structure,
                                                  const ClosedForm& form);

/// Needs the shape that `shape_loops` gives.
class Accesses {
 public:
  /// Without `solves`, accesses are apart only where that is plain to see.
  explicit Accesses(const Structure& structure, bool solves = true);

  const PointsTo points_to;
  std::vector<ArrayReference> all;  // in the order of the blocks

  const Structure& structure() const { return structure_; }
  /// What the function says that an array holds, or none.
  Type stated_element(Value array) const;
  const Instruction& op(const ArrayReference& access) const {
    return structure_.cfg[access.block].ops[access.place];
  }
  /// The base and the indices of a plain load or store.
  std::span<const Value> address(const ArrayReference& access) const {
    return op(access).access().address();
  }
  std::vector<const ArrayReference*> inside(const Loop& loop) const;
  const ArrayReference& at(BlockId block, size_t place) const;

  /// Whether the two name one element, of one type, while no variable changes.
  static bool same_cell(const ArrayReference& a, const ArrayReference& b);
  /// Whether they can, if the blocks for which `varies` is true may run in between. `assume` adds
  /// what else is known of the two moments.
  bool may_meet(const ArrayReference& a, const ArrayReference& b, const BlockFacts::Varies& varies,
                const std::function<void(BlockFacts&)>& assume = {}) const;
  /// Whether they can within one run of a loop, in any two of its iterations.
  bool may_meet(const ArrayReference& a, const ArrayReference& b, const Loop& loop) const {
    return may_meet(a, b, [&](BlockId block) { return loop.contains(block); });
  }
  /// Whether an access before the loop has shown that the element exists.
  bool is_touched_before(const ArrayReference& access, const Loop& loop) const;

 private:
  void find_index(ArrayReference& access, ClosedForms& deep, ClosedForms& exact) const;
  void assume_neighbours(BlockFacts& facts, const ArrayReference& access,
                         const BlockFacts::Varies& varies) const;
  bool has_plain_elements(const ArrayReference& access) const;

  const Structure& structure_;
  mutable int questions_left_ = 1000;  // for the solver; large blocks have very many pairs
};

// What the passes that reorder the trips of several loops ask before they do.

/// One entry of a direction vector: by how many trips the second of two accesses is later than the
/// first. Each counts the trips of its own loop, which is the same for both unless two are fused.
struct Direction {
  static constexpr Wide kFar = Wide{1} << 62;
  static constexpr Interval kEarlier{-kFar, -1};
  static constexpr Interval kSame{0, 0};
  static constexpr Interval kLater{1, kFar};

  const Loop* first_loop;
  const Loop* second_loop;
  Interval trips;
};

/// Whether the two can name one element, one of them writing it, at trips that are as far apart as
/// `directions` says. Those start with the outermost loop, around which nothing is taken to change.
/// Two loops of one entry must start from the same value and have the same step. `stride` is
/// an invariant that is known to be a distance within an array.
bool can_depend(const Accesses& accesses, const ArrayReference& first, const ArrayReference& second,
                std::span<const Direction> directions, Value stride = {});

/// The count of a loop that only its header's signed test ends, and whose cycles are all loops.
std::optional<CountedLoop> regular_count(const Structure& structure, const Loop& loop);

/// Whether a loop with one child has no other branch, and outside the child's body only computes.
bool only_computes_around_child(const Cfg& cfg, const Loop& outer);

/// Whether `unroll_and_jam` can run so many neighbouring trips of this outer loop side by side.
bool can_jam(const Structure& structure, const Accesses& accesses, const Loop& loop, int factor);
/// Whether `interchange` can swap this loop with its only child.
bool can_interchange(const Structure& structure, const Accesses& accesses, const Loop& outer);
/// The loop after this one, if `fuse_loops` can run the two as one.
const Loop* fusible_successor(const Structure& structure, const Accesses& accesses,
                              const Loop& loop);

}  // namespace graft::loops
