// What one op does in one round, in predicate and in mapped form.
#pragma once

#include <span>
#include <vector>

#include "interp/machine.h"

namespace graft {

struct Sample {
  Word word = 0;
  bool valid = false;

  friend bool operator==(const Sample&, const Sample&) = default;
};

/// For each slot, the last round in which it was valid. Rounds count from 1; 0 is never.
using LastValid = std::span<const uint64_t>;
inline constexpr uint64_t kValidInEveryRound = UINT64_MAX;

class RoundOps {
 public:
  explicit RoundOps(Machine& machine);

  /// Fires any op but a prev or a return. `read(slot)` gives an operand's Sample in this round.
  template <typename Read>
  Sample fire(NodeId id, const Read& read) {
    const auto slots = program_.inputs(id);
    switch (program_.code[id].op) {
      case Op::phi:
      case Op::phi_start:
        return only_valid(id, read);
      case Op::grant_predicate: {
        const Sample value = read(slots[0]);
        const Sample condition = read(slots[1]);
        return {value.word, value.valid && condition.valid && condition.word != 0};
      }
      case Op::grant_once:
        return gather(id, read) ? grant_once(id) : Sample();
      case Op::loop_control: {
        const Sample parent = read(slots[0]);
        return loop_control(id, parent.valid && parent.word != 0, gather(id, read));
      }
      case Op::result:
        return loop_of(slots[0]).goes_on;
      default:
        return gather(id, read) ? Sample{machine_.apply(id, inputs()), true} : Sample();
    }
  }

  /// Puts the operands into `inputs()`, and says whether all are valid.
  template <typename Read>
  bool gather(NodeId id, const Read& read) {
    bool valid = true;
    Word* next = inputs_.data();
    for (const SlotId slot : program_.inputs(id)) {
      const Sample sample = read(slot);
      *next++ = sample.word;
      valid &= sample.valid;
    }
    return valid;
  }
  const Word* inputs() const { return inputs_.data(); }

  template <typename Read>
  Sample only_valid(NodeId id, const Read& read) const {
    Sample found;
    SlotId from = 0;
    for (const SlotId slot : program_.inputs(id)) {
      const Sample sample = read(slot);
      if (!sample.valid) continue;
      if (found.valid) fail_two_valid(id, from, slot);
      found = sample;
      from = slot;
    }
    return found;
  }

  /// Grows whenever memory, a grant_once or a loop_control changes its state.
  uint64_t changes() const { return changes_ + machine_.memory.changes(); }

  /// Reports a graph in which nothing changes any more, as of round `now`.
  [[noreturn]] void fail_starved(LastValid last_valid, uint64_t now) const;

 private:
  struct Loop {
    LoopCounter counter;
    bool finished = false;
    Sample goes_on;
  };

  Loop& loop_of(NodeId id) { return loops_[state_[id]]; }
  Sample grant_once(NodeId id);
  Sample loop_control(NodeId id, bool enabled, bool bounds_valid);
  [[noreturn]] void fail_two_valid(NodeId id, SlotId first, SlotId second) const;

  Machine& machine_;
  const Bytecode& program_;
  std::vector<Word> inputs_;
  std::vector<uint32_t> state_;  // whether a grant_once has fired, or an index into loops_
  std::vector<Loop> loops_;
  uint64_t changes_ = 0;
};

}  // namespace graft
