#include "engine/graph/graph.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>

#include "engine/graph/loop_control.h"
#include "support/parallel.h"

namespace graft {
namespace {

/// The operands of one node that are immediates and must become wires.
bool needs_wire(const Graph& graph, NodeId id, size_t index) {
  const auto operands = graph.operands(id);
  if (operands[index].is_wire() || is_direct_argument(graph, id, operands[index])) return false;
  if (!graph.info(id).slot(index).folds) return true;
  if (graph.info(id).wireless || index != 0) return false;
  for (size_t other = 1; other < operands.size(); ++other) {
    if (operands[other].is_wire() || !graph.info(id).slot(other).folds) return false;
  }
  return true;
}

bool is_legal(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  const auto operands = graph.operands(id);
  if (graph.form == Form::predicate && parent_says_once(graph, id) != (node.runs_once != 0)) {
    return false;
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_wire() ? node.op == Op::prev && graph.form == Form::predicate &&
                                    graph.op(operands[i]) == Op::prev
                              : needs_wire(graph, id, i)) {
      return false;
    }
  }
  return true;
}

bool is_legal(const Graph& graph) {
  std::atomic<bool> legal = true;
  for_each_run(graph.size(), [&](size_t, NodeId begin, NodeId end) {
    for (NodeId id = begin; id < end; ++id) {
      if (!is_legal(graph, id)) legal = false;
    }
  });
  return legal;
}

/// Copies the graph, and puts each new node directly before the one that needs it.
class Legalizer {
 public:
  explicit Legalizer(const Graph& graph) : old_(graph), new_(graph.empty_copy()) {}

  Graph run() {
    // Operands name old nodes until all are copied, except those listed in `fresh_`.
    std::vector<NodeId> moved(old_.size());
    for (NodeId id = 0; id < old_.size(); ++id) moved[id] = copy(id);
    std::sort(fresh_.begin(), fresh_.end());
    for (NodeId id = 0; id < new_.size(); ++id) {
      const auto operands = new_.operands(id);
      for (size_t i = 0; i < operands.size(); ++i) {
        if (operands[i].is_wire() && !std::ranges::binary_search(fresh_, std::pair(id, i))) {
          operands[i] = Value::wire(moved[operands[i].node()]);
        }
      }
    }
    return separate_prevs(std::move(new_));
  }

 private:
  NodeId copy(NodeId id) {
    const Node& node = old_[id];
    if (node.op == Op::block) constants_.clear();  // those of another block may not dominate
    std::vector<Value> operands(old_.operands(id).begin(), old_.operands(id).end());
    std::vector<size_t> made;
    for (size_t i = 0; i < operands.size(); ++i) {
      const bool parent = old_.info(id).parent == i && old_.form == Form::predicate;
      const Value wire = parent                    ? parent_for(id)
                         : needs_wire(old_, id, i) ? wire_for(id, operands[i])
                                                   : Value();
      if (!wire) continue;
      operands[i] = wire;
      made.push_back(i);
    }
    const NodeId added = new_.add_like(node, operands).node();
    for (const size_t i : made) fresh_.emplace_back(added, i);
    if (node.op == Op::constant) constants_.emplace(operands[0], Value::wire(added));
    return added;
  }

  Value wire_for(NodeId user, Value immediate) {
    const Type type = old_.type(immediate);
    const uint32_t line = old_[user].line;
    if (old_.form != Form::steering) {
      const auto [entry, missing] = constants_.try_emplace(immediate);
      if (missing) entry->second = new_.add(Op::constant, type, {immediate}, line);
      return entry->second;
    }
    const auto operands = old_.operands(user);
    const auto pace = std::find_if(operands.begin(), operands.end(), std::mem_fn(&Value::is_wire));
    const Op op = old_[user].op;
    if (op == Op::loop_control || op == Op::carry || op == Op::invariant || op == Op::merge ||
        op == Op::prev || pace == operands.end()) {
      old_.fail(user, old_.op_name(user) + " has an immediate where it needs a stream of tokens");
    }
    return new_.add(Op::order, type, {*pace, immediate}, line);
  }

  /// A new parent for a loop_control, or no value if its own will do.
  Value parent_for(NodeId id) {
    const Value parent = old_.operand(id, old_.info(id).parent.value());
    const uint32_t line = old_[id].line;
    if (old_[id].runs_once != 0) {
      if (!old_.is_constant(parent)) {
        old_.fail(id, "a loop_control that runs once has lost its constant parent");
      }
      return parent.is_wire() ? Value()
                              : new_.add(Op::grant_always, Type::boolean(), {parent}, line);
    }
    if (!old_.is_constant(parent)) return {};
    // A constant parent would say that the loop runs once.
    const Value constant = wire_for(id, old_.constant_behind(parent));
    const Value hidden = new_.add(Op::phi, Type::boolean(), {constant}, line);
    fresh_.emplace_back(hidden.node(), 0);
    return hidden;
  }

  /// A route cannot start at a reserve, so a phi passes its value on.
  static Graph separate_prevs(Graph graph) {
    if (graph.form != Form::predicate) return graph;
    std::map<Value, Value> passed;
    for (NodeId id = 0, end = graph.size(); id < end; ++id) {
      for (size_t i = 0; graph[id].op == Op::prev && i < graph[id].operand_count; ++i) {
        const Value feed = graph.operand(id, i);
        if (graph.op(feed) != Op::prev) continue;
        const auto [entry, missing] = passed.try_emplace(feed);
        if (missing) entry->second = graph.add(Op::phi, graph.type(feed), {feed}, graph[id].line);
        graph.operands(id)[i] = entry->second;
      }
    }
    return graph;
  }

  const Graph& old_;
  Graph new_;
  std::map<Value, Value> constants_;
  std::vector<std::pair<NodeId, size_t>> fresh_;  // the operands that already name new nodes
};

}  // namespace

bool is_direct_argument(const Graph& graph, NodeId user, Value operand) {
  const Op op = graph[user].op;
  return (graph.form == Form::control_flow ? op != Op::constant : op == Op::unknown) &&
         graph.is_argument(operand);
}

void legalize(Graph& graph) {
  if (!is_legal(graph)) graph = Legalizer(graph).run();
}

}  // namespace graft
