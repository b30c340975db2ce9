// The YAML and the assembly of Neura's stack, which are two spellings of one list of lines.
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "arch/config/writers.h"
#include "support/text.h"

namespace graft::config {
namespace {

using Names = std::vector<std::string>;

struct Line {
  std::string opcode;
  int id = 0;
  int time = 0;
  Names sources;
  Names destinations;
  bool is_wide = false;  // it works on 64 bits, in a kernel for which 32 are not enough
};

using Slots = std::map<int, std::vector<Line>>;

class Encoder {
 public:
  Encoder(const Configuration& configuration, const TextOptions& options)
      : graph_(*configuration.graph),
        array_(*configuration.array),
        ii_(configuration.ii),
        options_(options) {
    if (graph_.form == Form::steering) refuse(kNoNode, "placed form, which has no slots", "");
    needs_64_bits_ = first_wide_op(graph_).has_value();
  }

  /// For each of the function's own arrays that has an address, what the host must load there.
  Names arrays() const {
    Names lines;
    for (size_t g = 0; g < graph_.globals.size(); ++g) {
      const Global& global = graph_.globals[g];
      const Immediate address =
          options_.bindings.resolve({Immediate::Kind::global, Type::pointer(), g});
      if (!address.is_number() || global.count == 0) continue;
      const auto name_of = [&](const Immediate& number) { return number_name(number); };
      lines.push_back(fmt::format(
          R"({{name: {}, address: {}, type: "{}", count: {}, reset: {}, initial: [{}]}})",
          nlohmann::json(global.name).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace),
          address.bits, global.element.text(), global.count, is_reset_for_each_launch(global),
          join_texts(global.initial_values(), name_of)));
    }
    return lines;
  }

  Slots slots_of(const TileProgram& tile) const {
    Slots slots;
    for (const Instruction& instruction : tile.instructions) {
      slots[instruction.time % ii_].push_back(line_of(tile.tile, instruction));
    }
    for (const Move& move : tile.moves) {
      slots[move.time % ii_].push_back({move.to_reserves ? "CTRL_MOV" : "DATA_MOV",
                                        move.id,
                                        move.time,
                                        {port_name(tile.tile, move.from)},
                                        {port_name(tile.tile, move.to)}});
    }
    for (auto& [slot, lines] : slots) std::ranges::stable_sort(lines, {}, &Line::time);
    return slots;
  }

 private:
  static constexpr std::string_view kUsePlain = ", or compile with --arch plain";

  [[noreturn]] void refuse(NodeId id, std::string_view what,
                           std::string_view remedy = kUsePlain) const {
    graph_.fail(
        id, fmt::format("{}the YAML and assembly of Neura's stack cannot encode {}. Write JSON{}",
                        id == kNoNode ? "" : graph_.op_name(id) + ": ", what, remedy));
  }

  std::string port_name(int tile, const Port& port) const {
    if (port.kind == Port::Kind::reg) return fmt::format("${}", port.index);
    std::string side = side_of(array_, tile, port.index);
    if (side.empty()) {
      refuse(kNoNode, fmt::format("link {}, which joins tiles that are not neighbours", port.index),
             "");
    }
    return side;
  }

  std::string immediate_name(NodeId id, Value value) const {
    const Immediate immediate = options_.bindings.resolve(graph_.immediate(value));
    if (immediate.kind == Immediate::Kind::argument) return fmt::format("arg{}", immediate.bits);
    if (immediate.kind == Immediate::Kind::global) {
      const std::string& name = graph_.globals[immediate.bits].name;
      refuse(id, "the array " + name, fmt::format(", or give its address as --arg @{}=N", name));
    }
    return '#' + number_name(immediate);
  }

  std::string number_name(const Immediate& number) const {
    if (number.type.is_boolean()) return number.bits != 0 ? "1" : "0";
    if (number.kind != Immediate::Kind::floating || !options_.float_bits) return number.text();
    return std::to_string(number.type.width() == 32
                              ? std::bit_cast<uint32_t>(static_cast<float>(number.floating()))
                              : number.bits);
  }

  /// The formats give no op a width. A narrow element can still be loaded and widened at once, as
  /// the memory has a word for each.
  void require_whole_words(const Instruction& instruction) const {
    const NodeId id = instruction.node;
    const Op op = graph_[id].op;
    const auto require = [&](Type type) {
      const unsigned width = type.width();
      if (type.is_integer() && width != 1 && width != 32 && width != 64)
        refuse(id, fmt::format("an op on {}, as they give none a width", type.text()), "");
    };
    if (!is_load(op)) require(graph_[id].type);
    for (const Value value : graph_.operands(id)) {
      if ((op != Op::sext && op != Op::zext) || !is_load(graph_.op(value)))
        require(graph_.type(value));
    }
  }

