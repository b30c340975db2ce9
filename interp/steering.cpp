// Steering form: the graph runs under several firing orders, which must all agree.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <queue>

#include "interp/tokens.h"
#include "support/random.h"

namespace graft {
namespace {

constexpr uint64_t kFiringCost =
    4;  // in firings of predicate form, so that the limit takes as long
constexpr size_t kMostStarvedAlone = 24;
constexpr size_t kMostTokensAhead = 1 << 20;  // of an op that is being starved
constexpr uint64_t kLongRun = 20'000'000;     // which gets only the first few orders
constexpr size_t kOrdersOfLongRun = 3;

/// Every op fires in the first cycle in which it can.
class Earliest {
 public:
  Earliest(Machine& machine, const Wiring& wiring)
      : machine_(machine),
        program_(machine.program),
        wiring_(wiring),
        tokens_(machine, wiring),
        candidates_(wiring.ops),
        listed_(program_.size(), false) {}

  Outcome run() {
    uint64_t cycles = 0;
    for (; !candidates_.empty() || !late_.empty(); ++cycle_) {
      fire_ready();
      deliver();
      if (cycles == 0 && machine_.has_returned()) cycles = cycle_ + 1;
      if (tokens_.waiting() >
          std::max<uint64_t>(kMostTokensAhead, machine_.options.step_limit / 16)) {
        throw program_.error(RunError::Kind::step_limit, kNoNode,
                             fmt::format("{} tokens are waiting: a queue that grows for ever, or a "
                                         "long run that needs a higher --step-limit",
                                         tokens_.waiting()));
      }
    }
    if (!machine_.has_returned()) tokens_.fail_deadlock();
    Outcome outcome = machine_.finish(cycles);
    outcome.deepest_queue = tokens_.deepest_queue();
    return outcome;
  }

 private:
  void list(NodeId id) {
    if (!listed_[id]) candidates_.push_back(id);
    listed_[id] = true;
  }

  void fire_ready() {
    firing_.clear();
    for (const NodeId id : candidates_) {
      listed_[id] = false;
      if (tokens_.ready(id)) firing_.push_back(id);
    }
    candidates_.clear();
    machine_.count_firings(kFiringCost * firing_.size());
    // Within a cycle loads see the old memory, and a return sees the new.
    for (int turn = 0; turn < 3; ++turn) {
      for (const NodeId id : firing_) {
        const Op op = program_.code[id].op;
        if (turn == (is_return(op) ? 2 : is_store(op) ? 1 : 0)) fire(id);
      }
    }
  }

  void fire(NodeId id) {
    const int latency = machine_.options.latencies.of(*program_.graph.ops, program_.code[id].op);
    for (const Tokens::Token& token : tokens_.fire(id)) {
      (latency <= 1 ? made_ : late_[cycle_ + static_cast<uint64_t>(latency) - 1]).push_back(token);
    }
    list(id);
  }

  void deliver() {
    if (const auto due = late_.find(cycle_); due != late_.end()) {
      made_.insert(made_.end(), due->second.begin(), due->second.end());
      late_.erase(due);
    }
    for (const Tokens::Token& token : made_) {
      tokens_.deliver(token);
      for (const Wiring::Reader& reader : wiring_.readers[token.from]) list(reader.op);
    }
    made_.clear();
  }

