#include "dsl/alternatives.h"

#include <optional>

namespace graft {
namespace {

constexpr size_t kMaxFurtherAlternatives = 50'000;

}  // namespace

void contradict(const Source& source, size_t offset, std::string_view message) {
  throw Contradiction(source.describe(offset, message));
}

void for_each_combination(const Scope& scope, const Syntax& syntax,
                          const std::function<void(Odometer&)>& compile) {
  Odometer chooser;
  std::optional<Contradiction> first;
  bool any = false;
  for (size_t tried = 1;; ++tried) {
    try {
      compile(chooser);
      any = true;
    } catch (const Contradiction& contradiction) {
      if (!first) first = contradiction;
    }
    if (!chooser.advance()) break;
    if (tried == kMaxAlternatives) {
      scope.fail(syntax, "its patterns combine in more than 1,024 ways");
    }
    if (++scope.further_alternatives > kMaxFurtherAlternatives) {
      scope.fail(syntax, "the patterns of all rules combine in more than 50,000 ways");
    }
  }
  if (!any) throw Contradiction(first.value());
}

}  // namespace graft
