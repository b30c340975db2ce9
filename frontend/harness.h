// The native program of a kernel, as graft-llvm writes it. frontend/llvm/image.h says how it is
// run.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "dialect/module.h"

namespace graft::frontend {

/// Says why there is no native result, which is nobody's fault.
class NotNative : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Harness {
  /// `graph` is what graft has made of the code. Throws NotNative.
  Harness(const NativeCode& code, const Graph& graph);

  std::string llvm_ir;
  bool calls_library = false;
  std::vector<uint64_t> argument_offsets;  // in the image, for each argument of the graph
  std::vector<bool> is_by_value;           // likewise: whether the kernel has a copy of the array
  std::map<size_t, uint64_t> global_offsets;  // for those of the graph's that lie in the image
  uint64_t fixed_bytes = 0;                   // of the slots and those globals
  /// Whether arguments that overlap may break a rule which the graph does not show: the `restrict`
  /// of a function that the kernel calls, or that of `memcpy`.
  bool hides_restrictions = false;
  /// A graph for each op that the kernel calls. The program sends the index and the operands as
  /// words to file 3, and reads the result from there.
  std::vector<Graph> ops;
};

}  // namespace graft::frontend