  void require_encodable(const Instruction& instruction) const {
    const NodeId id = instruction.node;
    const Op op = graph_[id].op;
    if (instruction.results.size() > 1) {
      // The array `plain` does without the shipped ops of that kind.
      op < Op::first_declared ? refuse(id, "an op with several results")
                              : refuse(id, "an op with several results", "");
    }
    if (instruction.latency > 1)
      refuse(id, fmt::format("a latency of {} cycles", instruction.latency), "");
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand& operand = instruction.operands[i];
      const Slot& slot = graph_.info(id).slot(i);
      if (slot.sort == Sort::attribute) {
        const std::string_view word = graph_.immediate(operand.immediate).keyword().text();
        if (slot.attribute != "cmpType" && slot.attribute != "cast_type" &&
            word != slot.default_keyword) {
          refuse(id, fmt::format("its {}, {}", slot.attribute, word), "");
        }
      } else if (operand.immediate && i > 1) {
        refuse(id, fmt::format("an immediate as operand {}", i));
      } else if (operand.from_round_before && operand.ports.size() != 1) {
        refuse(id, fmt::format("a reserve with {} feeds", operand.ports.size()));
      } else if (operand.from_round_before && !is_phi(op)) {
        refuse(id, "a reserve that another op than a phi reads");
      }
    }
  }

  Line line_of(int tile, const Instruction& instruction) const {
    require_encodable(instruction);
    require_whole_words(instruction);
    Line line{opcode(graph_, instruction.node), instruction.id, instruction.time};
    const auto is_wide = [](Type type) { return type.is_number() && type.width() == 64; };
    line.is_wide =
        needs_64_bits_ && (is_wide(graph_[instruction.node].type) ||
                           std::ranges::any_of(instruction.operands, is_wide, &Operand::type));
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand& operand = instruction.operands[i];
      if (graph_.info(instruction.node).slot(i).sort == Sort::attribute) continue;
      line.sources.push_back(operand.immediate ? immediate_name(instruction.node, operand.immediate)
                                               : port_name(tile, operand.ports.front()));
    }
    for (const Port& port : instruction.results.front())
      line.destinations.push_back(port_name(tile, port));
    return line;
  }

  const Graph& graph_;
  const Array& array_;
  int ii_;
  const TextOptions& options_;
  bool needs_64_bits_ = false;
};

std::string yaml_operands(std::string_view key, const Names& names) {
  std::string text = names.empty() ? "" : fmt::format("{:18}{}:\n", "", key);
  for (const std::string& name : names) {
    text += fmt::format("{:20}- {{operand: \"{}\", color: \"RED\"}}\n", "", name);
  }
  return text;
}

std::string assembly_operands(const Names& names) {
  return join_texts(names, [](const std::string& name) {
    const bool is_side = name[0] >= 'A' && name[0] <= 'Z';
    return fmt::format("[{}{}]", name, is_side ? ", RED" : "");
  });
}

bool zeonica_runs(const std::string& code) {
  static const std::vector<std::string_view> known = split_at(
      "ADD SUB MUL MUL_ADD DIV SHL AND OR XOR NOT SEL SEXT ZEXT FADD FSUB FMUL "
      "ICMP_EQ ICMP_SLT ICMP_SGT ICMP_SGE ICMP_ULT GEP LOAD STORE "
      "CONSTANT PHI PHI_START GRANT_ONCE GRANT_PREDICATE RETURN_VALUE RETURN_VOID",
      " ");
  return std::ranges::count(known, code) != 0;
}

}  // namespace

std::string to_yaml(const Configuration& configuration, const TextOptions& options) {
  const Encoder encoder(configuration, options);
  const Array& array = *configuration.array;
  std::string text =
      fmt::format("array_config:\n  columns: {}\n  rows: {}\n  compiled_ii: {}\n  cores:\n",
                  array.columns, array.rows, configuration.ii);
  for (const TileProgram& tile : configuration.tiles) {
    text += fmt::format(
        "    - column: {}\n      row: {}\n      core_id: \"{}\"\n      entries:\n"
        "        - entry_id: \"entry0\"\n          instructions:\n",
        array.tiles[tile.tile].x, array.tiles[tile.tile].y, tile.tile);
    for (const auto& [slot, lines] : encoder.slots_of(tile)) {
      text += fmt::format("{0:12}- index_per_ii: {1}\n{0:14}operations:\n", "", slot);
      for (const Line& line : lines) {
        text += fmt::format(
            "{0:16}- opcode: \"{1}\"\n{0:18}id: {2}\n{0:18}time_step: "
            "{3}\n{0:18}invalid_iterations: {4}\n",
            "", line.opcode, line.id, line.time, line.time / configuration.ii);
        if (line.is_wide) text += fmt::format("{:18}bits: 64\n", "");
        text += yaml_operands("src_operands", line.sources);
        text += yaml_operands("dst_operands", line.destinations);
      }
    }
  }
  if (const Names arrays = encoder.arrays(); !arrays.empty())
    text += fmt::format("arrays:\n  - {}\n", fmt::join(arrays, "\n  - "));
  return text;
}

