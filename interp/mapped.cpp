// Mapped form: each op fires at its scheduled cycles, so that rounds overlap as on the array.
// Without lock step, the run also shows that no stalls could give another result: conflicting
// accesses must be ordered, and ops that need not wait for the return go on past its round.
//
// Round r of an op fires in cycle time + r * II. Each op keeps its latest values in a ring, which
// is long enough that no round overwrites a value before its last reader has fired. That every
// value is ready in time is checked once, before the run, so a firing reads its operands without a
// test.
#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <optional>

#include "interp/mapped_memory.h"
#include "interp/rounds.h"

namespace graft {
namespace {

constexpr int64_t kMaxTime = 1 << 20;
constexpr size_t kMaxHeldValues = 1 << 26;

class Pipeline {
 public:
  Pipeline(Machine& machine, const Mapping& mapping, BankArbiter& arbiter)
      : machine_(machine),
        arbiter_(arbiter),
        program_(machine.program),
        rounds_(machine),
        ii_(mapping.ii),
        immediates_(machine.initial_slots()),
        last_valid_(program_.slot_count(), kValidInEveryRound),
        timing_(program_.size()) {
    if (ii_ < 1 || ii_ > kMaxTime || mapping.placements.size() != program_.source.size()) {
      program_.source.fail(kNoNode, "the mapping is not one of this graph");
    }
    std::fill_n(last_valid_.begin(), program_.size(), 0);
    slots_.resize(static_cast<size_t>(ii_));
    for (NodeId id = 0; id < program_.size(); ++id) schedule(id, mapping);
    for (NodeId id = 0; id < program_.size(); ++id) keep_operands(id);
    lay_out_history();
    if (!machine.options.latencies.lock_step) races_.emplace(program_, mapping);
    // Within a cycle a return comes last, so that it sees every store.
    for (std::vector<NodeId>& slot : slots_) {
      std::stable_partition(slot.begin(), slot.end(),
                            [&](NodeId id) { return !is_return(op(id)); });
    }
  }

  Outcome run() {
    for (int64_t period = 0;; ++period) {
      for (const std::vector<NodeId>& slot : slots_) {
        run_cycle(slot, period);
        if (machine_.has_returned() && cycle_ >= (last_round_ + most_overrun_) * ii_ + length_) {
          return finish();
        }
        ++cycle_;
      }
      if (const uint64_t changes = rounds_.changes(); changes != changes_seen_) {
        changes_seen_ = changes;
        last_change_ = cycle_;
      }
      if (cycle_ > last_change_ + length_ + 2 * ii_ && !machine_.has_returned()) {
        const int64_t settled = period - length_ / ii_;
        rounds_.fail_starved(last_valid_, static_cast<uint64_t>(std::max<int64_t>(settled, 1)));
      }
    }
  }

 private:
  struct OpTiming {
    int64_t time = 0;
    int64_t stage = 0;   // time / II
    int64_t ready = 0;   // the first cycle in which round 0's value can be read
    int overrun = 0;     // how many rounds past the return's it runs
    size_t history = 0;  // where its ring of values starts
    size_t mask = 1;     // the size of that ring, less one
    uint64_t acts = 0;
  };

  struct Store {
    NodeId id;
    Word address;
    Word value;
    int64_t round;
  };

  Op op(SlotId slot) const {
    return program_.is_immediate(slot) ? Op::dead : program_.code[slot].op;
  }
  /// The op of the given graph that holds this instruction's tile.
  NodeId placed(NodeId id) const { return program_.source.owner(program_.origin(id)); }

  Outcome finish() const {
    if (Activity* activity = machine_.options.activity) {
      // An op with a body has acted as often as the busiest of its steps.
      std::vector<uint64_t> acts(program_.source.size());
      for (NodeId id = 0; id < program_.size(); ++id) {
        acts[placed(id)] = std::max(acts[placed(id)], timing_[id].acts);
      }
      std::vector<uint64_t>& total = activity->acts_of(program_.source);
      std::ranges::transform(total, acts, total.begin(), std::plus());
    }
    Outcome outcome = machine_.finish(static_cast<uint64_t>(return_cycle_) + 1 + stall_cycles_);
    outcome.stall_cycles = stall_cycles_;
    return outcome;
  }

