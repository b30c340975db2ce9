#include "rtl/array_writer.h"

#include <fmt/ranges.h>
#include <boost/algorithm/string/replace.hpp>
#include "support/text.h"

namespace graft::rtl {
namespace {

Connections numbers(std::initializer_list<std::pair<const char*, int>> values) {
  Connections parameters;
  for (const auto& [name, value] : values) parameters.emplace_back(name, std::to_string(value));
  return parameters;
}

/// Joins each further port to the signal of its own name.
const Connections::value_type kRestAlike{"*", ""};

std::string wires(std::initializer_list<Port> ports) {
  std::string text;
  for (const Port& port : ports) text += declaration("  wire", port) + ";\n";
  return text;
}

std::string assignment(std::string_view name, std::string_view value) {
  return wrapped(fmt::format("  assign {} = {};", name, value), "      ");
}

std::string is_target(Target target) {
  return fmt::format("config_write && config_address[31:28] == {}",
                     literal(4, static_cast<int>(target)));
}

class ArrayWriter {
 public:
  explicit ArrayWriter(const Design& design)
      : design_(design),
        width_(design.parameters.width),
        request_bits_(design.parameters.address_bits + 4),
        returned_bits_(design.returned_values() * width_),
        modules_(design.modules) {}

  std::vector<File> run() {
    for (size_t kind = 0; kind < design_.kinds.size(); ++kind) add_tile_module(kind);
    modules_["graft_array"] = top();
    std::vector<File> files = files_below("graft_array", modules_);
    if (!design_.is_chip()) return files;
    modules_["graft_chip"] = chip(fingerprint(files));
    return files_below("graft_chip", modules_);
  }

 private:
  std::string never_stalls() const { return design_.is_chip() ? "" : "  wire advance = 1'b1;\n"; }

  std::string chip(const std::string& inner) const {
    const Scratchpad& scratchpad = design_.array.scratchpad().value();
    const int tiles = static_cast<int>(design_.tiles.size());
    std::string store;
    if (design_.has_store()) {
      const Cell cell{"graft_stage_store", numbers({{"TILES", tiles},
                                                    {"WORDS", design_.parameters.store_words},
                                                    {"BITS", design_.control_bits()}})};
      store = wires({{"store_address", 16}, {"store_words", tiles * design_.control_bits()}}) +
              instance(cell, "store",
                       {{"new_word", slice("config_data", 0, design_.control_bits())}, kRestAlike});
    }
    Connections marks = numbers({{"PORTS", std::max(design_.memory_ports(), 1)},
                                 {"BANKS", scratchpad.banks},
                                 {"ROWS", design_.bank_rows()},
                                 {"ADDRESS_BITS", design_.parameters.address_bits},
                                 {"CONFIG_BITS", design_.config_bits()}});
    marks.emplace_back("STORE", store);
    const std::string text = filled("graft_chip.sv.in", marks);
    return boost::replace_all_copy(text, "@FINGERPRINT@", text_hash(text + inner).substr(8));
  }

  Cell tile_cell(size_t index) const {
    const TileKind& kind = design_.kinds[index];
    const Alu& alu = design_.alus[kind.alu];
    Cell cell{fmt::format("graft_tile{}", index),
              {},
              {{"clk"},
               {"clear"},
               {"running"},
               {"fetch", design_.slot_bits()},
               {"slot", design_.slot_bits()},
               {"period", design_.period_bits()},
               {"write_word"},
               {"write_constant"},
               {"write_index", 16},
               {"new_word", kind.word_bits},
               {"new_constant", width_},
               {"in", kind.inputs * width_},
               {"in_valid", kind.inputs}},
              {{"out", kind.outputs * width_}, {"out_valid", kind.outputs}}};
    if (design_.is_chip()) cell.inputs.push_back({"advance"});
    if (design_.has_sequencer()) cell.inputs.push_back({"arguments", design_.arguments() * width_});
    for (const Port& port : alu.module.cell.inputs) {
      if (port.name.starts_with("read_data")) cell.inputs.push_back(port);
    }
    for (const Port& port : alu.module.cell.outputs) {
      if (!port.name.starts_with("result")) cell.outputs.push_back(port);
    }
    if (cell.output("returns") != nullptr) cell.outputs.push_back({"returned", returned_bits_});
    return cell;
  }

