#include "interp/made_up.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "engine/analysis/alias_sets.h"
#include "interp/program.h"

namespace graft {
namespace {

using BranchCounts = std::vector<std::array<uint64_t, 2>>;

// Most runs reach everything early, and need not be run to their end again.
constexpr uint64_t kGlanceFirings = 100'000;
constexpr uint64_t kWholeRunFirings = 100'000'000;

/// A store to null stands for `abort` and its like, which no run should reach.
bool should_store(const Graph& graph, NodeId id) {
  if (!is_store(graph[id].op)) return graph.info(id).writes;
  Value address = graph.operand(id, 1);
  while (graph.op(address) == Op::constant || graph.op(address) == Op::grant_predicate)
    address = graph.operand(address.node(), 0);
  return address.is_wire() || graph.immediate(address).kind != Immediate::Kind::global ||
         !is_null(graph.globals[graph.immediate(address).bits]);
}

NodeId end_of_block(const Graph& graph, NodeId id) {
  while (id + 1 < graph.size() && graph[id + 1].op != Op::block) ++id;
  return id;
}

std::vector<NodeId> targets_of(const Graph& graph, NodeId branch) {
  std::vector<NodeId> targets;
  for (const Value value : graph.operands(branch)) {
    if (graph.op(value) == Op::block) targets.push_back(value.node());
  }
  return targets;
}

/// The blocks that a run entered follow from the ways that its branches took.
std::set<NodeId> entered_blocks(const Graph& graph, const BranchCounts& counts) {
  std::set<NodeId> entered{0};
  for (std::vector<NodeId> pending{0}; !pending.empty();) {
    const NodeId end = end_of_block(graph, pending.back());
    pending.pop_back();
    const std::vector<NodeId> targets = targets_of(graph, end);
    for (size_t arm = 0; arm < targets.size(); ++arm) {
      if ((targets.size() == 1 || counts[end][arm] > 0) && entered.insert(targets[arm]).second)
        pending.push_back(targets[arm]);
    }
  }
  return entered;
}

/// Walks the blocks depth first. An edge to one that is on the path closes a loop.
IdleNodes idle_in_blocks(const Graph& graph, const BranchCounts& counts) {
  const std::set<NodeId> entered = entered_blocks(graph, counts);
  IdleNodes idle;
  std::set<NodeId> went_round;
  std::set<NodeId> seen{0};
  std::set<NodeId> on_path{0};
  for (std::vector<std::pair<NodeId, size_t>> path{{0, 0}}; !path.empty();) {
    const NodeId block = path.back().first;
    const size_t arm = path.back().second++;
    const NodeId end = end_of_block(graph, block);
    const std::vector<NodeId> targets = targets_of(graph, end);
    if (arm == targets.size()) {
      for (NodeId id = block; id < end && !entered.contains(block); ++id) {
        if (should_store(graph, id)) idle.stores.insert(id);
      }
      on_path.erase(block);
      path.pop_back();
    } else if (on_path.contains(targets[arm])) {
      const bool is_taken = targets.size() == 1 ? entered.contains(block) : counts[end][arm] > 0;
      (is_taken ? went_round : idle.loops).insert(targets[arm]);
    } else if (seen.insert(targets[arm]).second) {
      on_path.insert(targets[arm]);
      path.emplace_back(targets[arm], 0);
    }
  }
  for (const NodeId header : went_round) idle.loops.erase(header);
  return idle;
}

IdleNodes idle_in_dataflow(const Graph& graph, const std::vector<uint64_t>& acts) {
  IdleNodes idle;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (acts[id] > 0) continue;
    const bool repeats = graph[id].op == Op::prev || graph[id].op == Op::loop_control;
    if (repeats && graph.form == Form::predicate) idle.loops.insert(id);
    if (should_store(graph, id)) idle.stores.insert(id);
  }
  return idle;
}

}  // namespace

bool IdleNodes::keep_common(const IdleNodes& other) {
  return std::erase_if(loops, [&](NodeId id) { return !other.loops.contains(id); }) +
             std::erase_if(stores, [&](NodeId id) { return !other.stores.contains(id); }) >
         0;
}

IdleNodes idle_nodes(const Interpreter& interpreter, const Arguments& arguments,
                     uint64_t step_limit) {
  const Graph& graph = interpreter.program().source;
  const bool has_blocks = graph.form == Form::control_flow;
  BranchCounts counts(graph.size());
  Activity activity;
  RunOptions options{.step_limit = step_limit, .firing_orders = 0, .branches = &counts};
  if (!has_blocks) options.activity = &activity;
  try {
    interpreter.run(arguments, options);
  } catch (const RunError&) {
    // What acted until then counts. It is for the check to report a fault.
  }
  return has_blocks ? idle_in_blocks(graph, counts)
                    : idle_in_dataflow(graph, activity.acts_of(graph));
}

std::vector<std::string> never_acted(const Graph& graph, std::span<const Run> runs) {
  if (runs.empty()) return {};
  const Interpreter interpreter(graph);
  std::optional<IdleNodes> never;
  for (const bool is_glance : {true, false}) {
    for (const Run& run : runs) {
      if (never && never->empty()) return {};
      const bool is_partial = run.expected && run.expected->is_partial;
      const uint64_t whole = is_partial ? run.expected->firings : kWholeRunFirings;
      try {
        const IdleNodes idle =
            idle_nodes(interpreter, run.arguments, is_glance ? kGlanceFirings : whole);
        never ? void(never->keep_common(idle)) : void(never = idle);
      } catch (const Error&) {
        return {};  // the check says which run does not suit the graph
      }
    }
  }
  assert(never);
  std::vector<std::string> names;
  const auto name = [&](std::string_view noun, uint32_t line) {
    const std::string text =
        line == 0 ? fmt::format("a {}", noun) : fmt::format("the {} on line {}", noun, line);
    if (std::ranges::count(names, text) == 0) names.push_back(text);
  };
  for (const NodeId id : never->loops)
    name("loop", graph[graph[id].op == Op::block ? end_of_block(graph, id) : id].line);
  for (const NodeId id : never->stores) name("store", graph[id].line);
  return names;
}

}  // namespace graft
