// LLVM IR that calls a kernel on an image of its memory, and notes undefined behaviour on the way.
//
// The program maps its standard input at kImageAddress. The image starts with slots: the result, a
// byte with which locals are filled, the flag for undefined behaviour, the branches that the run
// may still take, and then the parameters. The globals that the caller can see follow them. At its
// end the program writes the image to its standard output.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "dialect/module.h"

namespace graft::frontend {

inline constexpr uint64_t kImageAddress = uint64_t{1} << 36;
inline constexpr uint64_t kSlotBytes = 64;
enum HarnessSlot : uint8_t {
  kResultSlot,
  kFillSlot,
  kUndefinedSlot,
  kFuelSlot,
  kFirstParameterSlot
};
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
