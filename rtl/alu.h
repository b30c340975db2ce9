#pragma once

#include "rtl/design.h"

namespace graft::rtl {

/// The module that joins these units of the design. It has the ports of a unit and the input
/// `unit`.
Alu generate_alu(const Design& design, const std::string& module, const std::vector<size_t>& units);

}  // namespace graft::rtl
