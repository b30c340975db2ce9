// What the passes that reorder the trips of several loops ask before they do.
#pragma once

#include "flow/accesses.h"

namespace graft::loops {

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
