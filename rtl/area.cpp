#include "rtl/area.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "arch/config/configuration.h"
#include "rtl/array_writer.h"

namespace graft::rtl {
namespace {

// A wide memory or multiplexer is priced by a slice of so many bits. Its decoder is then counted
// once for each slice, which stands in for the buffers that so many loads would need.
constexpr int kSliceBits = 16;
// A fused unit or a divider may be so much deeper than the deepest other one without a warning.
constexpr double kDepthMargin = 1.25;

/// Lists the parts as verilog/fabric/ instantiates them.
class Inventory {
 public:
  struct Item {
    Area::Part part;
    double count;
    bool on_path;  // a cycle's longest path passes through it
  };

  explicit Inventory(const Design& design) : design_(design), width_(design.parameters.width) {}

  void add_tile(const TileKind& kind) {
    const Alu& alu = design_.alus[kind.alu];
    const bool latches = design_.is_chip();
    add_table(Area::control, design_.array.ctrl_mem_items, kind.word_bits, 1,
              latches && !design_.has_store());
    add({Area::control, 1.0 * kind.word_bits / kSliceBits, true}, "graft_pipe",
        {{"BITS", kSliceBits}});
    add_table(Area::constants, design_.parameters.constants, width_, alu.immediates, latches, true);
    add_select(Area::constants, 2, alu.immediates * width_, true);
    if (latches && design_.has_store())
      add_table(Area::sequencer, design_.parameters.store_words, kind.word_bits, 1, true);
    add({Area::operands, 1.0 * alu.operands, true}, "graft_operand",
        {{"WIDTH", width_},
         {"SOURCES", kind.sources()},
         {"MERGES", design_.array.capabilities.operand_merge}});
    if (design_.has_sequencer()) {
      add_select(Area::sequencer, design_.arguments(), alu.immediates * width_);
      add_select(Area::sequencer, 2,
                 alu.immediates * width_ + (design_.has_store() ? kind.word_bits : 0));
    }
    if (!alu.units.empty()) add({Area::results, 1, false}, alu.module.cell, "graft_unit*");
    // That job has the units as black boxes, and so no path from them.
    add_select(Area::results, std::max<int>(2, static_cast<int>(alu.units.size())), 0, true);
    const int values = kind.sources() + alu.results;
    add_select(Area::links, values, kind.outputs * (width_ + 1), true);
    add({Area::links, 1.0 * kind.outputs, false}, "graft_delay", {{"WIDTH", width_}});
    add_select(Area::registers, values, kind.files() * (width_ + 1));
    for (int left = kind.registers; left > 0; left -= kRegistersPerFile) {
      add_table(Area::registers, std::min(left, kRegistersPerFile), width_ + 1, 1);
    }
    if (alu.module.cell.output("returns") != nullptr)
      add_select(Area::results, 2, design_.returned_values() * width_);
  }

  void add_controller() {
    if (!design_.has_sequencer()) return add({Area::control, 1, false}, controller_of(design_));
    const HardwareSizes& sizes = design_.parameters;
    add({Area::sequencer, 1, false}, controller_of(design_),
        "graft_table graft_select graft_sequencer_register");
    add_table(Area::sequencer, sizes.rows, design_.row_bits(), 1, design_.is_chip());
    add_select(Area::sequencer, sizes.registers, (1 + sizes.arguments + sizes.moves) * width_);
    add({Area::sequencer, 1.0 * sizes.registers, false}, "graft_sequencer_register",
        {{"WIDTH", width_}, {"LANES", sizes.moves + 1}});
  }

  /// The crossbar comes last.
  void add_bus() {
    const int banks = design_.array.scratchpad().value().banks;
    const int address_bits = design_.parameters.address_bits;
    add({Area::bus, 1, false}, "graft_host_port",
        {{"CONFIG_BITS", design_.config_bits()},
         {"MEMORY_WORDS", banks * design_.bank_rows()},
         {"WORD_BITS", address_bits - 2}});
    add({Area::bus, 1, false}, "graft_crossbar",
        {{"PORTS", std::max(design_.memory_ports(), 1)},
         {"BANKS", banks},
         {"ROWS", design_.bank_rows()},
         {"ADDRESS_BITS", address_bits}});
  }

  void add(Item item, const Cell& cell, std::string black_boxes = "") {
    items.push_back(item);
    jobs.push_back({cell, files_below(cell.module, design_.modules), std::move(black_boxes)});
  }

  std::vector<Item> items;
  std::vector<SynthesisJob> jobs;

