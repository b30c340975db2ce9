// Runs kernels on the Verilog of an array, with Verilator.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "interp/memory.h"
#include "interp/staged.h"
#include "rtl/design.h"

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

/// A kernel in the array's terms. The design and the kernel must outlive it.
class LoadedKernel {
 public:
  /// Throws an Error if the kernel does not fit the hardware.
  LoadedKernel(const Design& design, const Program& kernel);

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
  Outcome interpret(const Arguments& arguments, RunOptions options) const;

  const Design& design_;
  const Program& kernel_;
  const std::string bits_;
  const ProgramInterpreter reference_;
};

// The arrays of a run, laid out one after another in the array's data memory.

class MemoryImage {
 public:
  /// The program and the arguments must outlive this. Throws an Error if the memory is too small.
  MemoryImage(const Bytecode& program, const Arguments& arguments, const Design& design);

  /// What the testbench reads as +inputs and as +memory.
  std::string inputs_text() const;
  std::string memory_text();

  /// What the testbench's result and dump mean. `returned` is the type of the result, or none.
  /// The image must have the globals that the run should leave, from `set_globals`.
  Outcome outcome(uint64_t result, Type returned, const std::string& dump);

  /// For the image of a run's end: gives the function's own arrays the values that they have there.
  void set_globals(const Outcome& outcome);

 private:
  /// The hardware's pointer for an address of the interpreter, and the reverse.
  uint64_t pointer(Word address) const;
  Word address(uint64_t pointer) const;
  /// Of a global: where an address may lie, since its type does not tell.
  std::vector<uint64_t> possible_pointers(size_t array);

  const Bytecode& program_;
  const Graph& graph_;
  Memory memory_;
  int address_bits_;
  unsigned width_;
  uint64_t gap_;                  // between arrays
  uint64_t base_;                 // the address of the memory's first byte
  std::vector<uint64_t> starts_;  // of each array, and then the end of the last
};

}  // namespace graft::rtl
