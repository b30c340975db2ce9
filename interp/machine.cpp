#include "interp/machine.h"

#include <fmt/core.h>

#include "engine/graph/number_domain.h"

namespace graft {

std::vector<Word> Machine::initial_slots() const {
  std::vector<Word> slots;
  slots.reserve(program.slot_count());
  slots.resize(program.code.size());
  for (const Immediate& immediate : program.immediates) slots.push_back(memory.value_of(immediate));
  return slots;
}

Word Machine::apply(NodeId id, const Word* in) {
  const Instruction& instruction = program.code[id];
  if (instruction.is_primitive()) {
    if (divides(instruction.op) && in[1] == 0) {
      throw program.error(RunError::Kind::division_by_zero, id, "division by zero");
    }
    NumberDomain numbers;
    return compute(numbers, instruction, in);
  }
  switch (instruction.op) {
    case Op::grant_always:
    case Op::initial:
      return in[0];
    case Op::order:
      return in[1];
    case Op::result:
      return body_slots_[instruction.detail];
    default:
      return instruction.has_body ? run_body(id, in) : access(id, in);
  }
}

Word Machine::run_body(NodeId id, const Word* in) {
  if (body_slots_.empty()) {
    body_slots_ = initial_slots();
    step_inputs_.resize(program.most_operands);
  }
  for (const SlotId slot : program.inputs(id)) body_slots_[slot] = *in++;
  const OpInfo& info = program.graph.info(id);
  const NodeId first = program.code[id].detail;
  for (NodeId step = first; step < first + info.body.size(); ++step) {
    size_t count = 0;
    for (const SlotId slot : program.inputs(step)) step_inputs_[count++] = body_slots_[slot];
    body_slots_[step] = apply(step, step_inputs_.data());
  }
  return body_slots_[first + info.output(0)];
}

Word Machine::access(NodeId id, const Word* in) {
  const Instruction& instruction = program.code[id];
  const std::span inputs(in, instruction.count);
  switch (instruction.op) {
    case Op::gep: {
      uint64_t sum = 0;
      for (const Word index : inputs.subspan(1)) sum += static_cast<uint64_t>(index);
      return Memory::advance(in[0], static_cast<Word>(sum), memory.stride(in[0]));
    }
    case Op::gep_typed:
      return Memory::advance(in[0], in[1], instruction.detail);
    case Op::alloca_:
      return memory.allocate(id, inputs);
    case Op::load:
    case Op::load_indexed:
      return memory.load(id, memory.element(id, inputs));
    default:
      memory.store(id, memory.element(id, inputs.subspan(1)), in[0]);
      return kTrue;
  }
}

void Machine::set_returned(NodeId id, const Word* inputs) {
  returned_by_ = id;
  returned_.assign(inputs, inputs + program.code[id].count);
}

Outcome Machine::finish(uint64_t steps) const {
  Outcome outcome;
  outcome.steps = steps;
  outcome.firings = firings_ - callers_firings_.value_or(0);
  if (callers_firings_) return outcome;
  memory.report(outcome);
  for (size_t g = 0; g < outcome.globals.size(); ++g) {
    if (program.graph.globals[g].name != kResultArray || outcome.globals[g].values.empty())
      continue;
    outcome.returned_type = outcome.globals[g].type;
    outcome.returned = outcome.globals[g].values[0];
  }
  const Instruction& exit = program.code[returned_by_];
  // In a dataflow form, the plain return of a void function takes only a trigger.
  const bool trigger = exit.op == Op::return_ && program.graph.form != Form::control_flow &&
                       program.graph.result.is_none();
  if (exit.op == Op::return_void || exit.count == 0 || trigger) return outcome;
  const Type type = program.type(program.inputs(returned_by_)[0]);
  outcome.returned_type = type;
  outcome.returned = type.is_address()
                         ? Number::of_integer(offset_of(returned_[0]) / memory.stride(returned_[0]))
                         : decode(returned_[0], type);
  return outcome;
}

void Machine::fail_step_limit() const {
  throw program.error(
      RunError::Kind::step_limit, kNoNode,
      fmt::format("{} after {} op firings: an endless loop, or a long run that needs a "
                  "higher --step-limit",
                  has_returned() ? "ops still fire after the return," : "no return",
                  options.step_limit));
}

}  // namespace graft
