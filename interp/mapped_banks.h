// The cycles for which a scratchpad stalls the array. docs/arrays.md gives the model.
#pragma once

#include <span>

#include "interp/activity.h"
#include "interp/machine.h"

namespace graft {

/// How many cycles the requests of one cycle wait for their banks.
struct BankWaits {
  uint64_t longest = 0;  // for which the array stalls
  uint64_t total = 0;
};

BankWaits waits_of(std::span<const BankRequest> requests, std::span<const int> first_banks,
                   int banks);

/// The words that arrays of these sizes take, one after another, each from its first bank on.
int64_t words_to_hold(std::span<const int64_t> array_words, std::span<const int> first_banks,
                      int banks);

/// Of one run of a function, with all its stages. Without a scratchpad nothing ever stalls.
class BankArbiter {
 public:
  /// Throws an Error if the function's arrays do not fit.
  explicit BankArbiter(Machine& function);

  bool has_banks() const { return banks_ != 0; }
  /// Notes an access of the present cycle. Throws an Error if it is misaligned, as no bank serves
  /// that.
  void request(Word address, unsigned width, bool stores);
  /// Serves them, and returns the cycles for which that stalls the array.
  uint64_t end_cycle();

 private:
  const Graph& function_;
  int banks_ = 0;
  std::span<const int> first_banks_;
  Activity* activity_;
  std::vector<BankRequest> requests_;
  std::vector<std::pair<size_t, int64_t>> loaded_;  // the arrays and words of this cycle's loads
};

/// For a stage, whose function has the arbiter.
Outcome run_mapped(Machine& machine, const Mapping& mapping, BankArbiter& arbiter);

// What the requests of a run on a scratchpad say of where its arrays should start.

/// For each of the first `arrays` arrays, the bank to start in, so that the run would have stalled
/// little. It never stalls more than from bank 0, and still fits.
std::vector<int> choose_first_banks(const Activity& activity, size_t arrays,
                                    const Scratchpad& scratchpad);

}  // namespace graft
