#include "frontend/input.h"

#include <algorithm>

namespace graft {

bool is_source_file(const std::string& path) {
  static constexpr std::string_view kEndings[] = {".c", ".cc", ".cpp", ".cxx", ".ll"};
  return std::any_of(std::begin(kEndings), std::end(kEndings),
                     [&](std::string_view ending) { return path.ends_with(ending); });
}

Module load_input(const std::string& path, const InputOptions& options) {
  return read_module(read_source(path), {options.ops, options.function});
}

}  // namespace graft
