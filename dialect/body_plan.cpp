#include "dialect/body_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "dialect/dialect.h"
#include "dialect/neura_syntax.h"
#include "engine/graph/loop_control.h"
#include "support/parallel.h"

namespace graft::mlir {
namespace {

std::string attribute_text(const Immediate& immediate,
                           const std::vector<std::string>& array_names) {
  switch (immediate.kind) {
    case Immediate::Kind::argument:
      return fmt::format("\"{}{}\"", kArgumentPrefix, immediate.bits);
    case Immediate::Kind::global:
      return array_names.at(immediate.bits);
    case Immediate::Kind::keyword:
      return quote(immediate.keyword().text());
    default:
      return typed_number_text(immediate);
  }
}

}  // namespace

BodyPlan::BodyPlan(const Graph& written, const Mapping* placed, const KeptHeader& kept)
    : graph(written), mapping(placed), header(kept), is_used_(written.size()) {
  if (mapping != nullptr && (graph.form != (mapping->ii == 0 ? Form::steering : Form::predicate) ||
                             mapping->placements.size() != graph.size())) {
    graph.fail(kNoNode, "cannot write the graph: the mapping is not one of this graph");
  }
  std::vector<std::string> array_names;
  for (const Global& array : graph.globals) {
    if (std::count(header.symbols.begin(), header.symbols.end(), array.name) != 0) {
      array_names.push_back(symbol_text(array.name));
      continue;
    }
    array_names.push_back(fmt::format("\"{}{}\"", kArrayPrefix, own_arrays.size()));
    own_arrays.push_back(&array);
  }
  for (const Immediate& immediate : graph.immediates()) {
    immediates.push_back(attribute_text(immediate, array_names));
    note_type(immediate.type);
  }
  for_each_run(graph.size(), [&](size_t, NodeId begin, NodeId end) {
    for (NodeId id = begin; id < end; ++id) check(id);
  });
  for (NodeId id = 0; id < graph.size() && graph.form == Form::steering; ++id) {
    for (const Value value : graph.operands(id)) {
      if (value.is_wire() && graph[id].op != Op::result) is_used_[value.node()] = true;
    }
  }
  number_nodes();
}

void BodyPlan::refuse(NodeId id, std::string_view why) const {
  graph.fail(id, fmt::format("cannot write the graph: {} {}", graph.op_name(id), why));
}

void BodyPlan::note_type(Type type) {
  const bool simple = type.bits() < kSimpleTypes;
  if (simple && simple_types_[type.bits()] != nullptr) return;
  const auto [entry, added] = types_.try_emplace(type.bits());
  if (!added) return;
  TypeText& text = entry->second;
  text.plain = type.text();
  text.wire = graph.form == Form::predicate ? "!neura.data<" + text.plain + ", i1>" : text.plain;
  if (simple) simple_types_[type.bits()] = &text;
}

void BodyPlan::check(NodeId id) const {
  const Node& node = graph[id];
  if (node.op == Op::dead || node.op == Op::result) return;
  const OpInfo& info = graph.info(id);
  const auto operands = graph.operands(id);
  if (!belongs_to(node.op, graph.form)) {
    refuse(id, fmt::format("does not belong in {} form", form_name(graph.form)));
  }
  if (!info.takes(operands.size())) refuse(id, "has the wrong number of operands");
  if (info.results > 1 && printed_results(id) != info.results) refuse(id, "lacks a result");
  bool has_wire = operands.empty() || info.wireless;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Value operand = operands[i];
    if (!operand) refuse(id, "lacks an operand");
    if (operand.is_wire()) check_wire(id, operand);
    if (operand.is_wire() || is_direct_argument(graph, id, operand)) {
      has_wire = true;
    } else if (!info.slot(i).folds) {
      refuse(id, fmt::format("needs a wire as operand {}", i));
    }
  }
  if (!has_wire) refuse(id, "needs one operand that is a wire");
  if (graph.form == Form::predicate && parent_says_once(graph, id) != (node.runs_once != 0)) {
    refuse(id, "has a parent that does not say whether it runs once");
  }
  if (mapping != nullptr && !is_wiring(node.op) && mapping->placements[id].tile < 0 &&
      !is_on_every_tile(id)) {
    refuse(id, "has no tile");
  }
}

