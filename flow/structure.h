// Dominators, definitions and natural loops.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "engine/analysis/definitions.h"
#include "flow/cfg.h"

namespace graft::loops {

/// Drops unreachable blocks and puts the others in reverse postorder, as the classes here need.
void order_blocks(Cfg& cfg);

/// For each block, in the order of the blocks that they come from.
std::vector<std::vector<Edge>> entering_edges(const Cfg& cfg);

class Dominators {
 public:
  explicit Dominators(const Cfg& cfg);

  bool dominates(BlockId a, BlockId b) const {
    while (b > a) b = parent[b];
    return a == b;
  }

  std::vector<std::vector<Edge>> entering;
  std::vector<BlockId> parent;  // the immediate dominator; the entry is its own
};

struct Loop {
  BlockId header = kNoBlock;
  BlockId preheader = kNoBlock;  // these two are only meaningful after `shape_loops`
  Edge latch;
  std::vector<BlockId> blocks;  // in order, with those of inner loops
  std::vector<Edge> exits;
  const Loop* parent = nullptr;
  std::vector<const Loop*> children;
  int depth = 1;
  uint32_t line = 0;

  bool contains(BlockId block) const {
    return std::binary_search(blocks.begin(), blocks.end(), block);
  }
};

/// A loop whose header goes on while a parameter that moves by a constant step has not reached a
/// bound that the loop does not change.
struct CountedLoop {
  size_t parameter = 0;
  Value counter;
  Value start;
  Value end;
  int64_t step = 0;
  Compare test = "slt";  // of the counter against the end, for going on
  size_t body = 0;       // the header's jump that stays in the loop

  bool is_inclusive() const { return test.holds_if_equal(); }
};

/// Of a Cfg in SSA form. Appending blocks, or ops to blocks, leaves what it says of the rest true.
class Structure final : public Dominators, public Definitions {
 public:
  explicit Structure(const Cfg& analysed);
  Structure(const Structure&) = delete;

  const Cfg& cfg;
  std::vector<Loop> loops;             // inner ones before those around them
  std::vector<const Loop*> innermost;  // for each block; null outside all loops

  const Graph& pool() const override { return cfg.pool; }
  Type type_of(Value value) const override { return cfg.type(value); }
  std::optional<Definition> made_by(Value value) const override;
  std::optional<Progression> progression(Value value) const override;

  /// Where a variable is set; the entry for an immediate.
  BlockId block_of(Value value) const { return value.is_wire() ? sites_[value.node()].block : 0; }
  /// Null for a parameter or an immediate.
  const Instruction* definition(Value value) const;
  bool is_invariant(Value value, const Loop& loop) const { return !loop.contains(block_of(value)); }
  bool are_invariant(std::span<const Value> values, const Loop& loop) const {
    return std::ranges::all_of(values, [&](Value value) { return is_invariant(value, loop); });
  }
  /// Whether the block runs in every iteration that does not end at the header's test.
  bool runs_every_trip(BlockId block, const Loop& loop) const;

  /// The loop and the place of a parameter of a header.
  std::optional<std::pair<const Loop*, size_t>> as_carried(Value value) const;
  Value first_value(const Loop& loop, size_t parameter) const {
    return cfg[loop.preheader].jumps[0].passed[parameter];
  }
  Value next_value(const Loop& loop, size_t parameter) const {
    return cfg.jump_of(loop.latch).passed[parameter];
  }
  /// The value as another plus a number, which may be 0.
  std::pair<Value, int64_t> offset_of(Value value) const;
  /// What each iteration adds to a parameter of the header; 0 if that is no constant.
  int64_t step_of(const Loop& loop, size_t parameter) const;
  /// The header's jump into the loop, if its other jump leaves it.
  std::optional<size_t> body_jump(const Loop& loop) const;
  std::optional<CountedLoop> counted(const Loop& loop) const;
  std::optional<uint64_t> constant_trips(const Loop& loop) const;

 private:
  struct Site {
    BlockId block = 0;
    int op = -1;
  };

  std::vector<Site> sites_;
};

/// Gives each loop a preheader, one back edge, and exits that nothing else leads to.
void shape_loops(Cfg& cfg);

/// Offers each loop, inner ones first, to `transform`, which returns whether it changed the Cfg.
/// Goes on until it changes no more. Returns whether it changed any.
bool transform_loops(Cfg& cfg, const std::function<bool(const Structure&, const Loop&)>& transform);

// How often each block runs, from how likely each branch is.

/// In Block::taken, until `guess_odds` replaces it.
inline constexpr double kUnknownOdds = -1;
/// Of a loop with no profile and no constant count. No whole number, which would pass for exact.
inline constexpr double kAssumedTrips = 32.5;

void guess_odds(Cfg& cfg);

/// For each block of an ordered Cfg, in one run of it.
std::vector<double> block_frequencies(const Cfg& cfg);

/// How likely a block is to take this jump.
inline double odds_of(const Block& block, size_t jump) {
  return block.jumps.size() == 1 ? 1 : jump == 0 ? block.taken : 1 - block.taken;
}
inline void set_odds(Block& block, size_t jump, double odds) {
  block.taken = jump == 0 ? odds : 1 - odds;
}

/// How often a branch is expected to take this jump before it takes the other.
double expected_repeats(const Block& block, size_t jump);
inline void set_repeats(Block& block, size_t jump, double repeats) {
  set_odds(block, jump, repeats / (repeats + 1));
}

}  // namespace graft::loops
