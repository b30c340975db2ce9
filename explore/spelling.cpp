#include "explore/shapes.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace graft::explore {
namespace {

enum class Notation : uint8_t { body, without_numbers, pattern };

/// A value with one use is nested in its user. Results and shared values get names.
class Speller {
 public:
  Speller(const Shape& shape, Notation style)
      : graph_(shape.graph), style_(style), uses_(graph_.size()), names_(graph_.size()) {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      for (const Value value : graph_.operands(id)) {
        if (value.is_wire() && graph_[id].op != Op::result) ++uses_[value.node()];
      }
    }
    for (size_t r = 0; r < shape.results.size(); ++r) names_[shape.results[r]] = result_name(r);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const bool is_one_of_two = graph_[graph_.owner(id)].op == Op::loop_control;
      if (!names_[id].empty() || (uses_[id] == 1 && !is_one_of_two)) continue;
      names_[id] = fmt::format("v{}", counts_.size() + 1);
      counts_.push_back(fmt::format("uses({}) == {}", names_[id], uses_[id]));
    }
    is_tree_ = counts_.empty() && shape.results.size() == 1 && uses_[shape.results[0]] == 0;
  }

  std::string text() const {
    std::vector<std::string> statements;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (names_[id].empty() || graph_[id].op == Op::result) continue;
      if (is_tree_ && style_ != Notation::pattern) return call(id);
      const std::string second = graph_[id].op == Op::loop_control ? ", " + names_[id + 1] : "";
      statements.push_back(fmt::format("{}{} = {}", names_[id], second, call(id)));
    }
    if (style_ != Notation::pattern) return fmt::format("{{ {} }}", fmt::join(statements, "; "));
    if (!counts_.empty()) statements.push_back(fmt::format("if {}", fmt::join(counts_, " && ")));
    return fmt::format("{}", fmt::join(statements, "; "));
  }

 private:
  bool is_number(Value value) const {
    return value.is_immediate() && graph_.immediate(value).is_number();
  }

  /// Whether another operand says which type the number at this one has.
  bool implies_type(NodeId id, size_t index) const {
    const OpInfo& info = graph_.info(id);
    if (info.slot(index).sort == Sort::index) return info.result != Sort::given || info.reads;
    for (size_t i = 0; is_shared(info.slot(index).sort) && i < graph_[id].operand_count; ++i) {
      if (is_shared(info.slot(i).sort) && !is_number(graph_.operand(id, i))) return true;
    }
    return false;
  }

  std::string operand(NodeId id, size_t index) const {
    const Value value = graph_.operand(id, index);
    if (value.is_wire()) {
      if (!names_[value.node()].empty()) return names_[value.node()];
      return fmt::format("{}{}", style_ == Notation::pattern ? "unshared " : "",
                         call(value.node()));
    }
    const Immediate& given = graph_.immediate(value);
    if (given.kind == Immediate::Kind::argument) return input_name(given.bits);
    if (given.is_number() && style_ == Notation::without_numbers) return "#";
    if (!given.is_number() || given.type.is_boolean() || implies_type(id, index))
      return given.text();
    return fmt::format("{}: {}", given.text(), given.type.text());
  }

  std::string call(NodeId id) const {
    std::vector<std::string> operands;
    for (size_t i = 0; i < graph_[id].operand_count; ++i) operands.push_back(operand(id, i));
    const std::string text = fmt::format("{}({})", graph_.info(id).name, fmt::join(operands, ", "));
    if (graph_.info(id).result != Sort::given) return text;
    return fmt::format("{}: {}", text,
                       graph_[id].type.is_address() ? "ptr" : graph_[id].type.text());
  }

  const Graph& graph_;
  Notation style_;
  std::vector<size_t> uses_;
  std::vector<std::string> names_;
  std::vector<std::string> counts_;  // a condition for each shared value that is no result
  bool is_tree_ = false;
};

std::string short_name(const Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  if (op == Op::grant_predicate) return "gate";
  if (op == Op::grant_once) return "once";
  if (op == Op::loop_control) return "stream";
  return is_phi(op) ? "phi" : is_load(op) ? "load" : is_store(op) ? "store" : graph.op_name(id);
}

}  // namespace

std::string input_name(size_t index) { return {static_cast<char>('a' + index)}; }
std::string result_name(size_t index) { return {static_cast<char>('r' + index)}; }

std::string name_of(const Shape& shape) {
  std::vector<std::string> parts;
  for (NodeId id = 0; id < shape.graph.size(); ++id) {
    if (!is_wiring(shape.graph[id].op)) parts.push_back(short_name(shape.graph, id));
  }
  if (parts.size() > ShapeLimits::kMostOps)
    return fmt::format("{}_of_{}_ops", parts.back(), parts.size());
  const bool has_register = std::ranges::count(shape.graph.nodes, Op::prev, &Node::op) != 0;
  return fmt::format("{}{}", has_register ? "running_" : "", fmt::join(parts, "_"));
}

std::string body_of(const Shape& shape) { return Speller(shape, Notation::body).text(); }

std::string body_without_numbers(const Shape& shape) {
  return Speller(shape, Notation::without_numbers).text();
}

std::string pattern_of(const Shape& shape) { return Speller(shape, Notation::pattern).text(); }

}  // namespace graft::explore
