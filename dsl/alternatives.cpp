#include "dsl/alternatives.h"

#include <optional>

namespace graft {
namespace {

constexpr size_t kMaxFurtherAlternatives = 50'000;

}  // namespace

void contradict(const Source& source, size_t offset, std::string_view message) {
  try {
    source.fail(offset, message);
  } catch (const Error& error) {
    throw Contradiction(error.what());
  }
}

size_t AlternativeChooser::choose(size_t count) {
  if (next_ == wheels_.size()) wheels_.push_back({0, count});
  return wheels_[next_++].chosen;
}

bool AlternativeChooser::advance() {
  next_ = 0;
  while (!wheels_.empty() && ++wheels_.back().chosen == wheels_.back().count) wheels_.pop_back();
  return !wheels_.empty();
}

void for_each_combination(const Scope& scope, const Syntax& syntax,
                          const std::function<void(AlternativeChooser&)>& compile) {
  AlternativeChooser chooser;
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
