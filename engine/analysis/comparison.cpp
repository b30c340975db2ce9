#include "engine/analysis/comparison.h"

namespace graft {

Comparison Comparison::of(const Graph& graph, NodeId compare) {
  const std::string_view word = graph.immediate(graph.operand(compare, 2)).keyword().text();
  static constexpr std::pair<std::string_view, unsigned> kEndings[] = {
      {"eq", kEqual},
      {"ne", kLess | kGreater},
      {"lt", kLess},
      {"le", kLess | kEqual},
      {"gt", kGreater},
      {"ge", kGreater | kEqual},
      {"ord", kLess | kEqual | kGreater},
      {"true", kLess | kEqual | kGreater | kNan}};
  const bool floats = graph[compare].op == Op::fcmp;
  unsigned bits = floats ? kFloat : 0;
  for (const auto& [ending, outcomes] : kEndings) {
    if (word.ends_with(ending)) bits |= outcomes;
  }
  if (word.starts_with('u')) bits |= floats ? kNan : kUnsigned;
  return Comparison(bits);
}

}  // namespace graft
