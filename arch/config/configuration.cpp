// The routes of one value may share steps, and may even part and meet again. Each step keeps the
// first predecessor that a route gives it, which makes them a tree. Only the steps on the way from
// a user back to the root are written, so each port has one writer and each token has a reader.
#include "arch/config/configuration.h"

#include <algorithm>
#include <cassert>
#include <cctype>
#include <map>
#include <set>
#include <tuple>

namespace graft::config {
namespace {

class Builder {
 public:
  Builder(const Graph& graph, const Mapping& mapping, const Array& array)
      : graph_(graph), mapping_(mapping), array_(array), instructions_(graph.size()) {}

  Configuration run() {
    number_ops();
    for (const Route& route : mapping_.routes) add_route(route);
    std::map<int, TileProgram> tiles;
    add_steps(tiles);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!is_wiring(graph_[id].op)) tiles[tile_of(id)].instructions.push_back(instructions_[id]);
    }
    Configuration result{&graph_, &array_, mapping_.ii};
    for (auto& [id, tile] : tiles) {
      tile.tile = id;
      std::ranges::stable_sort(tile.instructions, {}, &Instruction::time);
      std::ranges::stable_sort(tile.moves, {}, &Move::time);
      for (Move& move : tile.moves) move.id = next_id_++;
      result.tiles.push_back(std::move(tile));
    }
    return result;
  }

 private:
  struct Step {
    NodeId value = kNoNode;
    int tile = 0;  // that writes the port
    Port port;
    int time = 0;
    int before = -1;  // -1 where the op itself writes it
    bool to_ops = false;
    bool to_reserves = false;
  };

  bool is_placed_form() const { return graph_.form == Form::steering; }
  int tile_of(NodeId id) const { return array_.tile_at(mapping_.placements[id]); }
  int result_index(NodeId value) const { return static_cast<int>(value - graph_.owner(value)); }

  /// Keeps the ids of the file if they tell the ops apart, as tiles file their state under them.
  void number_ops() {
    std::set<int> ids;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const int given = mapping_.placements[id].dfg_id;
      if (!is_wiring(graph_[id].op) && given >= 0) ids.insert(given);
    }
    const bool keep = ids.size() == graph_.op_count();
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].op == Op::result) instructions_[graph_.owner(id)].results.emplace_back();
      if (is_wiring(graph_[id].op)) continue;
      Instruction& instruction = instructions_[id];
      instruction = {id, keep ? mapping_.placements[id].dfg_id : static_cast<int>(id),
                     mapping_.placements[id].time, array_.latencies.of(graph_, id)};
      next_id_ = std::max(next_id_, instruction.id + 1);
      for (const Value value : graph_.operands(id)) {
        instruction.operands.push_back({value.is_wire() ? Value() : value,
                                        {},
                                        graph_.op(value) == Op::prev && !is_placed_form(),
                                        graph_.type(value)});
      }
      instruction.results.emplace_back();
    }
  }

  Port port_of(const Hop& hop, NodeId value) {
    if (hop.kind == Hop::Kind::reg) return {Port::Kind::reg, hop.tile_register};
    if (!is_placed_form()) return {Port::Kind::link, hop.id};
    std::map<NodeId, int>& channels = channels_[hop.id];
    const int free = static_cast<int>(channels.size());
    return {Port::Kind::link, hop.id, channels.try_emplace(value, free).first->second};
  }

  void add_route(const Route& route) {
    Value value = graph_.operand(route.user, route.operand);
    const bool to_reserve = graph_.op(value) == Op::prev;
    if (to_reserve) value = graph_.operand(value.node(), route.feed);
    Operand& operand = instructions_[route.user].operands[route.operand];
    if (!value.is_wire()) {
      operand.immediate = value;
      return;
    }
    const NodeId producer = graph_.owner(value.node());
    if (route.hops.empty()) {
      operand.ports.push_back(
          {Port::Kind::local, instructions_[producer].id, result_index(value.node())});
      return;
    }
    int tile = tile_of(producer);
    int last = -1;
    for (const Hop& hop : route.hops) {
      const Port port = port_of(hop, value.node());
      const auto [entry, fresh] =
          known_.try_emplace({tile, port, hop.time, value.node()}, static_cast<int>(steps_.size()));
      if (fresh) steps_.push_back({value.node(), tile, port, hop.time, last});
      last = entry->second;
      if (hop.kind == Hop::Kind::link) tile = array_.links[hop.id].to;
    }
    assert(tile == tile_of(route.user));
    operand.ports.push_back(steps_[last].port);
    for (; last >= 0; last = steps_[last].before) {
      (to_reserve ? steps_[last].to_reserves : steps_[last].to_ops) = true;
    }
  }

  void add_steps(std::map<int, TileProgram>& tiles) {
    for (const Step& step : steps_) {
      if (!step.to_ops && !step.to_reserves) continue;
      if (step.before < 0) {
        instructions_[graph_.owner(step.value)].results[result_index(step.value)].push_back(
            step.port);
      } else if (const Port from = steps_[step.before].port; from != step.port) {
        tiles[step.tile].moves.push_back({0, step.time, from, step.port, !step.to_ops});
      }
    }
  }

  const Graph& graph_;
  const Mapping& mapping_;
  const Array& array_;
  std::vector<Instruction> instructions_;  // by node
  std::vector<Step> steps_;
  std::map<std::tuple<int, Port, int, NodeId>, int> known_;  // by tile, port, time and value
  std::map<int, std::map<NodeId, int>> channels_;            // by link and value
  int next_id_ = 0;
};

}  // namespace

Configuration configure(const Graph& graph, const Mapping& mapping, const Array& array) {
  return Builder(graph, mapping, array).run();
}

bool is_reset_for_each_launch(const Global& global) {
  return global.storage == Global::Storage::local || global.storage == Global::Storage::unstated;
}

std::string opcode(const Graph& graph, NodeId id) {
  constexpr std::string_view kDialect = "neura.";
  const OpInfo& info = graph.info(id);
  std::string code =
      info.spelling.starts_with(kDialect) ? info.spelling.substr(kDialect.size()) : info.name;
  for (size_t i = 0; i < graph[id].operand_count; ++i) {
    const std::string& attribute = info.slot(i).attribute;
    if (attribute != "cmpType" && attribute != "cast_type") continue;
    code += '_';
    code += graph.immediate(graph.operand(id, i)).keyword().text();
  }
  for (char& letter : code)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return code;
}

std::string side_of(const Array& array, int tile, int link) {
  const Tile& here = array.tiles[tile];
  const Tile& there = array.tiles[array.links[link].from + array.links[link].to - tile];
  const int dx = there.x - here.x;
  const int dy = there.y - here.y;
  if (std::abs(dx) > 1 || std::abs(dy) > 1) return "";
  static constexpr const char* kRows[] = {"SOUTH", "", "NORTH"};
  static constexpr const char* kColumns[] = {"WEST", "", "EAST"};
  return std::string(kRows[dy + 1]) + kColumns[dx + 1];
}

}  // namespace graft::config
