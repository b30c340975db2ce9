#include "arch/fit.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "engine/graph/loop_control.h"
#include "support/text.h"

namespace graft {
namespace {

using Kind = Misfit::Kind;

/// Attributes such as cmpType are among a node's operands, but not among the op's.
bool is_late_immediate(const Graph& graph, NodeId id, size_t operand, const Capabilities& can) {
  return can.immediate_operands && operand >= static_cast<size_t>(*can.immediate_operands) &&
         graph.operand(id, operand).is_immediate() && graph.info(id).slot(operand).folds &&
         graph.info(id).slot(operand).attribute.empty();
}

bool merges_operand(const Graph& graph, NodeId id) {
  for (size_t i = 0; i < graph[id].operand_count; ++i) {
    const Value value = graph.operand(id, i);
    if (graph.op(value) != Op::prev) continue;
    if (graph[id].op != Op::phi_start || i != 1 || graph[value.node()].operand_count != 1 ||
        graph.op(graph.operand(value.node(), 0)) == Op::prev) {
      return true;
    }
  }
  return false;
}

/// The type of a result or operand that the array cannot carry; none if there is none. A number
/// that is folded into an op takes the width of that, unless it is stored.
Type too_wide(const Graph& graph, NodeId id, const Capabilities& can) {
  for (size_t i = 0; i < graph[id].operand_count; ++i) {
    const Value value = graph.operand(id, i);
    const bool adapts = value.is_immediate() && graph.immediate(value).is_number() &&
                        graph.info(id).slot(i).sort != Sort::other;
    if (!adapts && !can.carries(graph.type(value))) return graph.type(value);
  }
  return can.carries(graph[id].type) ? Type() : graph[id].type;
}

/// The values that reach an op in one cycle, each by a link or a read port of its own.
int input_count(const Graph& graph, NodeId id) {
  std::vector<std::pair<Value, bool>> inputs;
  for (size_t i = 0; i < graph[id].operand_count; ++i) {
    const Value value = graph.operand(id, i);
    if (graph.op(value) == Op::prev) {
      for (const Value feed : graph.operands(value.node())) inputs.emplace_back(feed, true);
    } else if (value.is_wire() || !graph.info(id).slot(i).folds) {
      inputs.emplace_back(value, false);
    }
  }
  std::ranges::sort(inputs);
  return static_cast<int>(std::unique(inputs.begin(), inputs.end()) - inputs.begin());
}

/// The most inputs that a tile with the op's units can take; -1 if there is no such tile.
int most_inputs(const Array& array, const OpInfo& op) {
  std::vector<int> entries(array.tiles.size());
  for (const Link link : array.links) entries[link.to] += link.exists ? 1 : 0;
  int most = -1;
  for (size_t id = 0; id < array.tiles.size(); ++id) {
    const int files = (array.tiles[id].registers + kRegistersPerFile - 1) / kRegistersPerFile;
    if (entries[id] + files > most && array.tiles[id].runs(op)) most = entries[id] + files;
  }
  return most;
}

std::string missing_unit(const Graph& graph, NodeId id, const Array& array) {
  const OpInfo& info = graph.info(id);
  if (graph[id].op == Op::unknown) {
    return fmt::format("graft does not know the op {}, so it cannot map it", graph.op_name(id));
  }
  if (info.units.empty()) return fmt::format("{} has no unit: no tile can run it", info.name);
  const auto first = std::ranges::find_if(array.tiles, &Tile::exists);
  const Tile tile = first != array.tiles.end() ? *first : Tile();
  std::vector<std::string> units = tile.units;
  for (const std::string& unit : info.units) {
    if (!tile.has(unit)) units.push_back(unit);
  }
  return fmt::format(
      "no tile of the array {} can run {}, which needs the unit '{}'. Add it to a tile:\n"
      "  tile_overrides:\n    - tile_x: {}\n      tile_y: {}\n      num_registers: {}\n"
      "      fu_types: [\"{}\"]",
      array.name, info.name, fmt::join(info.units, "' and the unit '"), tile.x, tile.y,
      tile.registers, fmt::join(units, "\", \""));
}

/// Gives each immediate that the array cannot hold a constant, at the start of the graph.
void unfold_immediates(Graph& graph, const Capabilities& can) {
  Graph result = graph.empty_copy();
  std::map<Value, Value> constants;
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (size_t i = 0; i < graph[id].operand_count; ++i) {
      const Value value = graph.operand(id, i);
      if (is_late_immediate(graph, id, i, can) && !constants.contains(value)) {
        constants[value] = result.add(Op::constant, graph.type(value), {value}, graph[id].line);
      }
    }
  }
  if (constants.empty()) return;
  const NodeId shift = result.size();
  for (NodeId id = 0; id < graph.size(); ++id) {
    std::vector<Value> operands(graph.operands(id).begin(), graph.operands(id).end());
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].is_wire()) {
        operands[i] = Value::wire(operands[i].node() + shift);
      } else if (is_late_immediate(graph, id, i, can)) {
        operands[i] = constants.at(operands[i]);
      }
    }
    result.add_like(graph[id], operands);
  }
  graph = std::move(result);
}

}  // namespace

