#include "flow/structure.h"

#include <map>

namespace graft::loops {
namespace {

/// A loop that seems never to end counts as one of this many trips.
constexpr double kMaxRepeats = 1e9;

}  // namespace

void guess_odds(Cfg& cfg) {
  shape_loops(cfg);
  const Structure structure(cfg);
  for (const Loop& loop : structure.loops) {
    const std::optional<uint64_t> trips = structure.constant_trips(loop);
    for (const Edge exit : loop.exits) {
      if (cfg[exit.from].taken != kUnknownOdds) continue;
      const bool is_counted = trips && exit.from == loop.header;
      set_repeats(cfg[exit.from], 1 - exit.jump,
                  is_counted ? static_cast<double>(*trips)
                             : kAssumedTrips * static_cast<double>(loop.exits.size()));
    }
  }
  for (Block& block : cfg.blocks) {
    if (block.taken != kUnknownOdds) continue;
    block.taken = 0.5;
    // A branch straight into a loop is most often its guard.
    for (const Loop& loop : structure.loops) {
      for (size_t j = 0; j < block.jumps.size(); ++j) {
        if (block.jumps[j].to == loop.preheader) set_repeats(block, j, kAssumedTrips);
      }
    }
  }
}

double expected_repeats(const Block& block, size_t jump) {
  return odds_of(block, jump) / std::max(1 - odds_of(block, jump), 1 / kMaxRepeats);
}

// Gaussian elimination in the order of the blocks. Each block's frequency is first written in terms
// of later blocks only, of which a row has few: the ends of the loops that it is in.
std::vector<double> block_frequencies(const Cfg& cfg) {
  const BlockId one = cfg.size();  // the column of the constant term
  std::vector<std::map<BlockId, double>> rows(cfg.size());
  rows[0][one] = 1;
  for (BlockId from = 0; from < cfg.size(); ++from) {
    for (size_t j = 0; j < cfg[from].jumps.size(); ++j) {
      rows[cfg[from].jumps[j].to][from] += odds_of(cfg[from], j);
    }
  }
  for (BlockId block = 0; block < cfg.size(); ++block) {
    auto& row = rows[block];
    while (!row.empty() && row.begin()->first <= block) {
      const auto [column, weight] = *row.begin();
      row.erase(row.begin());
      if (column == block) {
        for (auto& entry : row) entry.second /= std::max(1 - weight, 1 / kMaxRepeats);
      } else {
        for (const auto& [later, factor] : rows[column]) row[later] += weight * factor;
      }
    }
  }
  std::vector<double> frequencies(cfg.size() + 1);
  frequencies[one] = 1;
  for (BlockId block = cfg.size(); block-- > 0;) {
    for (const auto& [later, factor] : rows[block])
      frequencies[block] += factor * frequencies[later];
    frequencies[block] = std::min(frequencies[block], 1e30);
  }
  frequencies.pop_back();
  return frequencies;
}

}  // namespace graft::loops