 private:
  void add(Item item, const char* module,
           std::initializer_list<std::pair<const char*, int>> sizes) {
    Cell cell{module};
    for (const auto& [name, value] : sizes)
      cell.parameters.emplace_back(name, std::to_string(value));
    add(item, cell);
  }

  void add_table(Area::Part part, int words, int bits, int reads, bool latches = false,
                 bool on_path = false) {
    // Past this many words the area grows in proportion, and synthesis only takes longer.
    constexpr int kMostWords = 128;
    const int built = std::min(words, kMostWords);
    add({part, 1.0 * bits / kSliceBits * words / built, on_path}, "graft_table",
        {{"WORDS", built}, {"BITS", kSliceBits}, {"READS", reads}, {"LATCHES", latches}});
  }

  void add_select(Area::Part part, int count, int bits, bool on_path = false) {
    add({part, 1.0 * bits / kSliceBits, on_path}, "graft_select",
        {{"COUNT", count}, {"BITS", kSliceBits}});
  }

  const Design& design_;
  const int width_;
};

UnitArea describe(const Design& design, const Unit& unit, const SynthesisJob& job, Gates gates) {
  UnitArea made{.name = unit.name, .gates = gates, .latency = INT_MAX, .is_fused = true};
  for (const UnitOp& op : unit.ops) {
    made.ops.push_back(design.ops[op.op].name);
    made.latency = std::min(made.latency, design.array.latencies.of(design.ops, op.op));
    made.is_fused &= !design.ops[op.op].body.empty();
  }
  made.has_model = std::ranges::any_of(
      job.files, [](const File& file) { return file.name.ends_with("_model.sv"); });
  return made;
}

/// The others are as quick as their ops can be, and set the clock that an array could have.
bool is_optional(const UnitArea& unit) { return unit.is_fused || unit.name == "div"; }

const UnitArea* deepest_plain_unit(const Area& area) {
  const UnitArea* deepest = nullptr;
  for (const UnitArea& unit : area.by_unit) {
    if (!is_optional(unit) && (deepest == nullptr || unit.gates.depth > deepest->gates.depth))
      deepest = &unit;
  }
  return deepest;
}

double energy_of_round(const Design& design, const Area& area, const ActivePeriod& period) {
  const config::Configuration configuration =
      config::configure(*period.graph, *period.mapping, design.array);
  double sum = area.idle_energy * period.mapping->ii;
  for (const PlacedTile& tile : design.tiles) {
    const Area::Parts& parts = area.tile_energies[tile.kind];
    const TileKind& kind = design.kinds[tile.kind];
    const auto write_to = [&](const config::Port& to) {
      const bool is_link = to.kind == config::Port::Kind::link;
      sum += is_link ? parts[Area::links] / kind.outputs : parts[Area::registers] / kind.registers;
    };
    sum += parts[Area::control] / design.array.ctrl_mem_items * period.mapping->ii;
    const auto program =
        std::ranges::find(configuration.tiles, tile.id, &config::TileProgram::tile);
    if (program == configuration.tiles.end()) continue;
    for (const config::Move& move : program->moves) write_to(move.to);
    for (const config::Instruction& instruction : program->instructions) {
      // No unit is cut off from the operands, so all of them work.
      for (const auto part : {Area::units, Area::results, Area::operands, Area::constants})
        sum += parts[part];
      if (period.graph->info(instruction.node).accesses_memory()) sum += area.access_energy;
      for (const auto& destinations : instruction.results)
        std::ranges::for_each(destinations, write_to);
    }
  }
  return sum;
}

}  // namespace

Area area_of(const Design& design, const Technology* technology, const Progress& progress) {
  Inventory inventory(design);
  for (const Unit& unit : design.units) inventory.add({Area::units, 0, false}, unit.module.cell);
  std::vector<size_t> starts{inventory.items.size()};
  for (const TileKind& kind : design.kinds) {
    inventory.add_tile(kind);
    starts.push_back(inventory.items.size());
  }
  inventory.add_controller();
  if (design.is_chip()) inventory.add_bus();
  const std::vector<Gates> gates = synthesise(inventory.jobs, technology, progress);

  Area area;
  for (size_t u = 0; u < design.units.size(); ++u) {
    area.by_unit.push_back(describe(design, design.units[u], inventory.jobs[u], gates[u]));
  }
  const auto count = [&](size_t item, double times, Area::Parts& energies, double instances) {
    const Area::Part part = inventory.items[item].part;
    area.parts[part] += instances * times * gates[item].area;
    area.idle_energy += instances * times * gates[item].idle;
    energies[part] += times * gates[item].energy;
  };
  for (size_t k = 0; k < design.kinds.size(); ++k) {
    const auto tiles = static_cast<int>(std::ranges::count(design.tiles, k, &PlacedTile::kind));
    Area::Parts& energies = area.tile_energies.emplace_back();
    double around_unit = 0;
    for (size_t i = starts[k]; i < starts[k + 1]; ++i) {
      count(i, inventory.items[i].count, energies, tiles);
      if (inventory.items[i].on_path) around_unit += gates[i].depth;
    }
    for (const size_t u : design.alus[design.kinds[k].alu].units) {
      count(u, 1, energies, tiles);
      area.by_unit[u].tiles += tiles;
      const bool has_crossbar = design.is_chip() && design.units[u].memory_ports > 0;
      area.depth = std::max(area.depth,
                            around_unit + gates[u].depth + (has_crossbar ? gates.back().depth : 0));
    }
  }
  Area::Parts outside{};
  for (size_t i = starts.back(); i < gates.size(); ++i)
    count(i, inventory.items[i].count, outside, 1);
  area.total = std::accumulate(area.parts.begin(), area.parts.end(), 0.0);
  if (design.is_chip())
    area.access_energy = gates.back().energy / std::max(design.memory_ports(), 1);
  if (design.is_chip() && technology != nullptr && technology->macro) {
    const MemoryMacro& macro = *technology->macro;
    area.memory = design.array.scratchpad()->banks *
                  std::ceil(design.bank_rows() * 32.0 / macro.bits) * macro.um2;
    area.depth = std::max(area.depth, macro.access_ns + gates.back().depth);
    area.access_energy += macro.access_pj;
  }
  return area;
}

std::vector<CapabilityArea> capability_areas(const Design& design, const Area& area,
                                             const Technology* technology,
                                             const Progress& progress) {
  std::vector<CapabilityArea> areas;
  const auto add_if = [&](bool has, const char* name, void (*take_away)(Capabilities&)) {
    if (!has) return;
    Array without = design.array;
    take_away(without.capabilities);
    areas.push_back(
        {name,
         area.total -
             area_of(Design(without, design.ops, design.parameters), technology, progress).total});
  };
  const Capabilities& can = design.array.capabilities;
  // Without the merge a phi needs an operand for each input, so plain hardware has only two.
  add_if(can.operand_merge, "operand_merge", [](Capabilities& c) {
    c.operand_merge = false;
    c.phi_inputs = c.phi_inputs.value_or(2);
  });
  add_if(can.loop_restart && design.array.offers(design.ops[Op::loop_control]), "loop_restart",
         [](Capabilities& c) { c.loop_restart = false; });
  add_if(can.immediate_operands.value_or(INT_MAX) > 2, "immediate_operands",
         [](Capabilities& c) { c.immediate_operands = 2; });
  add_if(design.has_sequencer(), "sequencer", [](Capabilities& c) { c.sequencer.reset(); });
  return areas;
}

int latency_at_full_clock(const UnitArea& unit, const Area& area) {
  const UnitArea* deepest = deepest_plain_unit(area);
  const double plain = deepest != nullptr ? deepest->gates.depth : 0;
  if (!is_optional(unit) || plain == 0 || unit.gates.depth <= kDepthMargin * plain)
    return unit.latency;
  return std::min(Array::kMaxLatency,
                  static_cast<int>(std::ceil(unit.latency * unit.gates.depth / plain)));
}

std::vector<std::string> depth_warnings(const Area& area, std::string_view unit_of_depth) {
  const UnitArea* deepest = deepest_plain_unit(area);
  std::vector<std::string> warnings;
  for (const UnitArea& unit : area.by_unit) {
    const int latency = latency_at_full_clock(unit, area);
    if (latency == unit.latency) continue;
    warnings.push_back(
        fmt::format("the {}unit {} is {:.3g} {} deep in a cycle, and the deepest plain unit, {}, "
                    "only {:.3g}, so it "
                    "would slow the clock; a latency of {} would not",
                    unit.is_fused ? "fused " : "", unit.name, unit.gates.depth, unit_of_depth,
                    deepest->name, deepest->gates.depth, latency));
  }
  return warnings;
}

double energy(const Design& design, const Area& area, std::span<const ActivePeriod> periods) {
  double sum = 0;
  for (const ActivePeriod& period : periods) {
    sum += period.cycles / period.mapping->ii * energy_of_round(design, area, period);
  }
  return sum;
}

}  // namespace graft::rtl
