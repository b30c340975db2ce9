#include "rtl/activity.h"

#include <algorithm>

#include "arch/config/configuration.h"

namespace graft::rtl {
namespace {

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

double energy(const Design& design, const Area& area, std::span<const ActivePeriod> periods) {
  double sum = 0;
  for (const ActivePeriod& period : periods) {
    sum += period.cycles / period.mapping->ii * energy_of_round(design, area, period);
  }
  return sum;
}

}  // namespace graft::rtl
