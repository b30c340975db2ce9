// A kernel's source as a program of this machine, which runs it on the arrays of one run.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "dialect/module.h"
#include "engine/analysis/alias_sets.h"
#include "interp/run.h"
#include "support/process.h"

namespace graft::frontend {

// The native program of a kernel, as graft-llvm writes it. frontend/llvm/image.h says how it is
// run.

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

class NativeKernel {
 public:
  /// Compiles the code. `graph` is what graft has made of it. Throws NotNative.
  NativeKernel(const NativeCode& code, const Graph& graph);

  /// What C does not define: where arrays lie, and what a variable holds before it is set.
  enum class Conditions : uint8_t { usual, other };

  struct Result {
    Outcome outcome;
    bool is_undefined = false;  // it did something for which the source fixes no result
  };

  /// Runs it in a child process. `imported` is the outcome of the graph, which stands in for what
  /// cannot be seen from outside. Throws NotNative if the process gives no result.
  Result run(const Arguments& arguments, const Outcome& imported, Conditions conditions) const;

 private:
  void serve_ops(int socket) const;

  const Graph& graph_;
  const Interpreter interpreter_;
  const Harness harness_;
  const ScratchFolder folder_;
};

}  // namespace graft::frontend

// What the result of a compile is compared with.

namespace graft {

struct ReferenceOptions {
  uint64_t step_limit = kDefaultStepLimit;
  bool native = true;  // whether C and LLVM input is also compiled for this machine, and run
};

/// Where the expected results come from. Runs that brought their own are not counted.
struct Reference {
  size_t native_runs = 0;                // the natively compiled source gave these results
  size_t imported_runs = 0;              // only the input's graph did
  std::string why_not_native;            // of those; empty if the input is neither C nor LLVM
  std::vector<std::string> never_acted;  // the input's loops and stores that no run reached

  /// Such as "the natively compiled source". Empty if every run brought its own results.
  std::string text() const;
};

/// Makes up runs if there are none, and gives each run that expects nothing the results of `input`.
/// Throws an Error if its graph and its natively compiled source differ on a run for which the
/// source fixes the result. A graph in the older dialect is left to those who upgrade it.
Reference expect_results(const Function& input, std::vector<Run>& runs,
                         const ReferenceOptions& options = {});

}  // namespace graft
