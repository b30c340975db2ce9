#include "interp/staged.h"

#include <fmt/core.h>

#include <deque>
#include <set>
#include <utility>

#include "engine/analysis/alias_sets.h"
#include "interp/mapped_memory.h"

namespace graft {
namespace {

/// The signature with a return, through which a Machine reports the result.
Graph frame_of(const Staged& staged) {
  Graph frame = staged.signature.empty_copy();
  frame.form = Form::control_flow;
  frame.add(Op::block, {}, {});
  std::vector<Value> returned;
  if (!frame.result.is_none()) returned.push_back(frame.add(Op::block_argument, frame.result, {}));
  frame.add(Op::return_, {}, returned);
  return frame;
}

/// For each wire of the sequencer, the arrays that it can point into.
class Reach {
 public:
  explicit Reach(const Staged& staged)
      : signature_(staged.signature), arrays_(staged.types.size()) {
    for (bool changed = true; changed;) {
      changed = false;
      const auto flow = [&](Value from, Value to) {
        if (!staged.type(to).is_address()) return;
        for (const size_t array : of(from)) changed |= arrays_[to.node()].insert(array).second;
      };
      for (const Staged::Block& block : staged.blocks) {
        for (const Staged::Call& call : block.calls) {
          for (const Value result : call.results) {
            for (const Value argument : call.arguments) flow(argument, result);
          }
        }
        for (const Staged::Jump& jump : block.jumps) {
          for (size_t p = 0; p < jump.passed.size(); ++p) {
            flow(jump.passed[p], staged.blocks[jump.block].parameters[p]);
          }
        }
      }
    }
  }

  std::set<size_t> of(Value value) const {
    if (value.is_wire()) return arrays_[value.node()];
    const Immediate& immediate = signature_.immediate(value);
    if (immediate.is_number() || !immediate.type.is_address()) return {};
    return {array_number(signature_, immediate)};
  }

 private:
  const Graph& signature_;
  std::vector<std::set<size_t>> arrays_;
};

void merge(ElementUse& whole, const ElementUse& part) {
  if (part.types.empty()) return;
  bool may_hold_floats = part.may_hold_floats && (whole.types.empty() || whole.may_hold_floats);
  for (const Type type : part.types) {
    const auto at = std::find_if(whole.types.begin(), whole.types.end(),
                                 [&](Type known) { return known.width() >= type.width(); });
    if (at == whole.types.end() || at->width() > type.width()) {
      whole.types.insert(at, type);
    } else if (*at != type) {
      *at = Type::integer(type.width());
      may_hold_floats = true;
    }
  }
  whole.may_hold_floats = may_hold_floats;
  whole.zero_extended |= part.zero_extended;
  whole.sign_extended |= part.sign_extended;
}

}  // namespace

struct ProgramInterpreter::Programs {
  explicit Programs(const Staged& staged) : frame_graph(frame_of(staged)), frame(frame_graph) {
    for (const Stage& stage : staged.stages) stages.emplace_back(stage.graph);
    // What the source does not declare, the stages show. Those that name one array count first.
    const Reach reach(staged);
    for (const bool is_sure : {true, false}) {
      const std::vector<ElementUse> known = frame.elements;
      for (const Staged::Block& block : staged.blocks) {
        for (const Staged::Call& call : block.calls) {
          for (size_t a = 0; a < call.arguments.size(); ++a) {
            const std::set<size_t> arrays = reach.of(call.arguments[a]);
            for (const size_t array : arrays) {
              frame.elements[array].is_written |= stages[call.stage].elements[a].is_written;
              frame.elements[array].gets_addresses |= stages[call.stage].elements[a].gets_addresses;
              if (known[array].types.empty() && (arrays.size() == 1) == is_sure) {
                merge(frame.elements[array], stages[call.stage].elements[a]);
              }
            }
          }
        }
      }
    }
  }

