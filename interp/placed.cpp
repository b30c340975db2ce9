// `Tokens` holds the values and knows what each op does. This file adds when each token arrives,
// and how full each queue is. It works on the ops as they were given, each of which has one tile,
// also where the interpreter has taken an op apart.
//
// An op fires only if its tokens have arrived and each queue that it feeds has room, so no queue
// overflows. A token that is taken frees its place only at the end of the cycle, so the order of
// the ops within a cycle does not decide which of them fire. Whatever could unblock an op puts it
// on the calendar, and so an empty calendar is a deadlock.
#include "interp/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <deque>
#include <map>

#include "interp/tokens.h"

namespace graft {
namespace {

constexpr uint64_t kPlacedFiringCost = 4;  // in firings of predicate form

uint32_t bit(size_t index) { return 1U << std::min<size_t>(index, 31); }

class PlacedRun {
 public:
  PlacedRun(Machine& machine, const Mapping& mapping)
      : machine_(machine),
        program_(machine.program),
        graph_(program_.source),
        wiring_(program_),
        tokens_(machine, wiring_),
        units_(graph_.size()) {
    if (mapping.queue_depth < 1) {
      graph_.fail(
          kNoNode,
          "placed form needs the depth of the queues; give --arch an array with 'steering'");
    }
    for (const NodeId id : wiring_.ops)
      units_[graph_.owner(program_.origin(id))].parts.push_back(id);
    connect(mapping);
  }

  /// Whether the return fired.
  bool run(std::vector<TokenTrace::Firing>* trace = nullptr, size_t most_firings = SIZE_MAX) {
    trace_ = trace;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!units_[id].parts.empty()) wake(id, 0);
    }
    for (; asleep_ != 0 && (trace == nullptr || trace->size() < most_firings); ++cycle_) {
      step();
      if (machine_.has_returned()) break;
    }
    for (const Queue& queue : queues_)
      assert(queue.held == queue.arrivals.size() && queue.held <= queue.capacity);
    return machine_.has_returned();
  }

  bool is_stuck() const { return asleep_ == 0; }

  Outcome outcome() const {
    Outcome outcome = machine_.finish(cycle_ + 1);
    outcome.deepest_queue = deepest_;
    return outcome;
  }

  /// Follows the waits from the return until they close a circle or end.
  TokenTrace::Deadlock deadlock() const {
    TokenTrace::Deadlock found{fmt::format("deadlock in cycle {}", cycle_)};
    NodeId id = graph_.size();
    while (id > 0 && !is_return(graph_[id - 1].op)) --id;
    if (id-- == 0) return {"there is no return op"};
    std::vector<std::string> waits;
    std::vector<bool> seen(graph_.size());
    while (id != kNoNode && !seen[id]) {
      seen[id] = true;
      const Queue* const queue = blocker(id);
      if (queue == nullptr) break;
      const bool full = queue->held == queue->capacity;
      const NodeId other = full ? queue->reader : queue->writer;
      const std::string name =
          other == kNoNode ? "a reserve that nothing feeds" : graph_.describe(other);
      waits.push_back(full ? fmt::format("\n  {} waits for room in the queue of {} tokens to {}",
                                         graph_.describe(id), queue->capacity, name)
                           : fmt::format("\n  {} waits for operand {} from {}", graph_.describe(id),
                                         queue->operand, name));
      if (full) std::tie(found.reader, found.operand) = std::pair(queue->reader, queue->operand);
      id = other;
    }
    found.message += shortened(waits);
    return found;
  }

 private:
  struct Queue {
    NodeId writer = kNoNode;
    uint32_t result = 0;
    NodeId reader = kNoNode;
    uint32_t operand = 0;
    uint64_t delay = 0;
    size_t capacity = 0;
    size_t held = 0;  // with those under way, and those taken in this cycle
    std::deque<uint64_t> arrivals;
  };

  /// An op of the given graph.
  struct Unit {
    std::vector<NodeId> parts;  // its instructions
    std::vector<Queue*> inputs;
    std::vector<Queue*> outputs;
    uint64_t interval = 1;
    uint64_t rests_until = 0;
  };

  /// The value behind an operand, or kNoNode if nothing feeds its reserve.
  NodeId source_of(Value value) const {
    for (NodeId steps = 0; graph_.op(value) == Op::prev; ++steps) {
      const auto feeds = graph_.operands(value.node());
      if (feeds.empty() || steps == graph_.size()) return kNoNode;
      if (feeds.size() > 1 || !feeds[0].is_wire())
        graph_.fail(value.node(),
                    "a reserve on an array is a wire, which needs one ctrl_mov from an op");
      value = feeds[0];
    }
    return value.node();
  }

