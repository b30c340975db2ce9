// LLVM IR that calls a kernel on an image of its memory, and notes undefined behaviour on the way.
//
// The program maps its standard input at kImageAddress. The image starts with slots: the result, a
// byte with which locals are filled, the flag for undefined behaviour, and then the parameters. The
// program writes the image to its standard output, and after it the kernel's globals.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "dialect/module.h"

namespace graft::frontend {

inline constexpr uint64_t kImageAddress = uint64_t{1} << 36;
inline constexpr uint64_t kSlotBytes = 64;
enum HarnessSlot : uint8_t { kResultSlot, kFillSlot, kUndefinedSlot, kFirstParameterSlot };
inline constexpr int kNativeSeconds = 5;  // of processor time, for one run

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
  uint64_t slot_bytes = 0;
  std::vector<size_t> globals;  // those of the graph that the program writes, in this order
  /// A graph for each op that the kernel calls. The program sends the index and the operands as
  /// words to file 3, and reads the result from there.
  std::vector<Graph> ops;
};

}  // namespace graft::frontend
