#include "engine/analysis/alias_sets.h"

#include <cassert>
#include <set>

#include "engine/analysis/users.h"

namespace graft {
namespace {

ArraySet only(uint64_t array) { return ArraySet{1} << (array % 64); }

/// Whether an address that the op gives points where one of its operands does.
bool passes_address(const OpInfo& info) {
  return !info.reads && (is_shared(info.result) || info.result == Sort::address);
}

bool has_promise(const Aliasing& assumed, size_t argument) {
  return argument < assumed.restricted.size() && assumed.restricted[argument];
}

Symbol access_type(const Aliasing& assumed, size_t argument) {
  return argument < assumed.access_types.size() ? assumed.access_types[argument] : Symbol();
}

/// Whether the caller can pass an address in it, of an element that changes.
bool is_reachable(const Global& global) {
  return global.count > 0 && global.storage != Global::Storage::local &&
         global.storage != Global::Storage::constant;
}

}  // namespace

bool can_overlap(const Graph& graph, size_t a, size_t b) {
  if (a >= b) return a == b || can_overlap(graph, b, a);
  const Aliasing& assumed = graph.aliasing;
  const size_t arguments = graph.arguments.size();
  assert(b < arguments + graph.globals.size());
  if (!assumed.may_overlap || a >= arguments || has_promise(assumed, a)) return false;
  if (b >= arguments) return is_reachable(graph.globals[b - arguments]);
  const Symbol ours = access_type(assumed, a);
  const Symbol theirs = access_type(assumed, b);
  return !has_promise(assumed, b) && (ours == theirs || ours == Symbol() || theirs == Symbol());
}

size_t array_number(const Graph& graph, const Immediate& array) {
  assert(array.kind == Immediate::Kind::argument || array.kind == Immediate::Kind::global);
  return array.bits + (array.kind == Immediate::Kind::global ? graph.arguments.size() : 0);
}

bool is_private(const Graph& graph, size_t array) {
  if (array < graph.arguments.size()) return has_promise(graph.aliasing, array);
  return graph.globals[array - graph.arguments.size()].storage == Global::Storage::local;
}

bool lets_address_out(Op op, const OpInfo& info, size_t operand) {
  if (is_store(op)) return operand == 0;
  if (is_load(op) || is_return(op) || op == Op::icmp || op == Op::br || op == Op::cond_br)
    return false;
  return info.writes || !passes_address(info);
}

// Overlap is not transitive: two globals are apart although one argument can point into either. So
// each group in which all can overlap gets a bit, and two sets then meet just if `can_overlap`.
void AliasSets::join_overlapping(const Aliasing& assumed, uint64_t next_bit) {
  const size_t arguments = graph_.arguments.size();
  std::vector<size_t> open;
  for (size_t a = 0; a < arguments; ++a) {
    if (graph_.arguments[a].is_address() && !has_promise(assumed, a)) open.push_back(a);
  }
  std::set<uint32_t> types;
  for (const size_t first : open) {
    const Symbol type = access_type(assumed, first);
    if (!types.insert(type.id()).second) continue;
    ArraySet shared = only(next_bit++);
    for (size_t g = 0; g < graph_.globals.size(); ++g) {
      if (!is_reachable(graph_.globals[g])) continue;
      named_[arguments + g] |= only(next_bit);
      shared |= only(next_bit++);
    }
    for (const size_t a : open) {
      const Symbol own = access_type(assumed, a);
      if (own == type || own == Symbol()) named_[a] |= shared;
    }
  }
}

AliasSets::AliasSets(const Graph& graph, const Aliasing& assumed)
    : graph_(graph), named_(graph.arguments.size() + graph.globals.size()), sets_(graph.size()) {
  const size_t arguments = graph.arguments.size();
  for (size_t array = 0; array < named_.size(); ++array) {
    if (array >= arguments || graph.arguments[array].is_address()) named_[array] = only(array);
  }
  if (assumed.may_overlap) join_overlapping(assumed, named_.size());
  ArraySet promised = 0;
  ArraySet open = 0;
  for (size_t array = 0; array < named_.size(); ++array) {
    const bool is_kept = array < arguments ? has_promise(assumed, array) : is_private(graph, array);
    (is_kept ? promised : open) |= named_[array];
  }

  const Users users(graph);
  std::vector<NodeId> pending;
  const auto widen = [&](NodeId id, ArraySet set) {
    if ((set & ~sets_[id]) == 0 || !graph[id].type.is_address()) return;
    sets_[id] |= set;
    pending.push_back(id);
  };
  const auto pass_on = [&](NodeId id) {
    if (graph[id].op == Op::br || graph[id].op == Op::cond_br) {
      graph.for_each_passed(id, [&](Value value, NodeId to) { widen(to, behind(value)); });
    } else if (passes_address(graph.info(id))) {
      for (const Value value : graph.operands(id)) widen(id, behind(value));
    }
  };
  const auto settle = [&] {
    while (!pending.empty()) {
      const NodeId id = pending.back();
      pending.pop_back();
      for (const NodeId user : users.of(id)) pass_on(user);
    }
  };
  // Local arrays take their bits from the top, away from those of the groups.
  uint64_t next_local = 63;
  std::vector<NodeId> unknown;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::alloca_) {
      open |= only(next_local);
      widen(id, only(next_local--));
    } else if (graph[id].type.is_address() && graph[id].op != Op::block_argument &&
               !passes_address(graph.info(id))) {
      unknown.push_back(id);
    }
    pass_on(id);
  }
  settle();
  // An address of unknown origin can be in any array but the private ones.
  for (NodeId id = 0; id < graph.size() && promised != 0 && !unknown.empty(); ++id) {
    const auto operands = graph.operands(id);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (lets_address_out(graph[id].op, graph.info(id), i)) open |= behind(operands[i]);
    }
  }
  for (const NodeId id : unknown) widen(id, ~promised | open);
  settle();
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph.info(id).writes) written_ |= touched_by(id);
  }
}

ArraySet AliasSets::behind(Value address) const {
  if (address.is_wire()) return sets_[address.node()];
  const Immediate& immediate = graph_.immediate(address);
  const bool is_named =
      immediate.kind == Immediate::Kind::global || immediate.kind == Immediate::Kind::argument;
  return is_named ? named_[array_number(graph_, immediate)] : 0;
}

ArraySet AliasSets::touched_by(NodeId id) const {
  if (!graph_.info(id).accesses_memory()) return 0;
  const Op op = graph_[id].op;
  if (op == Op::unknown) return kAnyArray;
  ArraySet set = 0;
  if (Access::is_one(op)) {
    set = behind(Access(graph_, id).base());
  } else {
    for (const Value value : graph_.operands(id)) set |= behind(value);
  }
  return set == 0 ? kAnyArray : set;
}

bool AliasSets::conflict(NodeId a, NodeId b) const {
  return (graph_.info(a).writes || graph_.info(b).writes) && (touched_by(a) & touched_by(b)) != 0;
}

}  // namespace graft
