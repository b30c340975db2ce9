// Asks Yosys for the area and the depth of modules, and keeps the answers in the cache.
#pragma once

#include <functional>

#include "rtl/verilog_text.h"

namespace graft::rtl {

struct Gates {
  double area = 0;  // in gate equivalents: transistors of static CMOS, over the four of a NAND gate
  int depth = 0;    // the gates on the longest path between flip-flops and ports
};

struct SynthesisJob {
  Cell top;
  std::vector<File> files;
  std::string black_boxes;  // a pattern for the modules to leave out, if there are any
};

/// Runs the jobs that are new, in parallel. Throws an Error if Yosys is missing or fails.
std::vector<Gates> synthesise(std::span<const SynthesisJob> jobs,
                              const std::function<void(std::string_view)>& progress = {});

}  // namespace graft::rtl
