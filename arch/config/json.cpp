#include <cmath>
#include <nlohmann/json.hpp>

#include "arch/config/writers.h"
#include "engine/analysis/alias_sets.h"
#include "interp/staged.h"

namespace graft::config {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

template <typename Items, typename Convert>
Json list_of(const Items& items, const Convert& convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json number_json(const Immediate& number) {
  if (number.kind == Immediate::Kind::integer) {
    return number.type.is_boolean() ? number.integer() & 1 : number.integer();
  }
  // JSON has no numbers for these.
  return std::isfinite(number.floating()) ? Json(number.floating()) : Json(number.text());
}

Json immediate_json(const Graph& graph, Value value, const Bindings& bindings) {
  const Immediate immediate = bindings.resolve(graph.immediate(value));
  if (immediate.kind == Immediate::Kind::argument) return {{"argument", immediate.bits}};
  if (immediate.kind == Immediate::Kind::global)
    return {{"array", graph.globals[immediate.bits].name}};
  return {{"value", number_json(immediate)}};
}

Json signature_json(const Graph& graph) {
  const auto array_json = [](const Global& global) {
    return Json{{"name", global.name},
                {"type", global.element.text()},
                {"count", global.count},
                {"initial", list_of(global.initial_values(), number_json)},
                {"reset", is_reset_for_each_launch(global)}};
  };
  Json overlaps = Json::array();
  for (size_t b = 0; b < graph.arguments.size(); ++b) {
    for (size_t a = 0; a < b && graph.arguments[b].is_address(); ++a) {
      if (graph.arguments[a].is_address() && can_overlap(graph, a, b)) overlaps.push_back({a, b});
    }
  }
  return {{"version", kFormatVersion},
          {"function", graph.name},
          {"arguments", list_of(graph.arguments, [](Type type) { return type.text(); })},
          {"may_overlap", overlaps},
          {"arrays", list_of(graph.globals, array_json)}};
}

class Writer {
 public:
  Writer(const Configuration& configuration, const Bindings& bindings)
      : configuration_(configuration),
        graph_(*configuration.graph),
        array_(*configuration.array),
        bindings_(bindings) {}

  Json run() const {
    Json json = signature_json(graph_);
    json["form"] = timed() ? "mapped" : "placed";
    json["array"] = array_.name;
    json["columns"] = array_.columns;
    json["rows"] = array_.rows;
    if (timed()) json["ii"] = configuration_.ii;
    json["tiles"] =
        list_of(configuration_.tiles, [&](const TileProgram& tile) { return tile_json(tile); });
    return json;
  }

 private:
  bool timed() const { return configuration_.ii != 0; }

  void add_time(Json& json, int time) const {
    if (!timed()) return;
    json["slot"] = time % configuration_.ii;
    json["time"] = time;
  }

  Json port_json(int tile, const Port& port) const {
    if (port.kind == Port::Kind::reg) return {{"register", port.index}};
    if (port.kind == Port::Kind::local) return {{"op", port.index}, {"result", port.channel}};
    const Link link = array_.links[port.index];
    Json json{{"link", port.index}, {"tile", link.from + link.to - tile}};
    if (const std::string side = side_of(array_, tile, port.index); !side.empty())
      json["side"] = side;
    if (!timed()) json["channel"] = port.channel;
    return json;
  }

  Json ports_json(int tile, const std::vector<Port>& ports) const {
    return list_of(ports, [&](const Port& port) { return port_json(tile, port); });
  }

  Json instruction_json(int tile, const Instruction& instruction) const {
    const NodeId id = instruction.node;
    Json json{{"id", instruction.id}, {"opcode", opcode(graph_, id)}};
    add_time(json, instruction.time);
    json["latency"] = instruction.latency;
    Json attributes = Json::object();
    Json operands = Json::array();
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand& operand = instruction.operands[i];
      if (const Slot& slot = graph_.info(id).slot(i); slot.sort == Sort::attribute) {
        attributes[slot.attribute] =
            std::string(graph_.immediate(operand.immediate).keyword().text());
        continue;
      }
      Json each = operand.immediate ? immediate_json(graph_, operand.immediate, bindings_)
                                    : Json{{"from", ports_json(tile, operand.ports)}};
      if (operand.from_round_before) each["round_before"] = true;
      each["type"] = operand.type.text();
      operands.push_back(each);
    }
    if (graph_.info(id).parent) attributes["runs_once"] = graph_[id].runs_once != 0;
    if (!attributes.empty()) json["attributes"] = attributes;
    json["operands"] = operands;
    Json& results = json["results"] = Json::array();
    for (NodeId index = 0; index < instruction.results.size(); ++index) {
      const Type type = graph_[id + index].type;
      if (type.is_none() || (timed() && is_store(graph_[id].op))) continue;
      results.push_back(
          {{"type", type.text()}, {"to", ports_json(tile, instruction.results[index])}});
    }
    return json;
  }

  Json tile_json(const TileProgram& tile) const {
    const auto move_json = [&](const Move& move) {
      Json json{{"id", move.id}};
      add_time(json, move.time);
      json["from"] = port_json(tile.tile, move.from);
      json["to"] = port_json(tile.tile, move.to);
      return json;
    };
    return {{"id", tile.tile},
            {"x", array_.tiles[tile.tile].x},
            {"y", array_.tiles[tile.tile].y},
            {"ops",
             list_of(tile.instructions,
                     [&](const Instruction& each) { return instruction_json(tile.tile, each); })},
            {"moves", list_of(tile.moves, move_json)}};
  }

  const Configuration& configuration_;
  const Graph& graph_;
  const Array& array_;
  const Bindings& bindings_;
};

}  // namespace

std::string to_json(const Configuration& configuration, const Bindings& bindings) {
  return dump(Writer(configuration, bindings).run());
}

std::string to_json(const Program& program, const Array& array, const Bindings& bindings) {
  const Staged& staged = *program.sequencer();
  const ProgramInterpreter interpreter(program, {});
  bindings.require_apart(interpreter.bytecode(),
                         [&](const Arguments& arguments, RunOptions options) {
                           options.latencies = array.latencies;
                           return interpreter.run(arguments, options);
                         });
  const auto value_json = [&](Value value) {
    Json json = value.is_wire() ? Json{{"variable", value.node()}}
                                : immediate_json(staged.signature, value, bindings);
    json["type"] = staged.type(value).text();
    return json;
  };
  const auto call_json = [&](const Staged::Call& call) {
    return Json{{"stage", call.stage},
                {"arguments", list_of(call.arguments, value_json)},
                {"results", list_of(call.results, value_json)}};
  };
  const auto jump_json = [&](const Staged::Jump& jump) {
    return Json{{"block", jump.block}, {"arguments", list_of(jump.passed, value_json)}};
  };
  Json json = signature_json(staged.signature);
  json["form"] = "staged";
  json["blocks"] = list_of(staged.blocks, [&](const Staged::Block& block) {
    Json each{{"parameters", list_of(block.parameters, value_json)},
              {"calls", list_of(block.calls, call_json)},
              {"jumps", list_of(block.jumps, jump_json)}};
    if (block.operand)
      each[block.jumps.empty() ? "returns" : "condition"] = value_json(block.operand);
    return each;
  });
  json["stages"] = list_of(staged.stages, [&](const Stage& stage) {
    return Writer(configure(stage.graph, stage.mapping, array), Bindings()).run();
  });
  return dump(json);
}

}  // namespace graft::config
