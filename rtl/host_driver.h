// The C code with which a host runs one kernel on a chip. Most of it is verilog/host/driver.c.in.
#pragma once

#include "interp/program.h"
#include "rtl/design.h"
#include "rtl/kernel.h"

namespace graft::rtl {

struct HostDriver {
  std::string source;
  std::string header;
};

/// `program` knows what the kernel's arrays hold, and `header_name` is what the source includes.
/// Throws an Error if the design is no chip, or an array holds pointers.
HostDriver host_driver(const Design& design, const Kernel& kernel, const Bytecode& program,
                       const std::string& header_name);

}  // namespace graft::rtl
