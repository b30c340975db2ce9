// The transformations of a Cfg. flow/passes.cpp names them. Each is in flow/passes, leaves the Cfg
// simplified, and returns whether it did what it is for.
#pragma once

#include "flow/structure.h"

namespace graft::loops {

/// Makes each address that points into one known array an index into it.
bool index_pointers(Cfg& cfg);
/// Moves the test of a loop from its end to its top, and drops the guard that this makes needless.
bool unrotate(Cfg& cfg);
/// Gives counted loops the strict signed test of a loop_control, where their bounds allow it.
bool count_signed(Cfg& cfg);
/// Leaves a counted loop one counter, which its test reads as it is.
bool merge_counters(Cfg& cfg);
/// Makes one loop of two that walk through an array row after row.
bool flatten(Cfg& cfg);
/// Makes one loop of any two that nest perfectly, at the price of a division. In flatten.cpp.
bool coalesce(Cfg& cfg);

/// Moves loads and divisions that a loop does not change out of it, and all such arithmetic.
bool hoist(Cfg& cfg);
/// Moves only the arithmetic.
bool hoist_arithmetic(Cfg& cfg);
/// Moves the same out of the loops whose plan asks for it. In hoist.cpp.
bool hoist_again(Cfg& cfg);
/// Moves ops to where they are used, if that leaves loops no more values to carry.
bool sink(Cfg& cfg);
/// Keeps a cell that a loop updates in a variable.
bool promote(Cfg& cfg);
/// Hands a stored value to the load that reads it a few iterations later.
bool forward(Cfg& cfg);
/// Hands a loaded value to the load that would read it again. In forward.cpp.
bool slide_windows(Cfg& cfg);
/// Makes one load of the narrow ones that read an aligned word.
bool pack_loads(Cfg& cfg);
/// Drops loads of a value that is at hand, and stores that nothing can read.
bool drop_accesses(Cfg& cfg);

/// Replaces short loops of a constant count by copies of their bodies.
bool unroll_fully(Cfg& cfg);
/// The same for the loops whose plan asks for it, however long they are.
bool unroll_away(Cfg& cfg);
/// Gives each innermost loop as many copies of its body as its plan says.
bool unroll(Cfg& cfg);
/// The same for outer loops, whose copies then share the loops in them.
bool unroll_and_jam(Cfg& cfg);
/// Unrolls the innermost loops that promise `ivdep`, with the copies of each op together. In
/// unroll_and_jam.cpp.
bool interleave(Cfg& cfg);
/// Swaps the two loops of a perfect nest.
bool interchange(Cfg& cfg);
/// Makes one loop of several of one count that follow each other.
bool fuse_loops(Cfg& cfg);
/// Adds up the terms of a sum before they meet the value that a loop carries.
bool split_sums(Cfg& cfg, const PassOptions& options);
/// Copies loops for the likely outcome of the branches that they do not change.
bool unswitch(Cfg& cfg);
/// Replaces branches around arithmetic by `sel`.
bool convert_branches(Cfg& cfg);
/// Computes the indices of an innermost loop from each other, and what they share before it. Where
/// the loop starts a stage, the shared part goes into the address of the array.
bool share_indices(Cfg& cfg, const PassOptions& options);
/// Gives accesses at a fixed distance from each other one index.
bool offset_accesses(Cfg& cfg);

/// Whether `guard_entry` can give a block for this loop.
bool can_guard_entry(const Structure& structure, const Loop& loop);
/// A block before the loop that runs only if the header's first test lets the loop go on.
BlockId guard_entry(Cfg& cfg, const Structure& structure, const Loop& loop);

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
