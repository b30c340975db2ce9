// How commands reach the array's Verilog.
#pragma once

#include "commands/settings.h"
#include "driver/program.h"
#include "rtl/kernel.h"
#include "rtl/parameters.h"

namespace graft::commands {

/// Throws an Error unless the program is mapped or staged.
rtl::Kernel kernel_of(const Program& program);

/// Of --width and --size. Throws a UsageError for a size that does not exist or is out of range.
rtl::Parameters hardware_parameters(const Settings& settings);

/// Runs the program on the simulator of its array, on which it must have been settled. All three
/// must outlive the runner. Only the first run writes the waveform.
Runner hardware_runner(const Settings& settings, const Program& program, const Array& array);

}  // namespace graft::commands
