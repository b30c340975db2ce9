// Encodes what each tile does as the control words of verilog/fabric/graft_fabric.sv.
#pragma once

#include <optional>
#include <vector>

#include "engine/graph/word.h"
#include "rtl/bit_string.h"
#include "rtl/design.h"

namespace graft::rtl {

/// A word that is fixed before a run: a number, or else an input. The inputs are the function's
/// arguments, and then the addresses of its own arrays.
struct Constant {
  Word number = 0;
  std::optional<size_t> input;

  /// `function` is the one that has the inputs.
  static Constant of(const Immediate& immediate, const Graph& function);

  friend bool operator==(const Constant&, const Constant&) = default;
};

/// By tile of the design.
using ConstantTables = std::vector<std::vector<Constant>>;
/// By tile of the design, and then by slot.
using ControlWords = std::vector<std::vector<BitString>>;

/// Adds the constants that the graph needs. A stage gets its arguments from the sequencer instead.
/// Throws an Error at an op that the hardware cannot hold.
ControlWords encode(const Design& design, const Graph& graph, const Mapping& mapping, bool is_stage,
                    ConstantTables& constants);

}  // namespace graft::rtl
