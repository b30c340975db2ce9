// Compiles the function of staged form for verilog/fabric/graft_sequencer.sv.
#pragma once

#include "engine/graph/staged.h"
#include "rtl/control_words.h"

namespace graft::rtl {

struct SequencerProgram {
  std::vector<BitString> rows;
  std::vector<Constant> constants;  // what the first registers hold
  bool keeps_pace = true;           // `switch_cycles` covers the branches between any two calls
};

/// Whether the stages fit the control memories together. Either way their words lie one after
/// another, there or in the stage store.
bool is_resident(const Design& design, const Staged& staged);

/// Throws an Error if the program is too large for the sequencer. `iis` has the II of each stage,
/// so that these need not be mapped yet.
SequencerProgram compile_sequencer(const Design& design, const Staged& staged,
                                   std::span<const int> iis);

/// The program that runs one mapped function, which has its inputs as constants.
SequencerProgram single_call(const Design& design, int ii);

}  // namespace graft::rtl
