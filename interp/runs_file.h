#pragma once

#include <string>
#include <vector>

#include "interp/arguments.h"
#include "support/source.h"

namespace graft {

/// Reads `[{"args": [...], "expect": {"return": ..., "args": [...]}}, ...]`. `expect` is optional.
/// A run and its `expect` may also have `"globals": {"name": [...]}`.
std::vector<Run> parse_runs(const Source& source);
std::vector<Run> read_runs(const std::string& path);

/// Reads `[[1, 2], 5]`. The numbers of nested arrays stand row by row.
Arguments parse_arguments(const Source& source);

}  // namespace graft
