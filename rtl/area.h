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

/// In the units of Gates. The stage store counts only on a chip, and the data memory stands apart.
struct Area {
  enum Part : uint8_t {
    units,
    results,
    operands,
    constants,
    control,
    registers,
    links,
    sequencer,
    bus
  };
  static constexpr std::array kPartNames{"units",     "results",          "operands",
                                         "constants", "control_memories", "register_files",
                                         "links",     "sequencer",        "crossbar_and_host"};
  using Parts = std::array<double, kPartNames.size()>;

  double total = 0;
  double depth = 0;  // of a cycle, at most: the sum along a path through the deepest unit
  Parts parts{};
  std::vector<UnitArea> by_unit;  // for each of Design::units
  double memory = 0;              // of a chip's banks, if the technology has a macro
  // What energy is worked out from.
  std::vector<Parts> tile_energies;  // of one tile, for each of Design::kinds
  double idle_energy = 0;
  double access_energy = 0;
};

struct CapabilityArea {
  std::string name;  // as in the array file
  double area = 0;   // what the array would save without it
};

using Progress = std::function<void(std::string_view)>;

/// Parts that were synthesised before, for any array, come from the cache. `technology` may be
/// null.
Area area_of(const Design& design, const Technology* technology, const Progress& progress = {});

/// For each capability that the array has and that takes hardware.
std::vector<CapabilityArea> capability_areas(const Design& design, const Area& area,
                                             const Technology* technology,
                                             const Progress& progress = {});

/// The least latency, from its own on, at which a fused unit or a divider does not slow the clock.
int latency_at_full_clock(const UnitArea& unit, const Area& area);

/// A sentence for each such unit that sets the clock. `unit_of_depth` is "gates" or "ns".
std::vector<std::string> depth_warnings(const Area& area, std::string_view unit_of_depth);

// An estimate of the energy of a run.

/// So many cycles in which the array runs one mapping. Staged form has one for each stage.
struct ActivePeriod {
  const Graph* graph = nullptr;
  const Mapping* mapping = nullptr;
  double cycles = 0;
};

/// In the units of Gates. Each op and each move of the schedule counts once in a period, whether
/// its values are valid or not. docs/chip.md has the model.
double energy(const Design& design, const Area& area, std::span<const ActivePeriod> periods);

}  // namespace graft::rtl