  void schedule(NodeId id, const Mapping& mapping) {
    if (op(id) == Op::dead || op(id) == Op::prev) return;
    const int64_t time = mapping.placements[placed(id)].time;
    if (time < 0 || time > kMaxTime) {
      throw program_.error(RunError::Kind::undefined, id,
                           fmt::format("its time {} is not from 0 to {}", time, kMaxTime));
    }
    const int latency = machine_.options.latencies.of(program_.source, placed(id));
    timing_[id] = {time, time / ii_, time + latency};
    length_ = std::max(length_, time);
    slots_[static_cast<size_t>(time % ii_)].push_back(id);
  }

  void keep_operands(NodeId user) {
    if (op(user) == Op::prev) return;
    for (const SlotId slot : program_.inputs(user)) {
      if (op(slot) != Op::prev) {
        keep(slot, user, 0);
        continue;
      }
      for (const SlotId feed : program_.inputs(slot)) keep(feed, user, 1);
    }
  }

  /// Makes sure that a value is there in time for a user `distance` rounds later, and still there.
  void keep(SlotId slot, NodeId user, int64_t distance) {
    if (program_.is_immediate(slot)) return;
    if (op(slot) == Op::prev) {
      throw program_.error(RunError::Kind::undefined, user, "a route cannot start at a reserve");
    }
    OpTiming& made = timing_[slot];
    const int64_t needed = timing_[user].time + distance * ii_;
    if (needed < made.ready && (distance != 0 || placed(slot) != placed(user))) {
      throw program_.error(RunError::Kind::undefined, user,
                           fmt::format("it reads {} in cycle {}, which is ready only in cycle {}",
                                       program_.describe(slot), needed, made.ready));
    }
    made.mask =
        std::max(made.mask, std::bit_ceil(static_cast<size_t>((needed - made.time) / ii_ + 1)) - 1);
    assert(needed < made.time + static_cast<int64_t>(made.mask + 1) * ii_);
  }

  void lay_out_history() {
    size_t total = 0;
    for (OpTiming& timing : timing_) {
      timing.history = total;
      total += timing.mask + 1;
    }
    if (total > kMaxHeldValues) program_.source.fail(kNoNode, "the schedule is too long to run");
    history_.resize(total);
  }

  Sample& held(NodeId id, int64_t round) {
    return history_[timing_[id].history + (static_cast<size_t>(round) & timing_[id].mask)];
  }

  Sample read_direct(SlotId slot, int64_t round) {
    return program_.is_immediate(slot) ? Sample{immediates_[slot], true} : held(slot, round);
  }

  Sample read(SlotId slot, int64_t round) {
    if (op(slot) != Op::prev) return read_direct(slot, round);
    if (round == 0) return {};
    const Sample sample =
        rounds_.only_valid(slot, [&](SlotId feed) { return read_direct(feed, round - 1); });
    if (sample.valid) last_valid_[slot] = static_cast<uint64_t>(round) + 1;
    return sample;
  }

  void run_cycle(const std::vector<NodeId>& slot, int64_t period) {
    // A firing costs about twice what it does in predicate form, and an empty cycle costs too.
    machine_.count_firings(2 * slot.size() + 1);
    for (const NodeId id : slot) {
      const int64_t round = period - timing_[id].stage;
      if (round >= 0 && round <= last_round_) {
        fire(id, round);
      } else if (round >= 0 && round - timing_[id].overrun <= last_round_) {
        fire_past_return(id, round);
      }
    }
    // Loads have seen only the stores of earlier cycles.
    for (const Store& store : stores_) {
      machine_.memory.store(store.id, store.address, store.value);
      if (races_) races_->access(store.id, store.round, store.address);
    }
    stores_.clear();
    stall_cycles_ += arbiter_.end_cycle();
  }

  /// Only the cycles up to the return count.
  void request_bank(NodeId id, Word address) {
    if (!arbiter_.has_banks() || (machine_.has_returned() && cycle_ > return_cycle_)) return;
    arbiter_.request(address, program_.code[id].width, is_store(op(id)));
  }

  void fire_past_return(NodeId id, int64_t round) {
    const auto operand = [&](SlotId slot) { return read(slot, round); };
    try {
      if ((is_store(op(id)) || is_return(op(id))) && rounds_.gather(id, operand)) {
        throw program_.error(RunError::Kind::after_return, id, "it acts once more");
      }
      fire(id, round);
    } catch (const RunError& error) {
      throw RunError(error.kind,
                     fmt::format("{}, in a round after the return's. It can run that far ahead if "
                                 "the return's tile stalls (the array has `lock_step: false`)",
                                 error.what()));
    }
  }

