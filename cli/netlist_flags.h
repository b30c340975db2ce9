#pragma once

#include <cstdint>
#include <string>

#include "cli/command.h"
#include "dialect/module.h"

namespace graft::cli {

/// --netlist and --around.
struct NetlistFlags {
  bool on = false;
  uint64_t line = 0;

  void declare(Flags& flags, const char* help);
  bool wanted() const { return on || line != 0; }
  /// The graphs, or their ops near that line, as statements that a rule can match.
  std::string text(const Module& module) const;
};

}  // namespace graft::cli
