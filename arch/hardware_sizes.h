// The sizes of an array's hardware that its mappings do not show. docs/verilog.md lists them.
#pragma once

#include <string_view>

#include "arch/array.h"

namespace graft {

struct HardwareSizes {
  int width = 64;         // of the datapath: 32 or 64
  int address_bits = 24;  // of a byte in the data memory
  int indices = 3;        // of a gep or an indexed access
  int stride_bits = 30;   // of the bytes by which a gep steps; no more than of an address are built
  int constants = 0;      // on each tile; 0 for four more than it has control words
  int states = 4;         // the ops that can keep values in one unit of one tile
  int periods = 1024;     // that a round can last
  // Of the sequencer.
  int arguments = 16;
  int results = 8;
  int moves = 12;  // that go with one call; at least as many as results
  int registers = 32;
  int rows = 64;
  int store_words = 4096;  // for stages that do not fit the control memories together

  /// The defaults, which are lean for a chip, and then what the array file says.
  static HardwareSizes of(const Array& array);
  /// Takes `NAME=NUMBER`. Throws an Error for an unknown name or a number out of range.
  void set(std::string_view setting);
};

std::vector<std::string> hardware_size_names();
/// One more than its bytes need, which leaves room for null and for pointers beside the memory.
int address_bits_of(const Scratchpad& scratchpad);

}  // namespace graft
