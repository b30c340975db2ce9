// Predicate form: every op fires once a round, in the order of the text.
#include <algorithm>

#include "interp/rounds.h"
#include "interp/run.h"

namespace graft {
namespace {

class LockStep {
 public:
  explicit LockStep(Machine& machine)
      : machine_(machine),
        program_(machine.program),
        rounds_(machine),
        values_(machine.initial_slots()),
        last_valid_(program_.slot_count(), kValidInEveryRound) {
    std::fill_n(last_valid_.begin(), program_.size(), 0);
    for (NodeId id = 0; id < program_.size(); ++id) {
      const Op op = program_.code[id].op;
      if (op == Op::dead) continue;
      (op == Op::prev ? prevs_ : is_return(op) ? returns_ : ops_).push_back(id);
      firings_ += is_wiring(op) ? 0 : 1;
    }
    sent_.resize(prevs_.size());
    if (Activity* activity = machine.options.activity) acts_ = &activity->acts_of(program_.source);
  }

  Outcome run() {
    for (;; ++round_) {
      const uint64_t changes = rounds_.changes();
      const Reader read{values_.data(), last_valid_.data(), round_};
      machine_.count_firings(std::max<uint64_t>(firings_, 1));
      for (const NodeId id : ops_) write(id, rounds_.fire(id, read), round_);
      for (const NodeId id : returns_) {
        if (!rounds_.gather(id, read)) continue;
        machine_.set_returned(id, rounds_.inputs());
        return machine_.finish(round_);
      }
      if (!send_back(read) && changes == rounds_.changes())
        rounds_.fail_starved(last_valid_, round_);
    }
  }

 private:
  struct Reader {
    const Word* values;
    const uint64_t* last_valid;
    uint64_t round;

    Sample operator()(SlotId slot) const { return {values[slot], last_valid[slot] >= round}; }
  };

  void write(NodeId id, Sample sample, uint64_t round) {
    if (!sample.valid) return;
    values_[id] = sample.word;
    last_valid_[id] = round;
    if (acts_ != nullptr) ++(*acts_)[program_.origin(id)];
  }

  /// Gives each prev its value for the next round, and says whether any differs from this round's.
  bool send_back(const Reader& read) {
    bool changed = false;
    for (size_t i = 0; i < prevs_.size(); ++i) {
      const Sample sample = rounds_.only_valid(prevs_[i], read);
      changed |= sample != sent_[i];
      sent_[i] = sample;
    }
    for (size_t i = 0; i < prevs_.size(); ++i) write(prevs_[i], sent_[i], round_ + 1);
    return changed;
  }

  Machine& machine_;
  const Bytecode& program_;
  RoundOps rounds_;
  std::vector<Word> values_;
  std::vector<uint64_t> last_valid_;  // a value is valid while this is not in the past
  std::vector<NodeId> ops_;
  std::vector<NodeId> prevs_;
  std::vector<NodeId> returns_;
  std::vector<Sample> sent_;
  std::vector<uint64_t>* acts_ = nullptr;
  uint64_t firings_ = 0;  // in each round
  uint64_t round_ = 1;
};

}  // namespace

Outcome run_predicate(Machine& machine) { return LockStep(machine).run(); }

}  // namespace graft
