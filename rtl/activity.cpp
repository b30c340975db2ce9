#include "rtl/activity.h"

#include <algorithm>

#include "arch/config/configuration.h"

namespace graft::rtl {
namespace {

double energy_of_op(const Area& area, const Design& design, const PlacedTile& tile, Op op) {
  for (const size_t unit : design.alu_of(tile).units) {
    if (std::ranges::count(design.units[unit].ops, op, &UnitOp::op) != 0)
      return area.by_unit[unit].gates.area;
  }
  return 0;
}

double energy_of_round(const Design& design, const Area& area, const ActivePeriod& period) {
  const config::Configuration configuration =
      config::configure(*period.graph, *period.mapping, design.array);
  double sum = 0;
  for (const PlacedTile& tile : design.tiles) {
    const Area::Parts& parts = area.tile_parts[tile.kind];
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
      sum += energy_of_op(area, design, tile, (*period.graph)[instruction.node].op);
      for (const auto& destinations : instruction.results)
        std::ranges::for_each(destinations, write_to);
    }
  }
  return sum;
}

}  // namespace

double utilisation(const Array& array, std::span<const ActivePeriod> periods) {
  const bool is_timed = std::ranges::any_of(periods, &ActivePeriod::cycles);
  double issued = 0;
  double cycles = 0;
  for (const ActivePeriod& period : periods) {
    const double own = is_timed ? static_cast<double>(period.cycles) : period.mapping->ii;
    issued += own / period.mapping->ii * static_cast<double>(period.graph->op_count());
    cycles += own;
  }
  return cycles == 0 ? 0 : issued / cycles / array.tile_count();
}

double energy(const Design& design, const Area& area, std::span<const ActivePeriod> periods) {
  double sum = 0;
  for (const ActivePeriod& period : periods) {
    sum += static_cast<double>(period.cycles) / period.mapping->ii *
           energy_of_round(design, area, period);
  }
  return sum;
}

}  // namespace graft::rtl
