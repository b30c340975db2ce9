// graft and graft-llvm share this, so that they call a symbol by one name.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>

namespace graft::frontend {

/// The name that the source gives a function or a variable: without C++'s mangling and parameters.
inline std::string source_name(const std::string& symbol) {
  constexpr size_t kMaxMangledLength = 1024;
  if (!symbol.starts_with("_Z") || symbol.size() > kMaxMangledLength) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return symbol;
  std::string name;
  int depth = 0;
  for (const char c : std::string_view(text.get())) {
    if (c == '(' || c == '<') ++depth;
    if (depth == 0) name += c;
    if (depth > 0 && (c == ')' || c == '>')) --depth;
  }
  if (name.ends_with(" const")) name.erase(name.rfind(' '));
  name.erase(0, name.rfind(' ') + 1);  // the result type of a template
  return name.starts_with("::") ? name.substr(2) : name;
}

}  // namespace graft::frontend
