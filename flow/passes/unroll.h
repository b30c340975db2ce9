#pragma once

#include "flow/structure.h"

namespace graft::loops {

/// Makes the code of a group of trips from the loop's own variables. It is given the block that
/// follows it, and returns its first. Both take the parameters of the loop's header.
using TripGroup = std::function<BlockId(BlockId next)>;

/// Whether a group of so many trips moves the counter by a distance that its type can hold.
bool can_group_trips(const Cfg& cfg, const CountedLoop& count, int factor);

/// Puts a main loop, which makes whole groups of trips, before a counted loop. That becomes the
/// remainder.
void group_trips(Cfg& cfg, const Structure& structure, const Loop& loop, int factor,
                 const TripGroup& make_group);

}  // namespace graft::loops
