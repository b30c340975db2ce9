#pragma once

#include <string>

#include "rtl/design.h"
#include "rtl/kernel.h"

namespace graft::rtl {

/// The writes that configure the array for the kernel, as the text that the testbench reads and
/// docs/verilog.md describes. Throws an Error if the kernel does not fit the hardware.
std::string bits_text(const Design& design, const Kernel& kernel);

}  // namespace graft::rtl
