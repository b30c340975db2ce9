#include "engine/rewrite/example.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/graph/netlist.h"
#include "engine/rules/expression.h"

namespace graft {
namespace {

/// Compares two graphs from their pinned ops down. Two values are alike if their ops and operands
/// are, in either order where the op commutes; around a cycle they are alike unless shown not to
/// be.
class Bisimulation {
 public:
  Bisimulation(const Graph& got, const Graph& wanted) : got_(got), wanted_(wanted) {}

  bool holds() {
    const std::vector<NodeId> ours = pinned(got_);
    const std::vector<NodeId> theirs = pinned(wanted_);
    return computing_ops(got_) == computing_ops(wanted_) &&
           std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                      [&](NodeId a, NodeId b) { return alike(Value::wire(a), Value::wire(b)); });
  }

 private:
  static std::vector<NodeId> pinned(const Graph& graph) {
    std::vector<NodeId> ids;
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph.info(id).pinned) ids.push_back(id);
    }
    return ids;
  }

  static ptrdiff_t computing_ops(const Graph& graph) {
    return std::count_if(graph.nodes.begin(), graph.nodes.end(), [](const Node& node) {
      return !is_wiring(node.op) && node.op != Op::input && node.op != Op::constant;
    });
  }

  /// Where an op needs a wire, a constant and an immediate are two spellings of one thing.
  static Value operand_of(const Graph& graph, NodeId id, size_t index) {
    const auto operands = graph.operands(id);
    const Value value = operands[index];
    const bool only_wire =
        !graph.info(id).wireless && std::all_of(operands.begin(), operands.end(), [&](Value other) {
          return other == value || !other.is_wire();
        });
    const bool needs_wire = only_wire || !graph.info(id).slot(index).folds;
    return graph.op(value) == Op::constant && needs_wire ? graph.operand(value.node(), 0) : value;
  }

  bool alike(Value a, Value b) {
    if (!a.is_wire() || !b.is_wire()) {
      if (a.is_wire() || b.is_wire()) return false;
      Immediate literal = wanted_.immediate(b);
      literal.type = {};
      return equals_literal(got_.immediate(a), literal);
    }
    if (different_.contains({a, b})) return false;
    if (!assumed_.emplace(a, b).second) return true;
    const Node& node = got_[a.node()];
    const Node& other = wanted_[b.node()];
    const Pairs before = assumed_;
    const bool commutes = got_.info(a.node()).commutes && node.operand_count >= 2;
    for (size_t swapped = 0; swapped < (commutes ? 2 : 1); ++swapped) {
      bool same = node.op == other.op && node.operand_count == other.operand_count;
      for (size_t i = 0; same && i < node.operand_count; ++i) {
        same = alike(operand_of(got_, a.node(), i),
                     operand_of(wanted_, b.node(), i < 2 ? i ^ swapped : i));
      }
      if (same) return true;
      assumed_ = before;
    }
    different_.emplace(a, b);
    return false;
  }

  using Pairs = std::set<std::pair<Value, Value>>;
  const Graph& got_;
  const Graph& wanted_;
  Pairs assumed_;
  Pairs different_;
};

}  // namespace

bool same_netlist(const Graph& got, const Graph& wanted) {
  return Bisimulation(got, wanted).holds();
}

ExampleResult run_example(const Example& example, Rewriter& rewriter, const Phase* phase) {
  ExampleResult result;
  Graph graph = example.before;
  graph.older_dialect = phase != nullptr && phase->name == kUpgradePhase;
  const auto fail = [&](const std::string& cause) {
    result.fault = example.place.source->describe(
        example.place.offset, fmt::format("example '{}' fails: {}", example.name, cause));
  };
  try {
    result.stats = rewriter.rewrite(graph, phase);
  } catch (const Error& error) {
    fail(error.what());
    return result;
  }
  if (example.after.size() != 0 && !same_netlist(graph, example.after)) {
    fail("the rules do not give the graph that it expects");
    *result.fault += fmt::format("\n  expected:\n{}  but got:\n{}",
                                 netlist_text(example.after, "    "), netlist_text(graph, "    "));
    result.fault->pop_back();
  }
  return result;
}

}  // namespace graft
