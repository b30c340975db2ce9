// The memory of a mapped run: its races, and the cycles for which a scratchpad stalls the array.
// docs/arrays.md gives the model.
#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/analysis/ordering.h"
#include "interp/machine.h"
#include "interp/program.h"
#include "interp/run.h"

namespace graft {

/// As GraphHeader::first_banks says.
inline int first_bank(std::span<const int> first_banks, size_t array) {
  return array < first_banks.size() ? first_banks[array] : 0;
}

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

/// The stages of a function share its arbiter.
Outcome run_mapped(Machine& machine, const Mapping& mapping, BankArbiter& arbiter);

// What the requests of a run on a scratchpad say of where its arrays should start.

/// For each of the first `arrays` arrays, the bank to start in, so that the run would have stalled
/// little. It never stalls more than from bank 0, and still fits.
std::vector<int> choose_first_banks(const Activity& activity, size_t arrays,
                                    const Scratchpad& scratchpad);

// Finds, in one run without stalls, each pair of accesses that stalls could reorder.

/// Keeps, for each element, the last store and the loads since. Order is transitive, so if every
/// access must wait for those of them that it conflicts with, all stalls give the same values.
class RaceDetector {
 public:
  RaceDetector(const Bytecode& program, const Mapping& mapping);

  /// Takes the loads and stores that act, in the order of their cycles. Throws a RunError.
  void access(NodeId id, int64_t round, Word address);

  /// For each instruction, how many rounds past the return's it can run while the return stalls.
  std::vector<int> overruns(NodeId exit, int64_t round);

  static constexpr int kMostOverrun = 16;

 private:
  struct Firing {
    NodeId id = kNoNode;
    int64_t round = 0;
  };
  struct Element {
    Firing store;
    std::vector<Firing> loads;  // the last of each instruction
  };

  NodeId placed(NodeId id) const { return program_.source.owner(program_.origin(id)); }
  const std::vector<int>& first_rounds_after(Firing firing);
  void require_order(Firing earlier, Firing later);

  const Bytecode& program_;
  const StallOrder order_;
  int stages_ = 0;   // a chain goes back at most so many rounds
  int granule_ = 8;  // in bytes: the narrowest access
  bool has_stores_ = false;
  std::map<std::pair<NodeId, int>, std::vector<int>> reached_;
  std::unordered_map<Word, Element> elements_;
};

}  // namespace graft
