#include "rtl/area.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "rtl/array_writer.h"

namespace graft::rtl {
namespace {

// A wide memory or multiplexer is priced by a slice of so many bits. Its decoder is then counted
// once for each slice, which stands in for the buffers that so many loads would need.
constexpr int kSliceBits = 16;
// A fused unit may be so much deeper than the deepest plain one without a warning.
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
    add_table(Area::control, design_.array.ctrl_mem_items, kind.word_bits, 1, true);
    add_table(Area::constants, design_.parameters.constants, width_, alu.immediates, true);
    add({Area::operands, 1.0 * alu.operands, true}, "graft_operand",
        {{"WIDTH", width_},
         {"SOURCES", kind.sources()},
         {"MERGES", design_.array.capabilities.operand_merge}});
    if (design_.has_sequencer()) {
      add_select(Area::sequencer, design_.arguments(), alu.immediates * width_);
      add_select(Area::sequencer, 2, alu.immediates * width_ + kind.word_bits);
    }
    if (!alu.units.empty()) add({Area::results, 1, true}, alu.module.cell, "graft_unit*");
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
    const Parameters& sizes = design_.parameters;
    add({Area::sequencer, 1, false}, controller_of(design_),
        "graft_table graft_select graft_sequencer_register");
    add_table(Area::sequencer, sizes.rows, design_.row_bits(), 1);
    add_select(Area::sequencer, sizes.registers, (1 + sizes.arguments + sizes.moves) * width_);
    add({Area::sequencer, 1.0 * sizes.registers, false}, "graft_sequencer_register",
        {{"WIDTH", width_}, {"LANES", sizes.moves + 1}});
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

  void add_table(Area::Part part, int words, int bits, int reads, bool on_path = false) {
    // Past this many words the area grows in proportion, and synthesis only takes longer.
    constexpr int kMostWords = 128;
    const int built = std::min(words, kMostWords);
    add({part, 1.0 * bits / kSliceBits * words / built, on_path}, "graft_table",
        {{"WORDS", built}, {"BITS", kSliceBits}, {"READS", reads}});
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

int depth_in_a_cycle(const UnitArea& unit) {
  return (unit.gates.depth + unit.latency - 1) / unit.latency;
}

const UnitArea* deepest_plain_unit(const Area& area) {
  const UnitArea* deepest = nullptr;
  for (const UnitArea& unit : area.by_unit) {
    if (unit.is_fused) continue;
    if (deepest == nullptr || depth_in_a_cycle(unit) > depth_in_a_cycle(*deepest)) deepest = &unit;
  }
  return deepest;
}

}  // namespace

Area area_of(const Design& design, const Progress& progress) {
  Inventory inventory(design);
  for (const Unit& unit : design.units) inventory.add({Area::units, 0, false}, unit.module.cell);
  std::vector<size_t> starts{inventory.items.size()};
  for (const TileKind& kind : design.kinds) {
    inventory.add_tile(kind);
    starts.push_back(inventory.items.size());
  }
  inventory.add_controller();
  const std::vector<Gates> gates = synthesise(inventory.jobs, progress);

  Area area;
  for (size_t u = 0; u < design.units.size(); ++u) {
    area.by_unit.push_back(describe(design, design.units[u], inventory.jobs[u], gates[u]));
  }
  const auto add_items = [&](Area::Parts& parts, size_t begin, size_t end) {
    int depth = 0;
    for (size_t i = begin; i < end; ++i) {
      parts[inventory.items[i].part] += inventory.items[i].count * gates[i].area;
      if (inventory.items[i].on_path) depth += gates[i].depth;
    }
    return depth;
  };
  for (size_t k = 0; k < design.kinds.size(); ++k) {
    Area::Parts& parts = area.tile_parts.emplace_back();
    const int around_unit = add_items(parts, starts[k], starts[k + 1]);
    for (const size_t u : design.alus[design.kinds[k].alu].units) {
      parts[Area::units] += gates[u].area;
      area.depth = std::max(area.depth, around_unit + depth_in_a_cycle(area.by_unit[u]));
    }
  }
  add_items(area.parts, starts.back(), gates.size());
  for (const PlacedTile& tile : design.tiles) {
    for (size_t p = 0; p < area.parts.size(); ++p) area.parts[p] += area.tile_parts[tile.kind][p];
    for (const size_t u : design.alu_of(tile).units) ++area.by_unit[u].tiles;
  }
  area.total = std::accumulate(area.parts.begin(), area.parts.end(), 0.0);
  return area;
}

std::vector<CapabilityArea> capability_areas(const Design& design, const Area& area,
                                             const Progress& progress) {
  std::vector<CapabilityArea> areas;
  const auto add_if = [&](bool has, const char* name, void (*take_away)(Capabilities&)) {
    if (!has) return;
    Array without = design.array;
    take_away(without.capabilities);
    areas.push_back(
        {name,
         area.total - area_of(Design(without, design.ops, design.parameters), progress).total});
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
  const int plain = deepest != nullptr ? depth_in_a_cycle(*deepest) : 0;
  const bool is_quick =
      !unit.is_fused || plain == 0 || depth_in_a_cycle(unit) <= kDepthMargin * plain;
  return is_quick ? unit.latency : (unit.gates.depth + plain - 1) / plain;
}

std::vector<std::string> depth_warnings(const Area& area) {
  const UnitArea* deepest = deepest_plain_unit(area);
  std::vector<std::string> warnings;
  for (const UnitArea& unit : area.by_unit) {
    const int latency = latency_at_full_clock(unit, area);
    if (latency == unit.latency) continue;
    warnings.push_back(fmt::format(
        "the fused unit {} is {} gates deep in a cycle, and the deepest plain unit, {}, only {}, "
        "so "
        "it would slow the clock; a latency of {} would not",
        unit.name, depth_in_a_cycle(unit), deepest->name, depth_in_a_cycle(*deepest), latency));
  }
  return warnings;
}

}  // namespace graft::rtl