  Machine& machine_;
  const Bytecode& program_;
  const Wiring& wiring_;
  Tokens tokens_;
  std::vector<NodeId> candidates_;
  std::vector<bool> listed_;
  std::vector<NodeId> firing_;
  std::vector<Tokens::Token> made_;
  std::map<uint64_t, std::vector<Tokens::Token>> late_;  // by the cycle at whose end they arrive
  uint64_t cycle_ = 0;
};

/// A fixed priority of the ops. Those at the end fire only when nothing else can.
struct FiringOrder {
  std::vector<NodeId> ops;
  std::string name;
};

Outcome run_in_order(Machine& machine, const Wiring& wiring, const std::vector<NodeId>& order) {
  Tokens tokens(machine, wiring);
  std::vector<uint32_t> rank(machine.program.size());
  std::vector<bool> listed(machine.program.size());
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> ready;
  const auto list = [&](NodeId id) {
    if (listed[id] || !tokens.ready(id)) return;
    listed[id] = true;
    ready.push(rank[id]);
  };
  const auto fire = [&](NodeId id) {
    machine.count_firings(kFiringCost);
    listed[id] = false;
    for (const Tokens::Token& token : tokens.fire(id)) {
      tokens.deliver(token);
      for (const Wiring::Reader& reader : wiring.readers[token.from]) list(reader.op);
    }
    list(id);
  };
  for (uint32_t i = 0; i < order.size(); ++i) rank[order[i]] = i;
  for (const NodeId id : order) list(id);
  std::vector<NodeId> batch;
  while (!ready.empty()) {
    // Once the queues are very long, every ready op gets a turn, which bounds the memory.
    const bool fair = tokens.waiting() > kMostTokensAhead;
    for (batch.clear(); !ready.empty() && (fair || batch.empty()); ready.pop()) {
      batch.push_back(order[ready.top()]);
    }
    for (const NodeId id : batch) fire(id);
  }
  if (!machine.has_returned()) tokens.fail_deadlock();
  return machine.finish(0);
}

/// First the stores lag, then the loads, then nothing in particular, then each access by itself.
FiringOrder firing_order(const Bytecode& program, const Wiring& wiring,
                         const std::vector<NodeId>& accesses, size_t number, uint64_t seed) {
  FiringOrder order{wiring.ops, "ops fire in a seeded order"};
  Random random(mix_bits(seed) + number);
  for (size_t i = order.ops.size(); i > 1; --i)
    std::swap(order.ops[i - 1], order.ops[random.below(i)]);
  const auto starve = [&](std::string_view who, auto&& chosen) {
    std::stable_partition(order.ops.begin(), order.ops.end(), std::not_fn(chosen));
    order.name = fmt::format("{} as late as possible", who);
  };
  if (number == 0) {
    starve("stores fire", [&](NodeId id) { return is_store(program.code[id].op); });
  } else if (number == 1) {
    starve("loads fire", [&](NodeId id) { return is_load(program.code[id].op); });
  } else if (number >= kOrdersOfLongRun && number - kOrdersOfLongRun < accesses.size()) {
    const NodeId victim = accesses[number - kOrdersOfLongRun];
    starve(program.describe(victim) + " fires", [&](NodeId id) { return id == victim; });
  }
  return order;
}

/// The loads and stores to starve one at a time: all of them, or a seeded sample.
std::vector<NodeId> accesses_to_starve(const Bytecode& program, const Wiring& wiring,
                                       uint64_t seed) {
  std::vector<NodeId> accesses;
  for (const NodeId id : wiring.ops) {
    if (Access::is_one(program.code[id].op)) accesses.push_back(id);
  }
  for (Random random(seed); accesses.size() > kMostStarvedAlone; accesses.pop_back()) {
    accesses[random.below(accesses.size())] = accesses.back();
  }
  return accesses;
}

}  // namespace

Outcome run_steering(const Bytecode& program, const Arguments& arguments,
                     const RunOptions& options) {
  const Wiring wiring(program);
  Machine first(program, arguments, options);
  Outcome earliest = Earliest(first, wiring).run();

  const std::vector<NodeId> accesses = accesses_to_starve(program, wiring, options.seed);
  size_t orders = std::max<size_t>(options.firing_orders, kOrdersOfLongRun + accesses.size());
  if (earliest.firings > kLongRun) orders = kOrdersOfLongRun;
  for (size_t number = 0; number < orders && options.firing_orders > 0; ++number) {
    const FiringOrder order = firing_order(program, wiring, accesses, number, options.seed);
    Machine machine(program, arguments, options);
    Outcome outcome;
    try {
      outcome = run_in_order(machine, wiring, order.ops);
    } catch (const RunError& error) {
      throw RunError(error.kind, fmt::format("{} (when {})", error.what(), order.name));
    }
    if (const auto difference = first_difference(outcome, earliest)) {
      throw program.error(RunError::Kind::race, kNoNode,
                          fmt::format("the result depends on the firing order; when {}, {}",
                                      order.name, *difference));
    }
  }
  return earliest;
}

}  // namespace graft
