// Asks Yosys and OpenSTA what modules cost, and keeps the answers in the cache.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "rtl/verilog_text.h"

namespace graft::rtl {

// A process, as its Liberty files describe it.

struct MemoryMacro {
  double um2 = 0;
  double bits = 0;
  double access_ns = 0;  // from the clock to the read data
  double access_pj = 0;
};

/// Yosys and OpenSTA read the cells. This has only what they cannot be asked.
struct Technology {
  std::string cells;  // the text of that file
  std::string hash;
  std::string inverter;  // any one, as ABC buffers a part's inputs only if they have a driver
  double latch_um2 = 0;  // of the smallest, or else flip-flop
  std::optional<MemoryMacro> macro;
};

/// One file has the standard cells, and another may have a memory. Throws an Error otherwise.
Technology read_technology(std::span<const std::string> paths);

/// With a technology these are square micrometres, nanoseconds and picojoules. Without one, areas
/// and energies are in gate equivalents: transistors of static CMOS, over the four of a NAND gate.
struct Gates {
  double area = 0;
  double depth = 0;   // of the longest path between flip-flops and ports, or else its gates
  double energy = 0;  // of a cycle's work
  double idle = 0;    // of the clock, in every cycle
};

struct SynthesisJob {
  Cell top;
  std::vector<File> files;
  std::string black_boxes;  // a pattern for the modules to leave out, if there are any
};

/// Runs the jobs that are new, in parallel. Throws an Error if a tool is missing or fails.
std::vector<Gates> synthesise(std::span<const SynthesisJob> jobs, const Technology* technology,
                              const std::function<void(std::string_view)>& progress = {});

}  // namespace graft::rtl
