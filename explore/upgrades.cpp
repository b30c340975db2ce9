// Two things are never offered, because the area leaves out what they would cost: a memory port on
// a further tile, and lock step.
#include "explore/upgrades.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "support/text.h"

namespace graft::explore {
namespace {

/// With one tile, the mapper has no choice of place.
constexpr size_t kFewestTiles = 2;

bool needs_port(const std::string& unit, const OpTable& ops) {
  return std::ranges::any_of(ops, [&](const OpInfo& info) {
    return info.accesses_memory() && std::ranges::count(info.units, unit) != 0;
  });
}

std::set<std::string> known_units(const OpTable& ops) {
  std::set<std::string> units;
  for (const OpInfo& info : ops) units.insert(info.units.begin(), info.units.end());
  return units;
}

/// The tiles that could still get the unit, the best first: those with few units, near the middle.
std::vector<Tile*> places_for(const std::string& unit, Array& array, const OpTable& ops) {
  const auto is_port = [&](const std::string& one) { return needs_port(one, ops); };
  std::vector<Tile*> places;
  for (Tile& tile : array.tiles) {
    const bool suits = !is_port(unit) || std::ranges::any_of(tile.units, is_port);
    if (tile.exists && !tile.has(unit) && suits) places.push_back(&tile);
  }
  std::ranges::stable_sort(places, {}, [&](const Tile* tile) {
    return std::pair(tile->units.size(), std::abs(2 * tile->x - array.columns + 1) +
                                             std::abs(2 * tile->y - array.rows + 1));
  });
  return places;
}

std::set<size_t> users_of(const std::string& unit, const Measurements& measured) {
  std::set<size_t> kernels;
  for (size_t k = 0; k < measured.size(); ++k) {
    if (measured[k].count(unit) != 0) kernels.insert(k);
  }
  return kernels;
}

/// Few loops can use a counter that runs only once, so one that restarts is a single step too.
Upgrade with_restart(const Upgrade& counters) {
  const auto apply = [counters](ArrayDesign design) {
    design.array.capabilities.loop_restart = true;
    return counters.apply(std::move(design));
  };
  return {counters.name + ", with loop_restart", apply, counters.kernels};
}

bool is_test(const std::string& entry) { return entry.find('.') != std::string::npos; }

}  // namespace

Upgrades::Upgrades(const Workload& workload, const Array& array)
    : workload_(workload), given_(array) {
  ArrayDesign rich{array};
  rich.array.capabilities = {};
  const auto ops = workload.rulebook(rich).ops();
  for (const std::string& unit : known_units(*ops)) {
    for (Tile* tile : places_for(unit, rich.array, *ops)) tile->units.push_back(unit);
  }
  const Measurements measured =
      workload.measure(rich, workload.all(), workload.baseline).value_or(workload.baseline);
  for (const std::string& unit : known_units(*ops)) {
    for (const size_t k : users_of(unit, measured)) {
      Demand& demand = demands_[unit];
      demand.kernels.insert(k);
      demand.tiles = std::max(demand.tiles, (measured[k].count(unit) - 1) / measured[k].ii + 1);
    }
  }
}

ArrayDesign Upgrades::with_tiles(ArrayDesign design, const std::string& unit, size_t count) const {
  std::vector<Tile*> places = places_for(unit, design.array, *workload_.rulebook(design).ops());
  places.resize(std::min(places.size(), count));
  for (Tile* tile : places) tile->units.push_back(unit);
  return design;
}

Upgrade Upgrades::more_tiles(const std::string& unit, size_t count,
                             std::set<size_t> kernels) const {
  return {fmt::format("add {} on {}", unit, counted(count, "tile")),
          [=, this](ArrayDesign design) { return with_tiles(std::move(design), unit, count); },
          std::move(kernels)};
}

std::vector<Upgrade> Upgrades::of_hardware(const ArrayDesign& design,
                                           const Measurements& measured) const {
  std::vector<Upgrade> all;
  const auto add_if = [&](bool lacks, const std::string& name, const auto& change) {
    const auto apply = [=](ArrayDesign changed) {
      change(changed.array.capabilities);
      return changed;
    };
    if (lacks) all.push_back({name, apply, workload_.all()});
  };
  const Capabilities& can = design.array.capabilities;
  const auto ops = workload_.rulebook(design).ops();
  add_if(!can.operand_merge, "add operand_merge", [](Capabilities& c) { c.operand_merge = true; });
  add_if(!can.loop_restart && design.array.offers((*ops)[Op::loop_control]), "add loop_restart",
         [](Capabilities& c) { c.loop_restart = true; });
  add_if(can.phi_inputs.has_value(), "lift phi_inputs",
         [](Capabilities& c) { c.phi_inputs.reset(); });
  add_if(can.immediate_operands.has_value(), "lift immediate_operands",
         [](Capabilities& c) { c.immediate_operands.reset(); });
  add_if(!can.sequencer, "add a sequencer",
         [](Capabilities& c) { c.sequencer = shipped_array("staged").capabilities.sequencer; });
  add_if(std::ranges::any_of(can.without_ops, is_test), "allow every test",
         [](Capabilities& c) { std::erase_if(c.without_ops, is_test); });
  for (const std::string& op : can.without_ops) {
    add_if(!is_test(op), "allow " + op, [op](Capabilities& c) { std::erase(c.without_ops, op); });
  }

  Array array = design.array;
  for (const std::string& unit : known_units(*ops)) {
    const size_t has = array.tiles_with(unit);
    const size_t room = places_for(unit, array, *ops).size();
    const auto demand = demands_.find(unit);
    if (room == 0) continue;
    if (has > 0) {
      all.push_back(more_tiles(unit, std::min(has, room), users_of(unit, measured)));
    } else if (demand != demands_.end()) {
      const size_t count = std::min(std::max(demand->second.tiles, kFewestTiles), room);
      all.push_back(more_tiles(unit, count, demand->second.kernels));
      if (!can.loop_restart && unit == "loop_control") all.push_back(with_restart(all.back()));
    }
  }
  std::erase_if(all, [](const Upgrade& upgrade) { return upgrade.kernels.empty(); });
  return all;
}

Upgrade Upgrades::of_new_units(const std::vector<Prospect>& prospects) const {
  const auto on = [&](size_t tiles) {
    return [=, this](ArrayDesign design) {
      for (const Prospect& prospect : prospects) {
        design = workload_.with_op(std::move(design), prospect.unit);
        const std::string name = design.units.back().name;
        design = with_tiles(std::move(design), name, std::max(prospect.tiles, tiles));
      }
      return design;
    };
  };
  // Unrolled bodies fill the array, so a unit that some tiles lack costs routes and slots.
  size_t tiles = prospects.at(0).unit.is_forced ? given_.tile_count() : kFewestTiles;
  Upgrade upgrade{"add", on(tiles)};
  while ((tiles /= 2) >= kFewestTiles) upgrade.leaner.emplace_back(on(tiles));
  for (const Prospect& prospect : prospects) {
    upgrade.name += ' ' + prospect.unit.body;
    upgrade.kernels.insert(prospect.kernels.begin(), prospect.kernels.end());
  }
  return upgrade;
}

std::vector<std::string> Upgrades::unused_units(const ArrayDesign& design,
                                                const Measurements& measured, bool of_given) const {
  std::vector<std::string> all;
  for (const std::string& unit : known_units(*workload_.rulebook(design).ops())) {
    const auto is_built_on_it = [&](const MinedUnit& other) { return other.is_built_on(unit); };
    const bool is_new = std::ranges::count(design.units, unit, &MinedUnit::name) != 0;
    if (design.array.tiles_with(unit) == 0 || !users_of(unit, measured).empty() ||
        (!of_given && given_.tiles_with(unit) != 0) ||
        (is_new && std::ranges::any_of(design.units, is_built_on_it))) {
      continue;
    }
    all.push_back(unit);
  }
  return all;
}

}  // namespace graft::explore
