// The sizes of the hardware that an array file does not give.
#pragma once

#include <string>
#include <string_view>

namespace graft::rtl {

struct Parameters {
  int width = 64;         // of the datapath: 32 or 64
  int address_bits = 24;  // of a byte in the data memory
  int indices = 3;        // of a gep or an indexed access
  int constants = 0;      // on each tile; 0 for four more than it has control words
  int states = 4;         // the ops that can keep values in one unit of one tile

  // Of the sequencer.
  int arguments = 16;
  int results = 8;
  int moves = 12;  // that go with one call; at least as many as results
  int registers = 32;
  int rows = 64;

  /// Takes `NAME=NUMBER`. Throws an Error for an unknown name or a number out of range.
  void set(std::string_view setting);
};

/// "the hardware has 3; raise that with --size indices=4", for the end of a message.
std::string too_few(std::string_view name, int has, size_t needed);

}  // namespace graft::rtl
