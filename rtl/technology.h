// A process, as its Liberty files describe it.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace graft::rtl {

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
  double latch_um2 = 0;  // of the smallest
  std::optional<MemoryMacro> macro;
};

/// One file has the standard cells, and another may have a memory. Throws an Error otherwise.
Technology read_technology(std::span<const std::string> paths);

}  // namespace graft::rtl
