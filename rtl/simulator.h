// Runs kernels on the Verilog of an array, with Verilator.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "interp/run.h"
#include "rtl/design.h"
#include "rtl/kernel.h"

namespace graft::rtl {

using Notify = std::function<void(std::string_view)>;

/// The simulator of one array. It is built once, and kept in the cache. The design must outlive it.
class Simulator {
 public:
  /// `progress` hears of each step of a build. Only a build that `traces` can write a waveform.
  explicit Simulator(const Design& given, bool traces = false, const Notify& progress = {});

  const Design& design;
  const std::filesystem::path program;
};

/// A kernel in the array's terms. The design and what the kernel refers to must outlive it.
class LoadedKernel {
 public:
  /// Throws an Error if the kernel does not fit the hardware.
  LoadedKernel(const Design& design, const Kernel& kernel);
  ~LoadedKernel();

  /// It knows what the kernel's arrays hold.
  const Bytecode& program() const;

  /// The results and the cycles of the hardware. The hardware detects no faults, so the interpreter
  /// runs first, and throws as it always does. So does a result that differs from the
  /// interpreter's. `modelled`, if given, gets the interpreter's cycles.
  Outcome run(const Simulator& simulator, const Arguments& arguments,
              const RunOptions& options = {}, const std::string& waveform = "",
              uint64_t* modelled = nullptr) const;

  /// What the Makefile of `folder_files` needs for this run, with the interpreter's outcome as the
  /// one that `make check` expects.
  std::vector<File> run_files(const Arguments& arguments, const RunOptions& options = {}) const;

 private:
  class Reference;

  const Design& design_;
  const Kernel kernel_;
  const std::string bits_;
  const std::unique_ptr<const Reference> reference_;
};

}  // namespace graft::rtl