  void fire(NodeId id, int64_t round) {
    const auto operand = [&](SlotId slot) { return read(slot, round); };
    Sample sample;
    if (is_store(op(id))) {
      if (rounds_.gather(id, operand)) sample = start_store(id, round);
    } else if (is_return(op(id))) {
      if (rounds_.gather(id, operand) && !machine_.has_returned()) start_return(id, round);
    } else {
      if (is_load(op(id))) finish_own_stores(id);
      sample = rounds_.fire(id, operand);
      if ((races_ || arbiter_.has_banks()) && is_load(op(id)) && sample.valid) {
        const std::span inputs(rounds_.inputs(), program_.code[id].count);
        const Word address = machine_.memory.element(id, inputs);
        if (races_ && round <= last_round_) races_->access(id, round, address);
        request_bank(id, address);
      }
    }
    if (sample.valid) {
      last_valid_[id] = static_cast<uint64_t>(round) + 1;
      ++timing_[id].acts;
    } else {
      sample = {};
    }
    if (sample != held(id, round - 1)) last_change_ = cycle_;
    held(id, round) = sample;
  }

  Sample start_store(NodeId id, int64_t round) {
    if (machine_.has_returned()) {
      throw program_.error(
          RunError::Kind::after_return, id,
          fmt::format("stores in cycle {}, after the return in cycle {}", cycle_, return_cycle_));
    }
    const std::span inputs(rounds_.inputs(), program_.code[id].count);
    const Store store{id, machine_.memory.element(id, inputs.subspan(1)), inputs[0], round};
    for (const Store& other : stores_) {
      if (placed(other.id) == placed(id) || !reaches(store, other) || !reaches(other, store))
        continue;
      throw program_.error(RunError::Kind::race, id,
                           fmt::format("it and {} store to one element in cycle {}",
                                       program_.describe(other.id), cycle_));
    }
    stores_.push_back(store);
    request_bank(id, store.address);
    return {kTrue, true};
  }

  /// Whether `a` ends after `b` begins.
  bool reaches(const Store& a, const Store& b) const {
    return array_of(a.address) == array_of(b.address) &&
           offset_of(a.address) + (program_.code[a.id].width + 7) / 8 > offset_of(b.address);
  }

  /// The steps of a defined op act in their order, although they share a cycle.
  void finish_own_stores(NodeId load) {
    for (const Store& store : stores_) {
      if (placed(store.id) != placed(load)) continue;
      machine_.memory.store(store.id, store.address, store.value);
    }
  }

  void start_return(NodeId id, int64_t round) {
    machine_.set_returned(id, rounds_.inputs());
    return_cycle_ = cycle_;
    last_round_ = round;
    if (!races_) return;
    const std::vector<int> overruns = races_->overruns(id, round);
    for (NodeId each = 0; each < program_.size(); ++each) timing_[each].overrun = overruns[each];
    most_overrun_ = std::ranges::max(overruns);
  }

  Machine& machine_;
  BankArbiter& arbiter_;
  const Bytecode& program_;
  RoundOps rounds_;
  const int64_t ii_;
  std::vector<Word> immediates_;
  std::vector<uint64_t> last_valid_;
  std::vector<OpTiming> timing_;
  std::vector<std::vector<NodeId>> slots_;
  std::vector<Sample> history_;
  std::vector<Store> stores_;  // of this cycle
  int64_t length_ = 0;         // the latest time of any op
  int64_t cycle_ = 0;
  int64_t return_cycle_ = 0;
  uint64_t stall_cycles_ = 0;  // they delay all tiles alike, so `cycle_` leaves them out
  int64_t last_round_ = INT64_MAX;
  std::optional<RaceDetector> races_;  // only without lock step
  int most_overrun_ = 0;
  int64_t last_change_ = 0;
  uint64_t changes_seen_ = 0;
};

}  // namespace

Outcome run_mapped(Machine& machine, const Mapping& mapping, BankArbiter& arbiter) {
  return Pipeline(machine, mapping, arbiter).run();
}

}  // namespace graft
