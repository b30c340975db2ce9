#include "engine/analysis/alias_sets.h"

#include "engine/analysis/users.h"

namespace graft {
namespace {

ArraySet only(uint64_t array) { return ArraySet{1} << (array % 64); }

/// Whether an address that the op gives points where one of its operands does.
bool passes_address(const OpInfo& info) {
  return !info.reads && (is_shared(info.result) || info.result == Sort::address);
}

}  // namespace

AliasSets::AliasSets(const Graph& graph, const Aliasing& assumed)
    : graph_(graph), aliasing_(assumed), sets_(graph.size()) {
  const Users users(graph);
  std::vector<NodeId> pending;
  const auto widen = [&](NodeId id, ArraySet set) {
    if ((set & ~sets_[id]) == 0 || !graph[id].type.is_address()) return;
    sets_[id] |= set;
    pending.push_back(id);
  };
  const auto pass_on = [&](NodeId id) {
    const bool branch = graph[id].op == Op::br || graph[id].op == Op::cond_br;
    if (!branch && !passes_address(graph.info(id))) return;
    NodeId target = branch ? kNoNode : id;
    for (const Value value : graph.operands(id)) {
      if (branch && graph.op(value) == Op::block) {
        target = value.node();
      } else if (target != kNoNode) {
        widen(branch ? ++target : target, behind(value));
      }
    }
  };
  uint64_t next_local = graph.arguments.size() + graph.globals.size();
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::alloca_) {
      widen(id, only(next_local++));
    } else if (graph[id].op != Op::block_argument && !passes_address(graph.info(id))) {
      widen(id, kAnyArray);
    }
    pass_on(id);
  }
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    for (const NodeId user : users.of(id)) pass_on(user);
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph.info(id).writes) written_ |= touched_by(id);
  }
}

ArraySet AliasSets::behind(Value address) const {
  if (address.is_wire()) return sets_[address.node()];
  const Immediate& immediate = graph_.immediate(address);
  if (immediate.kind == Immediate::Kind::global) {
    return only(graph_.arguments.size() + immediate.bits);
  }
  if (immediate.kind != Immediate::Kind::argument ||
      !graph_.arguments[immediate.bits].is_address()) {
    return 0;
  }
  return aliasing_.may_overlap ? kAnyArray : only(immediate.bits);
}

ArraySet AliasSets::touched_by(NodeId id) const {
  if (!graph_.info(id).accesses_memory()) return 0;
  const Op op = graph_[id].op;
  if (op == Op::unknown) return kAnyArray;
  ArraySet set = 0;
  if (is_load(op) || is_store(op)) {
    set = behind(graph_.operand(id, is_store(op) ? 1 : 0));
  } else {
    for (const Value value : graph_.operands(id)) set |= behind(value);
  }
  return set == 0 ? kAnyArray : set;
}

bool AliasSets::conflict(NodeId a, NodeId b) const {
  return (graph_.info(a).writes || graph_.info(b).writes) && (touched_by(a) & touched_by(b)) != 0;
}

}  // namespace graft