std::string to_assembly(const Configuration& configuration, const TextOptions& options) {
  const Encoder encoder(configuration, options);
  std::string text = fmt::format("# Compiled II: {}\n", configuration.ii);
  for (const std::string& array : encoder.arrays()) text += fmt::format("# Array: {}\n", array);
  text += '\n';
  for (const TileProgram& tile : configuration.tiles) {
    const Tile& place = configuration.array->tiles[tile.tile];
    text += fmt::format("PE({},{}):\n", place.x, place.y);
    for (const auto& [slot, lines] : encoder.slots_of(tile)) {
      text += "{\n";
      for (const Line& line : lines) {
        text += fmt::format("  {}{}{}{}{} (t={}, inv_iters={}{})\n", line.opcode,
                            line.sources.empty() ? "" : ", ", assembly_operands(line.sources),
                            line.destinations.empty() ? "" : " -> ",
                            assembly_operands(line.destinations), line.time,
                            line.time / configuration.ii, line.is_wide ? ", bits=64" : "");
      }
      text += fmt::format("}} (idx_per_ii={})\n", slot);
    }
    text += '\n';
  }
  return text;
}

std::vector<std::string> zeonica_notes(const Configuration& configuration,
                                       const TextOptions& options) {
  const Graph& graph = *configuration.graph;
  std::set<std::string> missing;
  std::set<std::string> unsigned_tests;
  std::set<std::string> open;
  bool has_floats = false;
  for (const TileProgram& tile : configuration.tiles) {
    for (const Instruction& instruction : tile.instructions) {
      const std::string code = opcode(graph, instruction.node);
      if (!zeonica_runs(code)) missing.insert(code);
      if (code == "ICMP_SLT" || code == "ICMP_SGT") unsigned_tests.insert(code);
      if (code == "PHI" && instruction.operands.size() != 2)
        missing.insert("PHI with other than two inputs");
      if (code == "GEP" && instruction.operands.size() > 2)
        missing.insert("GEP with several indices");
      for (size_t i = 0; i < instruction.operands.size(); ++i) {
        const Operand& operand = instruction.operands[i];
        if (operand.from_round_before && (code != "PHI_START" || i != 1)) {
          missing.insert("reserve but as operand 1 of a PHI_START");
        }
        if (!operand.immediate) continue;
        const Immediate immediate = options.bindings.resolve(graph.immediate(operand.immediate));
        if (immediate.kind == Immediate::Kind::argument)
          open.insert(fmt::format("arg{}", immediate.bits));
        has_floats |= immediate.kind == Immediate::Kind::floating;
      }
    }
  }
  std::vector<std::string> notes;
  if (!missing.empty()) {
    notes.push_back(
        fmt::format("Zeonica has no {}: compile with --arch zeonica", fmt::join(missing, ", ")));
  }
  if (!unsigned_tests.empty()) {
    notes.push_back(fmt::format(
        "Zeonica runs {} as unsigned: for negative numbers, compile with --arch zeonica",
        fmt::join(unsigned_tests, " and ")));
  }
  if (const std::optional<NodeId> wide = first_wide_op(graph)) {
    notes.push_back(fmt::format("Zeonica has 32 bits, and {} needs 64: compile with --arch zeonica",
                                graph.describe(*wide)));
  }
  if (std::ranges::any_of(graph.globals, &Global::count))
    notes.emplace_back(
        "Zeonica loads no memory: its host must load the arrays that the output lists");
  if (!open.empty()) {
    notes.push_back(fmt::format("Zeonica needs a number for {}: give --arg {}=N",
                                fmt::join(open, ", "), *open.begin()));
  }
  if (has_floats && !options.float_bits) {
    notes.emplace_back("Zeonica reads only integer immediates: give --float-bits");
  }
  return notes;
}

}  // namespace graft::config
