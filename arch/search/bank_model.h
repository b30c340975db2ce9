// How often the accesses of a loop will ask for one bank of a scratchpad in one cycle.
//
// Each address is a polynomial in counters and in values that are not known before a run. The model
// draws those at random, many times over, and lets the counter step from round to round. So it sees
// that a[i] and a[i + 1] never collide, that a[i] and a[i + 8] always do on eight banks, and that
// two arrays do in one case of eight.
#pragma once

#include <span>

#include "arch/array.h"
#include "arch/search/task_graph.h"

namespace graft::search {

class BankModel {
 public:
  static constexpr int kSamples = 64;

  BankModel(const TaskGraph& work, const Array& array);

  /// The other tasks whose accesses can be in this one's way.
  std::span<const int> rivals(int task) const { return rivals_[task]; }
  /// In how many samples a task and its rival collide, if that is so many rounds ahead of it.
  int collisions(int task, int rival, int rounds) const {
    return collisions_[(row_of_[task] * rows_.size() + row_of_[rival]) * kRounds + column(rounds)];
  }
  /// The stall cycles to expect in each round of the loop that has the most.
  double stalls(std::span<const int> times, int ii) const;

 private:
  static constexpr int kReach = 16;  // rounds farther apart count as this far
  static constexpr int kRounds = 2 * kReach + 1;

  struct AccessRow {
    int task = 0;
    bool stores = false;
    std::vector<uint64_t> words;  // by round, and then by sample
  };

  static int column(int rounds) { return std::clamp(rounds, -kReach, kReach) + kReach; }
  static uint64_t word(const AccessRow& row, int rounds, int sample) {
    return row.words[column(rounds) * kSamples + sample];
  }
  void count_collisions();

  uint64_t banks_ = 1;
  std::vector<AccessRow> rows_;
  std::vector<size_t> row_of_;           // by task
  std::vector<std::vector<int>> loops_;  // the tasks of each
  std::vector<std::vector<int>> rivals_;
  std::vector<uint8_t> collisions_;
};

}  // namespace graft::search
