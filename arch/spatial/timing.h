// The cycles that one run takes on any placement, without running it again.
//
// A steering graph is a Kahn network: which tokens each firing of an op takes and gives does not
// depend on when it happens. So one recorded run holds for every placement, and the time of a
// firing is a longest path. It comes after the op's firing before, after the arrival of each token
// that it takes, and after the firing that made room in each queue that it feeds. The recorded
// order is a topological order of these arcs as long as no queue is shorter than it was then.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "arch/spatial/netlist.h"

namespace graft::spatial {

struct Firing {
  uint32_t cell = 0;
  uint32_t takes = 0;  // a bit for each operand; the last stands for all further ones
  uint32_t gives = 0;  // likewise for each result
};

struct QueueTiming {
  int delay = 0;
  int capacity = 1;
  int stages = 1;  // one more for each buffer; room takes a cycle to pass back through each
};

class Timing {
 public:
  Timing(const Netlist& netlist, std::vector<Firing> firings);

  /// Times every firing. Returns the cycles up to the return, or to the end of a run cut short.
  int cycles(std::span<const QueueTiming> queues);

  /// One reason why a firing is no earlier.
  struct Arc {
    enum class Kind : uint8_t { issue, token, room } kind = Kind::issue;
    uint32_t queue = 0;
    uint32_t from = 0;  // a firing
    int slack = 0;
  };
  /// For each queue, how often the longest paths wait for its tokens, and how often for its room.
  struct Criticality {
    std::vector<double> token;
    std::vector<double> room;
  };

  // These are of the last call of `cycles`.
  int time(uint32_t firing) const { return times_[firing]; }
  void arcs_into(uint32_t firing, std::vector<Arc>& arcs) const;
  /// Paths that tie share the count.
  void add_criticality(Criticality& found) const;

  std::span<const Firing> firings() const { return firings_; }
  /// The firings that take the queue's tokens.
  std::span<const uint32_t> takers(uint32_t queue) const { return takers_[queue]; }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  /// A queue, and the firing that sent a token to it or the number of tokens that were sent.
  struct Wait {
    uint32_t queue;
    uint32_t detail;
  };
  struct TimingStep {
    uint32_t before;  // the op's firing before
    int interval;
    uint32_t tokens;  // the waits for tokens start here,
    uint32_t rooms;   // and those for room here; they end where the next step's start
  };

  std::vector<Firing> firings_;
  std::vector<TimingStep> steps_;
  std::vector<Wait> waits_;
  std::vector<std::vector<uint32_t>> takers_;
  uint32_t return_ = kNone;
  uint32_t last_ = kNone;
  std::vector<QueueTiming> queues_;
  std::vector<int> times_;
};

/// Several recorded runs, whose cycles add up.
struct Profile {
  std::vector<Timing> runs;

  int cycles(std::span<const QueueTiming> queues);
  /// Of the last call of `cycles`.
  Timing::Criticality criticality(size_t queues) const;
  size_t firings() const;
  size_t tokens(uint32_t queue) const;
};

}  // namespace graft::spatial
