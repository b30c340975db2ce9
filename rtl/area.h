// What an array costs: the sum of its parts, each of which Yosys synthesises once.
#pragma once

#include <array>

#include "rtl/design.h"
#include "rtl/synthesis.h"

namespace graft::rtl {

struct UnitArea {
  std::string name;
  std::vector<std::string> ops;
  int tiles = 0;
  Gates gates;             // of one
  int latency = 1;         // the least of its ops
  bool is_fused = false;   // all its ops have bodies
  bool has_model = false;  // a simulation model does some of its work, and is not counted
};

/// Areas are in gate equivalents, and leave out the data memory and the stage store.
struct Area {
  enum Part : uint8_t { units, results, operands, constants, control, registers, links, sequencer };
  static constexpr std::array kPartNames{"units",     "results",          "operands",
                                         "constants", "control_memories", "register_files",
                                         "links",     "sequencer"};
  using Parts = std::array<double, kPartNames.size()>;

  double total = 0;
  int depth = 0;  // of a cycle, at most: the sum along a path through the deepest unit
  Parts parts{};
  std::vector<Parts> tile_parts;  // of one tile, for each of Design::kinds
  std::vector<UnitArea> by_unit;  // for each of Design::units
};

struct CapabilityArea {
  std::string name;  // as in the array file
  double area = 0;   // what the array would save without it
};

using Progress = std::function<void(std::string_view)>;

/// Parts that were synthesised before, for any array, come from the cache.
Area area_of(const Design& design, const Progress& progress = {});

/// For each capability that the array has and that takes hardware.
std::vector<CapabilityArea> capability_areas(const Design& design, const Area& area,
                                             const Progress& progress = {});

/// The least latency, from its own on, at which a fused unit does not slow the clock.
int latency_at_full_clock(const UnitArea& unit, const Area& area);

/// A sentence for each fused unit that would slow the clock.
std::vector<std::string> depth_warnings(const Area& area);

}  // namespace graft::rtl
