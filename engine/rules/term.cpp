#include "engine/rules/term.h"

namespace graft {
namespace {

template <typename Visit>
void for_each_term(Visit visit) {
  for (const auto terms :
       {local_terms(), number_terms(), clock_terms(), loop_terms(), range_terms(), token_terms()}) {
    for (const Term& term : terms) visit(term);
  }
}

}  // namespace

uint32_t Snapshot::use_count(NodeId id) const {
  uint32_t count = uses[id];
  if (graph[id].op == Op::result) return count;
  while (++id < graph.size() && graph[id].op == Op::result) count -= uses[id] != 0 ? 1 : 0;
  return count;
}

const Term* find_term(std::string_view name) {
  const Term* found = nullptr;
  for_each_term([&](const Term& term) { found = term.name == name ? &term : found; });
  return found;
}

std::vector<std::string> term_names() {
  std::vector<std::string> names;
  for_each_term([&](const Term& term) { names.emplace_back(term.name); });
  return names;
}

}  // namespace graft