  const Graph frame_graph;
  Bytecode frame;
  std::deque<Bytecode> stages;
};

ProgramInterpreter::ProgramInterpreter(const Program& program, CallCosts costs)
    : program_(program), costs_(costs) {
  if (program.sequencer()) {
    programs_ = std::make_unique<Programs>(*program.sequencer());
  } else {
    only_stage_.emplace(program.graph(), program.mapping());
  }
}

ProgramInterpreter::~ProgramInterpreter() = default;

const Bytecode& ProgramInterpreter::bytecode() const {
  return only_stage_ ? only_stage_->program() : programs_->frame;
}

Outcome ProgramInterpreter::run(const Arguments& arguments, const RunOptions& options,
                                std::vector<StageUse>* uses) const {
  if (only_stage_) return only_stage_->run(arguments, options);
  const Staged& staged = *program_.sequencer();
  Machine machine(programs_->frame, arguments, options);
  std::vector<std::optional<Word>> wires(staged.types.size());
  const auto read = [&](std::span<const Value> values) {
    std::vector<Word> words;
    for (const Value value : values) {
      if (value.is_wire() && !wires[value.node()]) {
        throw programs_->frame.error(RunError::Kind::undefined, kNoNode,
                                     "the sequencer uses a value before it is defined");
      }
      words.push_back(value.is_wire() ? *wires[value.node()]
                                      : machine.memory.value_of(staged.signature.immediate(value)));
    }
    return words;
  };
  const auto write = [&](std::span<const Value> targets, std::span<const Word> words) {
    for (size_t i = 0; i < targets.size(); ++i) wires[targets[i].node()] = words[i];
  };
  if (uses != nullptr) uses->assign(staged.stages.size(), {});
  const bool all_resident = staged.control_words() <= costs_.control_words;
  BankArbiter arbiter(machine);
  uint64_t cycles = 0;
  uint64_t stall_cycles = 0;
  std::optional<uint32_t> last;
  for (const Staged::Block* block = staged.blocks.data();;) {
    machine.count_firings(1);
    for (const Staged::Call& call : block->calls) {
      const Stage& stage = staged.stages[call.stage];
      // Setting a stage up costs about as much as a few rounds of it.
      machine.count_firings(stage.graph.size());
      Machine callee(programs_->stages[call.stage], machine, read(call.arguments));
      const Outcome outcome = run_mapped(callee, stage.mapping, arbiter);
      stall_cycles += outcome.stall_cycles;
      machine.count_firings(outcome.firings);
      if (callee.returned().size() < call.results.size()) {
        stage.graph.fail(kNoNode, fmt::format("{} returns too few values", stage.graph.name));
      }
      write(call.results, callee.returned());
      const bool is_loaded = std::exchange(last, call.stage) == call.stage || all_resident;
      const uint64_t taken =
          outcome.steps +
          static_cast<uint64_t>(costs_.switch_cycles + (is_loaded ? 0 : stage.mapping.ii));
      cycles += taken;
      if (uses != nullptr)
        (*uses)[call.stage] = {(*uses)[call.stage].calls + 1, (*uses)[call.stage].cycles + taken};
    }
    const std::vector<Word> operand = read({&block->operand, block->operand ? 1U : 0U});
    if (block->jumps.empty()) {
      machine.set_returned(programs_->frame.size() - 1, operand.data());
      Outcome outcome = machine.finish(cycles);
      outcome.stall_cycles = stall_cycles;
      return outcome;
    }
    const Staged::Jump& jump = block->jumps[block->jumps.size() == 2 && operand[0] == 0 ? 1 : 0];
    block = &staged.blocks[jump.block];
    write(block->parameters, read(jump.passed));
  }
}

Verdict ProgramInterpreter::check(std::span<const Run> runs, const RunOptions& options) const {
  size_t size = 0;
  for (const Stage& stage : program_.stages()) {
    size += stage.graph.size() + static_cast<size_t>(stage.mapping.ii);
  }
  return check_runs([&](const Arguments& arguments,
                        const RunOptions& limited) { return run(arguments, limited); },
                    size, runs, options);
}

}  // namespace graft
