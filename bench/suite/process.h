#pragma once

#include <string>

#include "support/process.h"

namespace graft::bench {

using Words = CommandLine;

/// A temporary folder for inputs and outputs, and the way to run programs on them.
class WorkFolder {
 public:
  std::string path(const std::string& name) const { return folder_.path() / name; }
  /// Throws an Error with the program's stderr unless it exits with 0.
  ToolResult run(const Words& words) const;

 private:
  ScratchFolder folder_;
};

}  // namespace graft::bench
