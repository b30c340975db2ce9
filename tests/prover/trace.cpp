#include "tests/prover/trace.h"

namespace graft::test {

RoundByRound::RoundByRound(const Graph& graph, const Arguments& arguments)
    : program(graph), machine(program, arguments, options) {
  for (const Word word : machine.initial_slots()) {
    now_.push_back({word, now_.size() >= program.code.size()});
  }
}

std::vector<Trace::Sample> RoundByRound::step() {
  const auto read = [&](SlotId slot) { return now_[slot]; };
  for (NodeId id = 0; id < program.size(); ++id) {
    const Op op = program.code[id].op;
    if (op == Op::dead || op == Op::prev) continue;
    now_[id] = is_return(op) ? graft::Sample{0, ops_.gather(id, read)} : ops_.fire(id, read);
    returned |= is_return(op) && now_[id].valid;
  }
  std::vector<Trace::Sample> kept;
  for (const graft::Sample sample : now_) kept.push_back({sample.word, sample.valid});
  const std::vector<graft::Sample> sent = now_;
  for (NodeId id = 0; id < program.size() && !returned; ++id) {
    if (program.code[id].op != Op::prev) continue;
    now_[id] = ops_.only_valid(id, [&](SlotId slot) { return sent[slot]; });
  }
  return kept;
}

Trace::Trace(const Graph& graph, const Arguments& arguments) : slot_of_node_(graph.size()) {
  constexpr size_t kMostRounds = 60;
  RoundByRound run(graph, arguments);
  first_immediate_ = run.program.code.size();
  for (NodeId id = 0; id < run.program.size(); ++id) slot_of_node_[run.program.origin(id)] = id;
  while (!run.returned && rounds_.size() < kMostRounds) rounds_.push_back(run.step());
  returned = run.returned;
}

Trace::Sample Trace::at(size_t round, const Datum& datum) const {
  const Value value = datum.value;
  if (!value) return {datum.immediate.integer(), true};
  return rounds_[round][value.is_wire() ? slot_of_node_[value.node()]
                                        : first_immediate_ + value.pool_index()];
}

}  // namespace graft::test
