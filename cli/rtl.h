// The flags by which commands reach the array's Verilog.
#pragma once

#include "cli/options.h"
#include "rtl/kernel.h"
#include "rtl/parameters.h"

namespace graft::cli {

/// Throws an Error unless the function is mapped or staged.
rtl::Kernel kernel_of(const Function& function);

/// --width and --size.
struct HardwareFlags {
  std::string width;
  std::vector<std::string> sizes;

  void declare(Flags& flags);
  /// Throws a UsageError for a size that does not exist or is out of range.
  rtl::Parameters parameters() const;
  /// What the testbench loads. The function must have been settled on the array.
  std::string bits(const Function& function, const Array& array) const;
};

/// --rtl and --waveform, and those above. The function must have been settled on the array.
struct RtlFlags {
  bool on = false;
  std::string waveform;
  HardwareFlags hardware;

  void declare(Flags& flags);
  /// Throws a UsageError if the other flags are given without --rtl.
  void check_usage() const;
  Outcome run(const Function& function, const Array& array, const Arguments& arguments,
              uint64_t step_limit) const;
  Verdict check_runs(const Function& function, const Array& array, std::span<const Run> runs,
                     uint64_t step_limit) const;
};

}  // namespace graft::cli