  void add_tile_module(size_t index) {
    const TileKind& kind = design_.kinds[index];
    const Alu& alu = design_.alus[kind.alu];
    const Cell cell = tile_cell(index);
    Cell fabric{"graft_fabric", numbers({{"WIDTH", width_},
                                         {"WORDS", design_.array.ctrl_mem_items},
                                         {"WORD_BITS", kind.word_bits},
                                         {"INSTRUCTION_BITS", alu.instruction_bits()},
                                         {"INPUTS", kind.inputs},
                                         {"OUTPUTS", kind.outputs},
                                         {"REGISTERS", kind.registers},
                                         {"OPERANDS", alu.operands},
                                         {"RESULTS", alu.results},
                                         {"IMMEDIATES", alu.immediates},
                                         {"CONSTANTS", design_.parameters.constants},
                                         {"ARGUMENTS", design_.arguments()},
                                         {"PERIOD_BITS", design_.period_bits()}})};
    // A store writes a word in every cycle, which latches cannot take.
    fabric.parameters.emplace_back("LATCHED_WORDS",
                                   literal(1, design_.is_chip() && !design_.has_store()));
    fabric.parameters.emplace_back("LATCHED_CONSTANTS", literal(1, design_.is_chip()));
    fabric.parameters.emplace_back("MERGES", literal(1, design_.array.capabilities.operand_merge));
    std::string text =
        instance(fabric, "fabric",
                 {{"arguments", design_.has_sequencer() ? "arguments" : "1'b0"}, kRestAlike});
    if (!alu.units.empty()) text += instance(alu.module.cell, "alu", alu_ports(alu));
    if (alu.module.cell.output("result0") == nullptr)
      text += "  assign {results, result_valid} = '0;\n";
    if (cell.output("returns") != nullptr) {
      text += assignment("returned",
                         fmt::format("returns ? {} : '0", resized(returned_bits_, "operands")));
    }
    Connections marks = fabric.parameters;
    marks.insert(marks.end(), {{"HEADER", module_header(cell) + never_stalls()}, {"PARTS", text}});
    modules_[cell.module] = filled("graft_tile.sv.in", marks);
  }

  Connections alu_ports(const Alu& alu) const {
    std::map<std::string, std::string> signals;
    int at = 0;
    size_t field = 0;
    for (const char* name : {"unit", "op", "settings", "state_index"}) {
      signals[name] = slice("instruction", at, alu.field_bits[field]);
      at += alu.field_bits[field++];
    }
    for (const auto& [name, count] :
         {std::pair("operand", alu.operands), {"result", alu.results}}) {
      for (int i = 0; i < count; ++i) {
        signals[fmt::format("{}{}", name, i)] = slice(fmt::format("{}s", name), i * width_, width_);
        signals[fmt::format("{}{}_valid", name, i)] = fmt::format("{}_valid[{}]", name, i);
      }
    }
    Connections ports;
    for (const auto* list : {&alu.module.cell.inputs, &alu.module.cell.outputs}) {
      for (const Port& port : *list) {
        ports.emplace_back(port.name, signals.try_emplace(port.name, port.name).first->second);
      }
    }
    return ports;
  }

  std::string top() {
    std::string chip_ports = design_.is_chip() ? "    input  logic advance,\n" : "";
    if (design_.has_store()) {
      chip_ports += fmt::format(
          "    input  logic [{}*{}-1:0] store_words,\n    output logic [15:0] store_address,\n",
          design_.tiles.size(), design_.control_bits());
    }
    std::string text = never_stalls();
    if (design_.has_sequencer()) {
      text += wires({{"arguments", design_.arguments() * width_}, {"loading"}, {"load_slot", 16}});
      if (!design_.has_store()) text += wires({{"store_address", 16}});
    }
    for (const PlacedTile& tile : design_.tiles) {
      for (const int link : tile.outputs) {
        text += fmt::format("  wire [{}:0] link{};  wire link{}_valid;\n", width_ - 1, link, link);
      }
    }
    text += '\n' + controller();
    for (size_t index = 0; index < design_.tiles.size(); ++index) text += '\n' + tile(index);

    const auto any_tile = [&](const std::string& signal) {
      const auto own = [&](const std::string& tile) { return tile + '_' + signal; };
      return assignment(signal, returning_.empty() ? "'0" : join_texts(returning_, own, " | "));
    };
    text += '\n' + any_tile("returns") + any_tile("returned");
    if (next_port_ == 0) text += "  assign {memory_request, memory_write_data} = '0;\n";
    Connections marks = numbers({{"COLUMNS", design_.array.columns},
                                 {"ROWS", design_.array.rows},
                                 {"WIDTH", width_},
                                 {"CONFIG_BITS", design_.config_bits()},
                                 {"PORTS", std::max(design_.memory_ports(), 1)},
                                 {"REQUEST_BITS", request_bits_},
                                 {"SLOT_BITS", design_.slot_bits()},
                                 {"PERIOD_BITS", design_.period_bits()},
                                 {"RETURNED_BITS", returned_bits_}});
    marks.insert(marks.end(),
                 {{"ANSWER", design_.is_chip() ? "next" : "same"},
                  {"CHIP_PORTS", chip_ports},
                  {"PARTS", text},
                  {"UNUSED", design_.has_store()       ? ", store_words"
                             : design_.has_sequencer() ? ", loading, load_slot, store_address"
                                                       : ""}});
    return filled("graft_array.sv.in", marks);
  }

  std::string controller() const {
    const Connections of_sequencer{{"write_row", is_target(Target::row)},
                                   {"write_register", is_target(Target::sequencer_register)},
                                   {"write_index", "config_address[15:0]"},
                                   {"new_row", slice("config_data", 0, design_.row_bits())},
                                   {"new_register", slice("config_data", 0, width_)},
                                   kRestAlike};
    const Connections of_launcher{{"write_last", is_target(Target::last_slot)},
                                  {"new_last", slice("config_data", 0, design_.slot_bits())},
                                  kRestAlike};
    return instance(controller_of(design_), "controller",
                    design_.has_sequencer() ? of_sequencer : of_launcher);
  }

