// Encodes what each tile does as the control words of verilog/fabric/graft_fabric.sv.
#pragma once

#include <cassert>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/value.h"
#include "rtl/design.h"

namespace graft::rtl {

/// A word of any length, filled from its lowest bit.
class BitString {
 public:
  void add(uint64_t value, int bits) {
    assert(bits >= 64 || value >> bits == 0);
    for (int i = 0; i < bits; ++i) bits_.push_back(i < 64 && (value >> i & 1) != 0);
  }
  /// Adds zeros up to this length.
  void fill_to(int length) {
    assert(size() <= length);
    bits_.resize(static_cast<size_t>(length));
  }
  int size() const { return static_cast<int>(bits_.size()); }

  std::string hex() const {
    std::string digits;
    for (size_t at = (bits_.size() + 3) / 4 * 4; at > 0; at -= 4) {
      int digit = 0;
      for (size_t i = at; i-- > at - 4;) digit = 2 * digit + (i < bits_.size() && bits_[i] ? 1 : 0);
      digits += "0123456789abcdef"[digit];
    }
    return digits;
  }

 private:
  std::vector<bool> bits_;
};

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

// Compiles the function of staged form for verilog/fabric/graft_sequencer.sv.

struct SequencerProgram {
  std::vector<BitString> rows;
  std::vector<Constant> constants;  // what the first registers hold
  bool keeps_pace = true;           // `switch_cycles` covers the branches between any two calls
};

/// Throws an Error if the program is too large for the sequencer. `iis` has the II of each stage,
/// so that these need not be mapped yet. Their words lie one after another, in the control memories
/// if they fit there together, and otherwise in the stage store.
SequencerProgram compile_sequencer(const Design& design, const Staged& staged,
                                   std::span<const int> iis);

/// The program that runs one mapped function, which has its inputs as constants.
SequencerProgram single_call(const Design& design, int ii);

}  // namespace graft::rtl