void BodyPlan::check_wire(NodeId id, Value wire) const {
  const Op op = graph[id].op;
  const NodeId source = wire.node();
  if (source >= graph.size() || graph[source].op == Op::dead) refuse(id, "uses a removed op");
  if (source >= id && op != Op::prev && graph.form != Form::control_flow) {
    refuse(id, "comes before its operand");
  }
  if (op == Op::constant || op == Op::initial) refuse(id, "has a wire as its value");
  const Op source_op = graph[source].op;
  if (graph.ops->gives_store(source_op) && graph.form != Form::steering)
    refuse(id, "uses the result of a store");
  if (mapping != nullptr && op == Op::prev && source_op == Op::prev) {
    refuse(id, "is fed by a reserve");
  }
}

std::string BodyPlan::source_name(NodeId id) const {
  if (!is_on_every_tile(id)) return fmt::format("%{}", numbers[id]);
  return fmt::format("{}{}", kArgumentPrefix, graph.immediate(graph.operand(id, 0)).bits);
}

size_t BodyPlan::printed_results(NodeId id) const {
  const Node& node = graph[id];
  if (node.type.is_none() || is_return(node.op)) return 0;
  if (graph.ops->gives_store(node.op)) return is_used_[id] ? 1 : 0;
  NodeId end = id + 1;
  while (end < graph.size() && graph[end].op == Op::result) ++end;
  return end - id;
}

void BodyPlan::number_nodes() {
  numbers.resize(graph.size());
  uint32_t next = 0;
  uint32_t blocks = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    note_type(graph[id].type);
    if (op == Op::dead || (op == Op::prev && mapping != nullptr) || is_on_every_tile(id)) continue;
    if (mapping != nullptr && op != Op::result) plan_moves(id, next);
    numbers[id] = op == Op::block ? blocks++ : next;
    if (op == Op::result || printed_results(id) > 0) ++next;
    for (uint32_t i = 0; op == Op::prev && i < graph[id].operand_count; ++i) {
      ctrl_movs.push_back({std::max(id, graph.operand(id, i).node()), id, i, numbers[id], nullptr});
    }
  }
  if (!std::ranges::is_sorted(ctrl_movs, {}, &CtrlMov::after))
    std::ranges::stable_sort(ctrl_movs, {}, &CtrlMov::after);
}

void BodyPlan::plan_moves(NodeId id, uint32_t& next) {
  const auto operands = graph.operands(id);
  for (uint32_t place = 0; place < operands.size(); ++place) {
    if (!operands[place].is_wire()) continue;
    const NodeId source = operands[place].node();
    const uint32_t number = next++;
    if (graph[source].op != Op::prev) route(id, place, 0);
    for (uint32_t i = 0; graph[source].op == Op::prev && i < graph[source].operand_count; ++i) {
      ctrl_movs.push_back(
          {std::max(id, graph.operand(source, i).node()), source, i, number, &route(id, place, i)});
    }
  }
}

const Route& BodyPlan::route(NodeId user, uint32_t operand, uint32_t feed) const {
  const auto key = [](const Route& route) {
    return std::tie(route.user, route.operand, route.feed);
  };
  const auto wanted = std::tie(user, operand, feed);
  const auto found = std::ranges::lower_bound(mapping->routes, wanted, std::less(), key);
  if (found == mapping->routes.end() || key(*found) != wanted) {
    refuse(user, fmt::format("has no route for operand {}", operand));
  }
  return *found;
}

}  // namespace graft::mlir