  void connect(const Mapping& mapping) {
    std::map<std::pair<NodeId, uint32_t>, size_t> lengths;
    for (const Route& route : mapping.routes)
      lengths[{route.user, route.operand}] = route.hops.size();
    const Latencies& latencies = machine_.options.latencies;
    uint64_t longest = 1;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (units_[id].parts.empty()) continue;
      const std::vector<std::string>& needs = graph_.info(id).units;
      if (std::ranges::find_first_of(needs, latencies.unpipelined) != needs.end()) {
        longest = std::max(longest, units_[id].interval = latencies.of(graph_, id));
      }
      for (uint32_t operand = 0; operand < graph_[id].operand_count; ++operand) {
        if (!graph_.operand(id, operand).is_wire()) continue;
        const size_t links = lengths[{id, operand}];
        Queue& queue = queues_.emplace_back(
            Queue{kNoNode, 0, id, operand, links, mapping.queue_depth + links});
        units_[id].inputs.push_back(&queue);
        const NodeId value = source_of(graph_.operand(id, operand));
        if (value == kNoNode) continue;
        queue.writer = graph_.owner(value);
        queue.result = value - queue.writer;
        units_[queue.writer].outputs.push_back(&queue);
        const Op op = graph_[queue.writer].op;
        const bool unplaced =
            !mapping.placements.empty() && mapping.placements[queue.writer].tile < 0;
        if ((op < Op::true_steer || op > Op::order) && !unplaced) {
          queue.delay = std::max<uint64_t>(links, 1) + latencies.of(graph_, queue.writer) - 1;
        }
        longest = std::max(longest, queue.delay);
      }
    }
    calendar_.resize(longest + 1);
  }

  void wake(NodeId id, uint64_t later) {
    calendar_[(cycle_ + later) % calendar_.size()].push_back(id);
    ++asleep_;
  }

  uint32_t takes(NodeId id) const {
    return units_[id].parts.size() == 1 ? tokens_.takes(units_[id].parts[0]) : UINT32_MAX;
  }

  /// The queue for whose token or room the op waits, if any.
  const Queue* blocker(NodeId id) const {
    const uint32_t wanted = takes(id);
    for (const Queue* queue : units_[id].inputs) {
      if ((wanted & bit(queue->operand)) != 0 &&
          (queue->arrivals.empty() || queue->arrivals.front() > cycle_))
        return queue;
    }
    for (const Queue* queue : units_[id].outputs) {
      if (queue->held == queue->capacity) return queue;
    }
    return nullptr;
  }

  /// Within a cycle loads see the old memory, and a return sees the new.
  void step() {
    std::vector<NodeId>& due = calendar_[cycle_ % calendar_.size()];
    late_.clear();
    while (!due.empty()) {
      const NodeId id = due.back();
      due.pop_back();
      --asleep_;
      Unit& unit = units_[id];
      if (unit.rests_until > cycle_ || blocker(id) != nullptr) continue;
      unit.rests_until = unit.inputs.empty() ? UINT64_MAX : cycle_ + unit.interval;
      graph_.info(id).writes || is_return(graph_[id].op) ? late_.push_back(id) : fire(id);
    }
    std::ranges::sort(late_, {},
                      [&](NodeId id) { return std::pair(is_return(graph_[id].op), id); });
    for (const NodeId id : late_) fire(id);
    for (Queue* queue : emptied_) {
      if (queue->held-- == queue->capacity) wake(queue->writer, 1);
    }
    emptied_.clear();
  }

  void fire(NodeId id) {
    const Unit& unit = units_[id];
    machine_.count_firings(kPlacedFiringCost);
    TokenTrace::Firing firing{id, takes(id), unit.parts.size() == 1 ? 0 : UINT32_MAX};
    for (const NodeId part : unit.parts) {
      if (!tokens_.ready(part)) continue;  // a constant inside a body
      for (const Tokens::Token& token : tokens_.fire(part)) {
        tokens_.deliver(token);
        firing.gives |= bit(token.from - part);
      }
    }
    for (Queue* queue : unit.inputs) {
      if ((firing.takes & bit(queue->operand)) == 0) continue;
      queue->arrivals.pop_front();
      emptied_.push_back(queue);
    }
    for (Queue* queue : unit.outputs) {
      if ((firing.gives & bit(queue->result)) == 0) continue;
      queue->arrivals.push_back(cycle_ + queue->delay);
      deepest_ = std::max(deepest_, ++queue->held);
      wake(queue->reader, queue->delay);
    }
    wake(id, unit.interval);
    if (trace_ != nullptr) trace_->push_back(firing);
  }

  Machine& machine_;
  const Bytecode& program_;
  const Graph& graph_;
  const Wiring wiring_;
  Tokens tokens_;
  std::vector<Unit> units_;
  std::deque<Queue> queues_;
  std::vector<std::vector<NodeId>> calendar_;  // a ring: the ops to look at in the coming cycles
  size_t asleep_ = 0;                          // the entries of the calendar
  std::vector<NodeId> late_;
  std::vector<Queue*> emptied_;
  std::vector<TokenTrace::Firing>* trace_ = nullptr;
  uint64_t cycle_ = 0;
  size_t deepest_ = 0;
};

}  // namespace

Outcome run_placed(const Bytecode& program, const Mapping& mapping, const Arguments& arguments,
                   const RunOptions& options) {
  Machine machine(program, arguments, options);
  PlacedRun run(machine, mapping);
  if (!run.run()) throw program.error(RunError::Kind::deadlock, kNoNode, run.deadlock().message);
  Outcome outcome = run.outcome();
  if (options.firing_orders == 0) return outcome;
  if (const auto difference =
          first_difference(outcome, run_steering(program, arguments, options))) {
    throw program.error(RunError::Kind::race, kNoNode,
                        "the result depends on the firing order; on the array, " + *difference);
  }
  return outcome;
}

TokenTrace trace_tokens(const Graph& graph, const Mapping& mapping, const Arguments& arguments,
                        const RunOptions& options, size_t most_firings) {
  const Bytecode program(graph);
  Machine machine(program, arguments, options);
  PlacedRun run(machine, mapping);
  TokenTrace trace;
  trace.returned = run.run(&trace.firings, most_firings);
  if (!trace.returned && run.is_stuck()) trace.deadlock = run.deadlock();
  return trace;
}

}  // namespace graft
