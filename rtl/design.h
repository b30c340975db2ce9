// The hardware of an array: its units, and the sizes of the parts of each tile.
#pragma once

#include <array>
#include <vector>

#include "arch/array.h"
#include "engine/graph/program.h"
#include "rtl/unit.h"

namespace graft::rtl {

inline constexpr size_t kBranchTests = 4;  // that the sequencer makes in one cycle

/// The units of a tile. An instruction holds, from its lowest bit, these four fields.
struct Alu {
  enum Field : uint8_t { unit, op, settings, state_index };

  std::vector<size_t> units;  // indices into Design::units, by the value of `unit`
  std::array<int, 4> field_bits{1, 1, 2, 1};
  int operands = 1;
  int immediates = 1;
  int results = 1;
  int memory_ports = 0;
  Module module;

  int instruction_bits() const;
};

/// Tiles that are built alike. The sizes are those of verilog/fabric/graft_fabric.sv.
struct TileKind {
  size_t alu = 0;
  int inputs = 1;  // a tile without links has one that is not connected
  int outputs = 1;
  int registers = 0;

  int choice_bits = 0;  // of an operand
  int route_bits = 0;
  int word_bits = 0;

  int files() const { return (registers + kRegistersPerFile - 1) / kRegistersPerFile; }
  int sources() const { return inputs + files(); }

  friend bool operator==(const TileKind&, const TileKind&) = default;
};

struct PlacedTile {
  int id = 0;  // in the array
  size_t kind = 0;
  std::vector<int> inputs;  // link ids
  std::vector<int> outputs;
};

/// The array and the table must outlive it.
struct Design {
  /// Throws an Error if the array or one of its ops cannot be built.
  Design(const Array& given, const OpTable& table, const HardwareSizes& sizes);

  bool has_sequencer() const { return array.capabilities.sequencer.has_value(); }
  bool has_store() const { return has_sequencer() && parameters.store_words > 0; }
  /// With a scratchpad the design is a whole chip.
  bool is_chip() const { return array.scratchpad().has_value(); }
  int period_bits() const { return index_bits(static_cast<size_t>(parameters.periods)); }
  /// Of the field of a row that says where a stage's words begin.
  int first_bits() const {
    return std::max(slot_bits(), index_bits(static_cast<size_t>(parameters.store_words)));
  }
  bool converts_floats() const;
  int slot_bits() const { return index_bits(static_cast<size_t>(array.ctrl_mem_items)); }
  int arguments() const { return has_sequencer() ? parameters.arguments : 0; }
  int returned_values() const { return has_sequencer() ? parameters.results : 1; }
  /// Of the field that holds a small number, or names a constant or an argument.
  int immediate_bits() const;
  int row_bits() const;
  /// The widest control word, and the widest of anything that is configured.
  int control_bits() const;
  int config_bits() const;
  int memory_ports() const;
  /// The words in each bank of a chip.
  int bank_rows() const {
    const Scratchpad& scratchpad = array.scratchpad().value();
    return static_cast<int>((scratchpad.words() + scratchpad.banks - 1) / scratchpad.banks);
  }
  const Alu& alu_of(const PlacedTile& tile) const { return alus[kinds[tile.kind].alu]; }

  const Array& array;
  const OpTable& ops;
  HardwareSizes parameters;
  std::vector<Unit> units;
  std::vector<Alu> alus;
  std::vector<TileKind> kinds;
  std::vector<PlacedTile> tiles;  // those that exist
  Library modules;                // the units, the ALUs and their primitives
};

/// The module that joins these units of the design. It has the ports of a unit and the input
/// `unit`.
Alu generate_alu(const Design& design, const std::string& module, const std::vector<size_t>& units);

}  // namespace graft::rtl
