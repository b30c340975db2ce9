// A kernel's source as a program of this machine, which runs it on the arrays of one run.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "dialect/module.h"
#include "frontend/harness.h"
#include "interp/run.h"
#include "support/process.h"

namespace graft::frontend {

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
