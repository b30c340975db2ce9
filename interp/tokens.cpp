#include "interp/tokens.h"

#include "interp/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace graft {
namespace {

constexpr size_t kShownWaits = 12;

}  // namespace

Wiring::Wiring(const Bytecode& program) : readers(program.size()), sources(program.operands) {
  std::vector<uint32_t> seen_for(program.size(), UINT32_MAX);
  std::vector<SlotId> open;
  for (NodeId id = 0; id < program.size(); ++id) {
    const Instruction& instruction = program.code[id];
    if (is_wiring(instruction.op)) continue;
    ops.push_back(id);
    for (uint32_t at = instruction.first; at < instruction.first + instruction.count; ++at) {
      for (open.assign(1, program.operands[at]); !open.empty();) {
        const SlotId slot = open.back();
        open.pop_back();
        if (program.is_immediate(slot) || program.code[slot].op != Op::prev) {
          sources[at] = slot;
          if (!program.is_immediate(slot)) readers[slot].push_back({id, at});
        } else if (std::exchange(seen_for[slot], at) != at) {
          open.insert(open.end(), program.inputs(slot).begin(), program.inputs(slot).end());
        }
      }
    }
  }
}

std::string shortened(std::span<const std::string> waits) {
  std::string text;
  for (size_t i = 0; i < waits.size(); ++i) {
    const bool shown = i == 0 || i + kShownWaits >= waits.size();
    text += shown ? waits[i] : i == 1 ? "\n  ..." : "";
  }
  return text;
}

Tokens::Tokens(Machine& machine, const Wiring& wiring)
    : machine_(machine),
      program_(machine.program),
      wiring_(wiring),
      immediates_(machine.initial_slots()),
      queues_(program_.operands.size()),
      states_(program_.size()),
      inputs_(program_.most_operands + 1) {
  for (const NodeId id : wiring.ops) {
    for (size_t i = 0; i < program_.code[id].count; ++i) {
      states_[id].has_wire |= !is_folded(program_.code[id].first + i);
    }
  }
}

bool Tokens::has(NodeId id, int operand) const {
  const size_t at = program_.code[id].first + static_cast<size_t>(operand);
  return !queues_[at].empty() || is_folded(at);
}

Word Tokens::peek(NodeId id, int operand) const {
  const size_t at = program_.code[id].first + static_cast<size_t>(operand);
  return !queues_[at].empty() ? queues_[at].front() : immediates_[wiring_.sources[at]];
}

Word Tokens::take(NodeId id, int operand) {
  const Word word = peek(id, operand);
  Queue& queue = queues_[program_.code[id].first + static_cast<size_t>(operand)];
  if (!queue.empty()) {
    queue.pop_front();
    --waiting_;
  }
  return word;
}

void Tokens::take_all(NodeId id) {
  for (int i = 0; i < program_.code[id].count; ++i) inputs_[static_cast<size_t>(i)] = take(id, i);
}

void Tokens::deliver(Token token) {
  for (const Wiring::Reader& reader : wiring_.readers[token.from]) {
    Queue& queue = queues_[reader.operand];
    if (queue.full()) queue.set_capacity(std::max<size_t>(2, 2 * queue.size()));
    queue.push_back(token.word);
    deepest_ = std::max(deepest_, queue.size());
    ++waiting_;
  }
}

int Tokens::waits_on(NodeId id) const {
  const Instruction& instruction = program_.code[id];
  const State& state = states_[id];
  const auto unless_there = [&](int operand) { return has(id, operand) ? kNothing : operand; };
  if (instruction.op == Op::carry || instruction.op == Op::invariant) {
    if (!state.started) return unless_there(0);
    if (!has(id, 1)) return 1;
    return instruction.op == Op::carry && peek(id, 1) != 0 ? unless_there(2) : kNothing;
  }
  if (state.counter.running()) return kNothing;
  if (state.started) return kSpent;
  if (instruction.op == Op::merge) return has(id, 0) ? unless_there(peek(id, 0) != 0 ? 1 : 2) : 0;
  for (int i = 0; i < instruction.count; ++i) {
    if (!has(id, i)) return i;
  }
  return kNothing;
}