  Connections configuration_ports(size_t index) const {
    const int bits = design_.kinds[design_.tiles[index].kind].word_bits;
    const auto is_mine = [&](Target target) {
      return fmt::format("config_write && config_address[31:16] == 16'h{:x}{:03x}",
                         static_cast<int>(target), index);
    };
    std::string write = is_mine(Target::control_word);
    std::string slot = "config_address[15:0]";
    std::string word = slice("config_data", 0, bits);
    if (design_.has_store()) {
      write = "loading || " + write;
      slot = "loading ? load_slot : " + slot;
      word = fmt::format(
          "loading ? {} : {}",
          slice("store_words", static_cast<int>(index) * design_.control_bits(), bits), word);
    }
    return {{"write_word", write},
            {"write_constant", is_mine(Target::constant)},
            {"write_index", slot},
            {"new_word", word},
            {"new_constant", slice("config_data", 0, width_)}};
  }

  std::string tile(size_t index) {
    const PlacedTile& tile = design_.tiles[index];
    const Cell cell = tile_cell(tile.kind);
    const std::string name =
        fmt::format("tile_{}_{}", design_.array.tiles[tile.id].x, design_.array.tiles[tile.id].y);
    std::string text;
    Connections ports = configuration_ports(index);
    for (const std::string suffix : {"", "_valid"}) {
      const auto links = [&](const std::vector<int>& ids, const std::string& otherwise) {
        std::vector<std::string> names;
        for (const int id : ids) names.push_back(fmt::format("link{}{}", id, suffix));
        return ids.empty() ? otherwise : concatenation(names);
      };
      const Port open{fmt::format("{}_unused{}", name, suffix), suffix.empty() ? width_ : 1};
      if (tile.outputs.empty()) text += wires({open});
      ports.emplace_back("in" + suffix, links(tile.inputs, literal(open.bits, 0)));
      ports.emplace_back("out" + suffix, links(tile.outputs, open.name));
    }
    for (int p = 0; p < design_.alu_of(tile).memory_ports; ++p, ++next_port_) {
      const std::string write_data = slice("memory_write_data", next_port_ * width_, width_);
      ports.emplace_back(fmt::format("request{}", p),
                         slice("memory_request", next_port_ * request_bits_, request_bits_));
      if (const Port* port = cell.input(fmt::format("read_data{}", p))) {
        ports.emplace_back(port->name, slice("memory_read_data", next_port_ * width_, width_));
      }
      if (const Port* port = cell.output(fmt::format("write_data{}", p))) {
        ports.emplace_back(port->name, write_data);
      } else {
        text += assignment(write_data, "'0");
      }
    }
    if (cell.output("returns") != nullptr) {
      text += wires({{name + "_returns"}, {name + "_returned", returned_bits_}});
      ports.insert(ports.end(), {{"returns", name + "_returns"}, {"returned", name + "_returned"}});
      returning_.push_back(name);
    }
    ports.push_back(kRestAlike);
    return text + instance(cell, name, ports);
  }

  const Design& design_;
  const int width_;
  const int request_bits_;
  const int returned_bits_;
  Library modules_;
  int next_port_ = 0;
  std::vector<std::string> returning_;  // the tiles that can
};

}  // namespace

std::vector<File> array_files(const Design& design) { return ArrayWriter(design).run(); }

std::string array_fingerprint(const Design& design) {
  const std::vector<File> files = array_files(design);
  const auto chip = std::ranges::find(files, "graft_chip.sv", &File::name);
  // A chip tells its own, which therefore stands in its text.
  return chip == files.end() ? fingerprint(files)
                             : chip->text.substr(chip->text.find("32'h") + 4, 8);
}

Cell controller_of(const Design& design) {
  const HardwareSizes& sizes = design.parameters;
  if (!design.has_sequencer()) {
    return {"graft_launcher", numbers({{"WIDTH", sizes.width},
                                       {"SLOT_BITS", design.slot_bits()},
                                       {"PERIOD_BITS", design.period_bits()}})};
  }
  Cell cell{"graft_sequencer",
            numbers({{"WIDTH", sizes.width},
                     {"SLOT_BITS", design.slot_bits()},
                     {"SWITCH_CYCLES", design.array.capabilities.sequencer->switch_cycles},
                     {"ROWS", sizes.rows},
                     {"ROW_BITS", design.row_bits()},
                     {"REGISTERS", sizes.registers},
                     {"ARGUMENTS", sizes.arguments},
                     {"RESULTS", sizes.results},
                     {"LANES", sizes.moves},
                     {"PERIOD_BITS", design.period_bits()},
                     {"FIRST_BITS", design.first_bits()}})};
  cell.parameters.emplace_back("HAS_STORE", literal(1, design.has_store()));
  cell.parameters.emplace_back("LATCHES", literal(1, design.is_chip()));
  return cell;
}

}  // namespace graft::rtl
