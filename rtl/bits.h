#pragma once

#include <string>

#include "rtl/design.h"
#include "rtl/kernel.h"

namespace graft::rtl {

/// Throws an Error that names an op of the mapped graph for which the datapath is too narrow.
void require_width(const Graph& graph, const Parameters& parameters);

/// The writes that configure the array for the kernel, as the text that the testbench reads and
/// docs/verilog.md describes. Throws an Error if the kernel does not fit the hardware.
std::string bits_text(const Design& design, const Kernel& kernel);

/// Raises each size that is too small for the kernel to a power of two, so that few simulators
/// serve many kernels. Returns the new sizes as `NAME=NUMBER`.
std::vector<std::string> grow_to_fit(Parameters& sizes, const Array& array, const OpTable& ops,
                                     const Kernel& kernel);

}  // namespace graft::rtl
