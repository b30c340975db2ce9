// The sizes of the hardware that an array file does not give.
#pragma once

#include <string_view>

#include "engine/graph/graph.h"
#include "support/error.h"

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

}  // namespace graft::rtl
