// The arrays of a run, laid out one after another in the array's data memory.
#pragma once

#include <string>
#include <vector>

#include "interp/memory.h"
#include "rtl/design.h"

namespace graft::rtl {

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
