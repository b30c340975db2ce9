// Control-flow form: ordinary code.
#include <fmt/core.h>

#include "interp/machine.h"
#include "interp/run.h"

namespace graft {
namespace {

class ControlFlow {
 public:
  explicit ControlFlow(Machine& machine)
      : machine_(machine),
        program_(machine.program),
        values_(machine.initial_slots()),
        defined_(program_.slot_count(), 1),
        inputs_(program_.most_operands + 1) {
    for (NodeId id = 0; id < program_.size(); ++id) defined_[id] = op(id) == Op::block ? 1 : 0;
  }

  Outcome run() {
    NodeId id = op(0) == Op::block ? 1 : 0;
    for (uint64_t blocks = 1;; ++blocks) {
      const NodeId first = id;
      while (op(id) != Op::br && op(id) != Op::cond_br && !is_return(op(id))) execute(id++);
      machine_.count_firings(id - first + 1);
      if (is_return(op(id))) {
        read(id, program_.inputs(id));
        machine_.set_returned(id, inputs_.data());
        return machine_.finish(blocks);
      }
      id = branch(id);
    }
  }

 private:
  Op op(SlotId slot) const { return slot < program_.size() ? program_.code[slot].op : Op::dead; }

  void read(NodeId user, std::span<const SlotId> slots) {
    for (size_t i = 0; i < slots.size(); ++i) {
      if (defined_[slots[i]] == 0) {
        throw program_.error(
            RunError::Kind::undefined, user,
            fmt::format("uses the value of {} before it is defined", program_.describe(slots[i])));
      }
      inputs_[i] = values_[slots[i]];
    }
  }

  void execute(NodeId id) {
    if (id >= program_.size() || op(id) == Op::block) {
      throw program_.error(RunError::Kind::undefined, id == 0 ? kNoNode : id - 1,
                           "the block ends without a branch or a return");
    }
    if (is_wiring(op(id))) return;
    read(id, program_.inputs(id));
    values_[id] = machine_.apply(id, inputs_.data());
    defined_[id] = 1;
    if (Activity* activity = machine_.options.activity) {
      ++activity->acts_of(program_.source)[program_.origin(id)];
    }
  }

  /// The target that a branch takes, followed by the values that it passes.
  std::span<const SlotId> arm_taken(NodeId id) {
    const auto slots = program_.inputs(id);
    if (op(id) == Op::br) return slots;
    read(id, slots.first(1));
    if (auto* counts = machine_.options.branches) {
      ++(*counts)[program_.origin(id)][inputs_[0] != 0 ? 0 : 1];
    }
    size_t other = 2;
    while (other < slots.size() && op(slots[other]) != Op::block) ++other;
    if (other >= slots.size()) return {};
    return inputs_[0] != 0 ? slots.subspan(1, other - 1) : slots.subspan(other);
  }

  /// Passes the block's arguments, and returns its first op.
  NodeId branch(NodeId id) {
    const auto arm = arm_taken(id);
    if (arm.empty() || op(arm[0]) != Op::block) {
      throw program_.error(RunError::Kind::undefined, id, "it has no target");
    }
    read(id, arm.subspan(1));
    NodeId next = arm[0] + 1;
    for (; next - arm[0] < arm.size() && op(next) == Op::block_argument; ++next) {
      values_[next] = inputs_[next - arm[0] - 1];
      defined_[next] = 1;
    }
    if (next - arm[0] != arm.size() || op(next) == Op::block_argument) {
      throw program_.error(RunError::Kind::undefined, id,
                           "it passes another number of values than its target takes");
    }
    return next;
  }

  Machine& machine_;
  const Bytecode& program_;
  std::vector<Word> values_;
  std::vector<uint8_t> defined_;
  std::vector<Word> inputs_;
};

}  // namespace

Outcome run_control_flow(Machine& machine) { return ControlFlow(machine).run(); }

}  // namespace graft
