#include "prover/proof/sides.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/graph/expand.h"
#include "support/error.h"

namespace graft::prover {
namespace {

ItemId forwarded(const Instance& instance, ItemId item) {
  for (const auto& [from, to] : instance.replacements) {
    if (from == item) return to;
  }
  return item;
}

/// The ops after the rewrite, in the order that the engine gives them: new accesses stand where
/// the last matched one did.
std::optional<std::vector<InstanceOp>> ops_after(const Instance& instance) {
  std::vector<InstanceOp> waiting;
  ItemId last_access = kNoVariable;
  for (const InstanceOp& op : instance.matched) {
    if (instance.info(op).accesses_memory()) last_access = forwarded(instance, op.results[0]);
    if (op.results.size() > 1 || !instance.is_replaced(op)) waiting.push_back(op);
  }
  waiting.insert(waiting.end(), instance.made.begin(), instance.made.end());
  std::stable_partition(waiting.begin(), waiting.end(),
                        [&](const InstanceOp& op) { return op.results[0] != last_access; });
  std::erase_if(waiting, [&](const InstanceOp& op) {
    return std::ranges::all_of(
        op.results, [&](ItemId result) { return forwarded(instance, result) != result; });
  });
  std::set<ItemId> missing;
  for (const InstanceOp& op : waiting) missing.insert(op.results.begin(), op.results.end());
  std::vector<InstanceOp> ordered;
  while (!waiting.empty()) {
    const auto next = std::ranges::find_if(waiting, [&](const InstanceOp& op) {
      return op.op == Op::prev || std::ranges::none_of(op.operands, [&](ItemId id) {
               return missing.contains(forwarded(instance, id));
             });
    });
    if (next == waiting.end()) return std::nullopt;
    for (const ItemId result : next->results) missing.erase(result);
    ordered.push_back(std::move(*next));
    waiting.erase(next);
  }
  return ordered;
}

/// The results that are new, or that depend on a replaced value or on memory.
std::set<ItemId> touched_items(const Instance& instance) {
  std::set<ItemId> touched;
  for (const auto& replacement : instance.replacements) touched.insert(replacement.first);
  for (const InstanceOp& op : instance.made) touched.insert(op.results.begin(), op.results.end());
  for (size_t known = 0; std::exchange(known, touched.size()) != touched.size();) {
    for (const InstanceOp& op : instance.matched) {
      if (instance.info(op).accesses_memory() ||
          std::ranges::any_of(op.operands, [&](ItemId id) { return touched.contains(id); })) {
        touched.insert(op.results.begin(), op.results.end());
      }
    }
  }
  return touched;
}

/// Replaces each node by the steps of its op's body, if it has one.
void take_apart(Side& side) {
  const Graph& whole = side.graph;
  const auto has_body = [&](const Node& node) { return !(*whole.ops)[node.op].body.empty(); };
  if (std::ranges::none_of(whole.nodes, has_body)) return;
  Expansion expansion = expand_defined_ops(whole);
  const std::vector<NodeId>& origin = expansion.origin;
  const auto first_step = [&](NodeId id) {
    return static_cast<NodeId>(std::lower_bound(origin.begin(), origin.end(), id) - origin.begin());
  };
  for (Value& value : side.values) {
    if (!value.is_wire()) continue;
    const NodeId owner = whole.owner(value.node());
    value = Value::wire(first_step(owner) + whole.info(owner).output(value.node() - owner));
  }
  const std::vector<size_t> ops = std::exchange(side.op_of_node, {});
  const std::vector<std::string> names = std::exchange(side.names, {});
  for (NodeId id = 0; id < origin.size(); ++id) {
    side.op_of_node.push_back(ops[origin[id]]);
    side.names.push_back(fmt::format("{}_{}", names[origin[id]], id - first_step(origin[id])));
  }
  side.graph = std::move(expansion.graph);
}

Side make_side(const Instance& instance, std::span<const ItemId> arguments,
               std::vector<InstanceOp> ops, bool after) {
  Side side{Graph(instance.ops), std::vector<Value>(instance.items.size()), std::move(ops)};
  side.graph.form = instance.flow == Flow::tokens ? Form::steering : Form::predicate;
  for (const ItemId id : arguments)
    side.values[id] = side.graph.add_argument(instance.items[id].type);
  append_ops(instance, side.ops,
             std::span(instance.replacements).first(after ? instance.replacements.size() : 0),
             side.graph, side.values);
  const std::set<ItemId> touched = after ? touched_items(instance) : std::set<ItemId>();
  for (size_t index = 0; index < side.ops.size(); ++index) {
    for (const ItemId result : side.ops[index].results) {
      side.op_of_node.push_back(index);
      side.names.push_back(fmt::format("{}{}", touched.contains(result) ? "new" : "old", result));
    }
  }
  take_apart(side);
  return side;
}

}  // namespace

std::optional<Sides> sides_of(const Instance& instance) {
  std::optional<std::vector<InstanceOp>> after = ops_after(instance);
  if (!after) return std::nullopt;
  std::vector<ItemId> arguments;
  for (ItemId id = 0; id < instance.items.size(); ++id) {
    const Item& item = instance.items[id];
    if (item.is_given() || item.kind == Item::Kind::computed) arguments.push_back(id);
  }
  try {
    return Sides{arguments, make_side(instance, arguments, instance.matched, false),
                 make_side(instance, arguments, std::move(*after), true)};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace graft::prover
