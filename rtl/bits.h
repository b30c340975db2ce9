#pragma once

#include <string>

#include "rtl/design.h"

namespace graft::rtl {

/// Throws an Error that names an op of the mapped graph for which the datapath is too narrow.
void require_width(const Graph& graph, const HardwareSizes& parameters);

/// One write on the configuration bus: a word, or else an input of the run.
struct ConfigWrite {
  uint32_t address = 0;
  std::string digits;  // hexadecimal
  std::optional<size_t> input;
};

/// Those that configure the array for the kernel. Throws an Error unless it is mapped or staged,
/// and fits the hardware. Its mappings must have passed the legality check.
std::vector<ConfigWrite> config_writes(const Design& design, const Program& kernel);
/// The cycles that they take on the bus of a chip.
size_t load_cycles(const Design& design, const Program& kernel);
/// The same writes as the text that the testbench reads and docs/verilog.md describes.
std::string bits_text(const Design& design, const Program& kernel);

/// Raises each size that is too small for the kernel to a power of two, so that few simulators
/// serve many kernels. Returns the new sizes as `NAME=NUMBER`.
std::vector<std::string> grow_to_fit(HardwareSizes& sizes, const Array& array, const OpTable& ops,
                                     const Program& kernel);

// The C code with which a host runs one kernel on a chip. Most of it is verilog/host/driver.c.in.

struct HostDriver {
  std::string source;
  std::string header;
};

/// `header_name` is what the source includes.
/// Throws an Error if the design is no chip, or an array holds pointers.
HostDriver host_driver(const Design& design, const Program& kernel, const std::string& header_name);

}  // namespace graft::rtl
