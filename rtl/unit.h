// A functional unit, generated from the descriptions of its ops.
//
// Its module has the inputs `op`, `settings`, `state_index`, `slot`, `issue`, `operandN`,
// `operandN_valid` and `read_dataN`, and the outputs `resultN`, `resultN_valid`, `requestN`,
// `write_dataN` and `returns`, as far as it needs them. A result is valid in the last cycle of its
// op, and the other outputs come in the first.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "arch/hardware_sizes.h"
#include "engine/graph/graph.h"
#include "rtl/operators.h"
#include "support/error.h"

namespace graft::rtl {

// How a kernel is refused for which the hardware is too small.

/// A size of which a kernel needs more.
struct Shortage {
  std::string_view name;
  int has = 0;
  size_t needed = 0;
};

struct TooSmall : Error {
  TooSmall(const Error& error, Shortage lacking) : Error(error), shortage(lacking) {}
  Shortage shortage;
};

/// Throws a TooSmall at the op: "WHAT: the hardware has 3; raise that with --size indices=4".
[[noreturn]] void fail_too_small(const Graph& graph, NodeId id, std::string_view what,
                                 Shortage shortage);

/// What the control word tells the unit about one step of an op, as it differs from node to node.
struct Setting {
  enum class Kind : uint8_t { size, input_size, variant, is_float, runs_once, stride, extent };

  Kind kind = Kind::size;
  uint32_t step = 0;
  int bits = 0;              // they follow those of the setting before
  uint32_t dimension = 0;    // of an extent
  std::optional<int> built;  // if set, the unit is built for this value, and it takes no bits
};

struct UnitOp {
  Op op = Op::dead;
  int operands = 0;
  int immediates = 0;  // so many of the first operands can be one
  bool has_state = false;
  std::vector<Setting> settings;
};

struct Unit {
  std::string name;         // as in `fu_types`
  std::vector<UnitOp> ops;  // by the value of the input `op`
  int states = 0;           // how many nodes with state it can serve
  int memory_ports = 0;
  Module module;
};

/// What shapes a unit, besides its ops.
struct UnitOptions {
  HardwareSizes parameters;
  int control_words = 1;
  int phi_inputs = 2;
  int returned_values = 1;
  bool loop_restart = true;
  bool converts_floats = true;
  Latencies latencies;
};

/// Generates units, and keeps the modules of the primitives that they use.
class UnitGenerator {
 public:
  UnitGenerator(const OpTable& ops, UnitOptions options)
      : ops_(ops), options_(std::move(options)) {}

  /// Throws an Error that names an op which cannot be built.
  Unit generate(const std::string& name, const std::string& module, std::span<const Op> ops);
  void add_modules(Library& library) const;

 private:
  class OpBuilder;

  const Operators& operators_of(Op op, OperatorShape shape);

  const OpTable& ops_;
  UnitOptions options_;
  std::map<std::string, Operators> operators_;  // by unit and shape
};

}  // namespace graft::rtl
