#include "frontend/import.h"

#include <fmt/core.h>

#include <functional>

#include "support/error.h"
#include "support/nearest.h"
#include "support/text.h"

namespace graft::frontend {
namespace {

bool is_exported(const mlir::FunctionOutline& function) {
  const mlir::Attribute* stated = find_attribute(function.attributes, "linkage");
  const std::string_view linkage = stated != nullptr ? stated->value : function.visibility;
  const auto is = [&](std::string_view word) {
    return linkage.find(word) != std::string_view::npos;
  };
  return !is("internal") && !is("private") && !is("linkonce") && !is("available_externally");
}

}  // namespace

bool is_called(const std::string& symbol, const std::string& name) {
  const std::string plain = source_name(symbol);
  return symbol == name || plain == name || plain.ends_with("::" + name);
}

size_t choose_kernel(const std::string& file, const std::vector<Candidate>& candidates,
                     const std::string& name) {
  if (candidates.empty()) throw Error(fmt::format("{}: the file defines no function", file));
  std::vector<size_t> found;
  const auto search = [&](const std::function<bool(const Candidate&)>& suits) {
    if (!found.empty()) return;
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (suits(candidates[i])) found.push_back(i);
    }
  };
  search([&](const Candidate& each) {
    return is_called(each.symbol, name.empty() ? "kernel" : name);
  });
  if (found.empty() && !name.empty()) {
    std::vector<std::string> names;
    for (const Candidate& each : candidates) names.push_back(source_name(each.symbol));
    throw Error(
        fmt::format("{}: there is no function '{}'{}", file, name, did_you_mean(name, names)));
  }
  const bool overloaded = found.size() > 1;
  search([](const Candidate& each) { return each.is_exported && each.symbol != "main"; });
  search([](const Candidate&) { return true; });
  if (found.size() == 1) return found[0];
  std::vector<std::string> names;
  for (const size_t index : found)
    names.push_back(overloaded ? candidates[index].symbol : source_name(candidates[index].symbol));
  throw Error(fmt::format("{}: there are several functions ({}); choose one with --function", file,
                          first_few(names)));
}

std::vector<const mlir::FunctionOutline*> choose_kernels(const std::string& file,
                                                         const mlir::Outline& outline,
                                                         const std::string& name) {
  std::vector<const mlir::FunctionOutline*> chosen;
  std::vector<Candidate> candidates;
  for (const mlir::FunctionOutline& function : outline.functions) {
    if (name.empty() && function.is_marked) chosen.push_back(&function);
    candidates.push_back({function.name, is_exported(function)});
  }
  if (chosen.empty()) chosen.push_back(&outline.functions[choose_kernel(file, candidates, name)]);
  return chosen;
}

}  // namespace graft::frontend
