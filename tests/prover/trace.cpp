#include "tests/prover/trace.h"

#include "interp/rounds.h"

namespace graft::test {

Trace::Trace(const Graph& graph, const Arguments& arguments) : slot_of_node_(graph.size()) {
  constexpr size_t kMostRounds = 60;
  const Bytecode program(graph);
  const RunOptions options;
  Machine machine(program, arguments, options);
  RoundOps ops(machine);
  first_immediate_ = program.code.size();
  for (NodeId id = 0; id < program.size(); ++id) slot_of_node_[program.origin(id)] = id;
  std::vector<graft::Sample> now;
  for (const Word word : machine.initial_slots()) {
    now.push_back({word, now.size() >= first_immediate_});
  }
  const auto read = [&](SlotId slot) { return now[slot]; };
  while (!returned && rounds_.size() < kMostRounds) {
    for (NodeId id = 0; id < program.size(); ++id) {
      const Op op = program.code[id].op;
      if (op == Op::dead || op == Op::prev) continue;
      now[id] = is_return(op) ? graft::Sample{0, ops.gather(id, read)} : ops.fire(id, read);
      returned |= is_return(op) && now[id].valid;
    }
    std::vector<Sample>& kept = rounds_.emplace_back();
    for (const graft::Sample sample : now) kept.push_back({sample.word, sample.valid});
    const std::vector<graft::Sample> sent = now;
    for (NodeId id = 0; id < program.size() && !returned; ++id) {
      if (program.code[id].op != Op::prev) continue;
      now[id] = ops.only_valid(id, [&](SlotId slot) { return sent[slot]; });
    }
  }
}

Trace::Sample Trace::at(size_t round, const Datum& datum) const {
  const Value value = datum.value;
  if (!value) return {datum.immediate.integer(), true};
  return rounds_[round][value.is_wire() ? slot_of_node_[value.node()]
                                        : first_immediate_ + value.pool_index()];
}

}  // namespace graft::test