std::string_view kind_name(Kind kind) {
  static constexpr std::string_view kNames[] = {"unit",         "inputs",     "operand_merge",
                                                "loop_restart", "phi_inputs", "immediate_operands",
                                                "without_ops",  "width"};
  return kNames[static_cast<size_t>(kind)];
}

std::vector<Misfit> misfits(const Graph& graph, const Array& array) {
  const Capabilities& can = array.capabilities;
  std::vector<Misfit> found;
  std::map<Op, int> ports;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (is_wiring(node.op)) continue;
    const auto add_if = [&](bool broken, Kind kind) {
      if (broken) found.push_back({id, kind});
    };
    const auto [entry, fresh] = ports.try_emplace(node.op);
    if (fresh) entry->second = most_inputs(array, graph.info(id));
    add_if(!too_wide(graph, id, can).is_none(), Kind::width);
    add_if(entry->second < 0, Kind::unit);
    add_if(entry->second >= 0 && input_count(graph, id) > entry->second, Kind::inputs);
    add_if(!can.operand_merge && merges_operand(graph, id), Kind::operand_merge);
    add_if(!can.loop_restart && restarts(graph, id), Kind::loop_restart);
    add_if(can.phi_inputs && node.op == Op::phi &&
               (node.operand_count < 2 || node.operand_count > *can.phi_inputs),
           Kind::phi_inputs);
    bool late = false;
    for (size_t i = 0; i < node.operand_count; ++i) late |= is_late_immediate(graph, id, i, can);
    add_if(late, Kind::immediate_operands);
    add_if(can.excludes(graph, id) != nullptr, Kind::without_ops);
  }
  return found;
}

std::string too_many_inputs(const Graph& graph, NodeId id, int inputs, int most) {
  return fmt::format(
      "{} takes {} in one cycle, but a tile that runs it gets at most {}: one from each link, and "
      "one from each file of {} registers. Raise num_registers",
      graph.op_name(id), counted(inputs, "value"), most, kRegistersPerFile);
}

std::string describe(const Misfit& misfit, const Graph& graph, const Array& array) {
  const NodeId id = misfit.node;
  const Capabilities& can = array.capabilities;
  const auto but = [&](std::string_view what, std::string_view line) {
    return fmt::format("{} {}, but the array {} has `{}`", graph.op_name(id), what, array.name,
                       line);
  };
  switch (misfit.kind) {
    case Kind::unit:
      return missing_unit(graph, id, array);
    case Kind::inputs:
      return too_many_inputs(graph, id, input_count(graph, id), most_inputs(array, graph.info(id)));
    case Kind::operand_merge:
      return but(graph[id].op == Op::phi_start && graph.op(graph.operand(id, 0)) != Op::prev
                     ? "reads a reserve with several feeds"
                     : "reads a reserve that is not operand 1 of a phi_start",
                 "operand_merge: false");
    case Kind::loop_restart:
      return but("starts again or has a wire for a bound", "loop_restart: false");
    case Kind::phi_inputs:
      return but(graph[id].operand_count < 2
                     ? "has fewer than two inputs"
                     : fmt::format("has {} inputs", graph[id].operand_count),
                 fmt::format("phi_inputs: {}", can.phi_inputs.value_or(0)));
    case Kind::immediate_operands:
      return but("has an immediate among its later operands",
                 fmt::format("immediate_operands: {}", can.immediate_operands.value_or(0)));
    case Kind::width:
      return but("has a value of type " + too_wide(graph, id, can).text(),
                 fmt::format("width: {}", can.width));
    case Kind::without_ops:
      break;
  }
  return fmt::format("no tile of the array {} can run {}, which it lists in without_ops",
                     array.name, *can.excludes(graph, id));
}

void legalize(Graph& graph, const Array& array) {
  legalize(graph);
  if (graph.form != Form::predicate) return;
  unfold_immediates(graph, array.capabilities);
  const bool has_constant = array.offers((*graph.ops)[Op::constant]);
  if (has_constant == array.offers((*graph.ops)[Op::grant_always])) return;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != (has_constant ? Op::grant_always : Op::constant)) continue;
    if (const Value immediate = graph.constant_behind(Value::wire(id))) {
      graph[id].op = has_constant ? Op::constant : Op::grant_always;
      graph.operands(id)[0] = immediate;
    }
  }
}

}  // namespace graft