uint32_t Tokens::takes(NodeId id) const {
  const Op op = program_.code[id].op;
  const auto is_true = [&](int operand) { return has(id, operand) && peek(id, operand) != 0; };
  if (op == Op::merge) return is_true(0) ? 0b011 : 0b101;
  if (op != Op::carry && op != Op::invariant) return states_[id].counter.running() ? 0 : UINT32_MAX;
  if (!states_[id].started) return 0b001;
  return op == Op::carry && is_true(1) ? 0b110 : 0b010;
}

std::span<const Tokens::Token> Tokens::fire(NodeId id) {
  made_.clear();
  const Op op = program_.code[id].op;
  if (op == Op::carry || op == Op::invariant) {
    fire_loop_head(id);
    return made_;
  }
  states_[id].started = !states_[id].has_wire;
  if (op == Op::merge) {
    made_.push_back({id, take(id, take(id, 0) != 0 ? 1 : 2)});
  } else if (op == Op::loop_control) {
    fire_loop_control(id);
  } else {
    fire_plain(id);
  }
  return made_;
}

void Tokens::fire_loop_head(NodeId id) {
  State& state = states_[id];
  if (!state.started) {
    state.held = take(id, 0);
  } else if (take(id, 1) == 0) {
    state.started = false;
    return;
  } else if (program_.code[id].op == Op::carry) {
    state.held = take(id, 2);
  }
  state.started = true;
  made_.push_back({id, state.held});
}

void Tokens::fire_loop_control(NodeId id) {
  LoopCounter& counter = states_[id].counter;
  if (!counter.running()) {
    take_all(id);
    if (inputs_[0] == 0) return;
    counter.start(&inputs_[1]);
  }
  const std::optional<Word> index = counter.step(program_.code[id]);
  if (index) made_.push_back({id, *index});
  if (id + 1 < program_.size() && program_.code[id + 1].op == Op::result) {
    made_.push_back({id + 1, index ? kTrue : 0});
  }
}

void Tokens::fire_plain(NodeId id) {
  const Op op = program_.code[id].op;
  take_all(id);
  if (machine_.has_returned() && (is_store(op) || is_return(op))) {
    throw program_.error(RunError::Kind::after_return, id, "fires after the return");
  }
  if (is_return(op)) {
    machine_.set_returned(id, inputs_.data());
  } else if (op != Op::true_steer && op != Op::false_steer) {
    made_.push_back({id, machine_.apply(id, inputs_.data())});
    if (Activity* activity = machine_.options.activity)
      ++activity->acts_of(program_.source)[program_.origin(id)];
    for (NodeId next = id + 1; next < program_.size() && program_.code[next].op == Op::result;
         ++next) {
      made_.push_back({next, machine_.apply(next, nullptr)});
    }
  } else if ((inputs_[1] != 0) == (op == Op::true_steer)) {
    made_.push_back({id, inputs_[0]});
  }
}

void Tokens::fail_deadlock() const {
  const auto exit = std::find_if(wiring_.ops.begin(), wiring_.ops.end(),
                                 [&](NodeId id) { return is_return(program_.code[id].op); });
  if (exit == wiring_.ops.end()) {
    throw program_.error(RunError::Kind::deadlock, kNoNode, "there is no return op");
  }
  std::vector<std::string> waits;
  std::vector<bool> seen(program_.size());
  for (NodeId id = *exit; !seen[id] && !is_wiring(program_.code[id].op) && waits_on(id) >= 0;) {
    seen[id] = true;
    const int operand = waits_on(id);
    const size_t at = program_.code[id].first + static_cast<size_t>(operand);
    const NodeId producer = program_.graph.owner(wiring_.sources[at]);
    const char* end = program_.code[producer].op == Op::prev ? ", which nothing feeds"
                      : seen[producer]                       ? ", which closes a circle"
                      : waits_on(producer) == kSpent         ? ", which has given its only token"
                                                             : "";
    waits.push_back(fmt::format("\n  {} waits for operand {} from {}{}", program_.describe(id),
                                operand, program_.describe(producer), end));
    id = producer;
  }
  throw program_.error(RunError::Kind::deadlock, kNoNode,
                       "deadlock before the return" + shortened(waits));
}

}  // namespace graft
