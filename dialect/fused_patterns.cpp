#include "dialect/body_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "dialect/scanner.h"
#include "support/text.h"

namespace graft::mlir {
namespace {

/// "phi->fused_op:gep->load" is "phi_gep_load". The prefix keeps it apart from shipped ops.
std::string unit_name(std::string_view pattern_name) {
  constexpr std::string_view kNested = "fused_op:";
  std::string name = "fused_";
  while (!pattern_name.empty()) {
    const char c = pattern_name[0];
    const bool is_nested = pattern_name.starts_with(kNested);
    if (!is_nested && (is_letter(c) || is_digit(c))) {
      name += c;
    } else if (name.back() != '_') {
      name += '_';
    }
    pattern_name.remove_prefix(is_nested ? kNested.size() : 1);
  }
  return name;
}

/// What follows the name in the op's declaration.
std::string definition_of(const Graph& graph, NodeId first, std::span<const Value> results) {
  std::vector<Value> inputs;
  const auto name_of = [&](Value value) {
    if (value.is_wire() && value.node() >= first) return fmt::format("v{}", value.node() - first);
    if (value.is_immediate()) {
      const Immediate& immediate = graph.immediate(value);
      if (immediate.is_number() || immediate.kind == Immediate::Kind::keyword) {
        return immediate.text();
      }
    }
    if (std::find(inputs.begin(), inputs.end(), value) == inputs.end()) inputs.push_back(value);
    return fmt::format("x{}", std::find(inputs.begin(), inputs.end(), value) - inputs.begin());
  };
  const auto names_of = [&](std::span<const Value> values) { return join_texts(values, name_of); };
  std::string body;
  for (NodeId id = first; id < graph.size(); ++id) {
    const bool states_type = graph.info(id).result == Sort::given;
    body +=
        fmt::format("  {} = {}({}){}\n", name_of(Value::wire(id)), graph.op_name(id),
                    names_of(graph.operands(id)), states_type ? ": " + graph[id].type.text() : "");
  }
  const std::string outputs =
      results.empty() ? name_of(Value::wire(graph.size() - 1)) : names_of(results);
  return fmt::format("({}) -> ({}) {{\n{}}}", names_of(std::vector(inputs)), outputs, body);
}

}  // namespace

void note_fused_pattern(const Graph& graph, NodeId first, std::span<const Value> results,
                        std::string_view pattern_name, std::vector<FusedPattern>& patterns) {
  constexpr size_t kMaxPatterns = 1000;
  constexpr size_t kMaxBodyOps = 256;
  const size_t ops = graph.size() - first;
  if (ops == 0 || ops > kMaxBodyOps || patterns.size() == kMaxPatterns) return;
  FusedPattern pattern{unit_name(pattern_name), definition_of(graph, first, results)};
  size_t namesakes = 0;
  for (const FusedPattern& known : patterns) {
    if (known.definition == pattern.definition) return;
    namesakes += known.name.starts_with(pattern.name) ? 1 : 0;
  }
  if (namesakes > 0) pattern.name += fmt::format("_{}", namesakes + 1);
  patterns.push_back(std::move(pattern));
}

}  // namespace graft::mlir
