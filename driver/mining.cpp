#include "driver/mining.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace graft {
namespace {

constexpr size_t kMostOperands = 4;

bool can_fuse(const Graph& graph, Value value) {
  const Op op = graph.op(value);
  return (op >= Op::add && op <= Op::gep) || is_load(op) || is_store(op) ||
         op == Op::grant_predicate || (op == Op::phi && graph[value.node()].operand_count == 2);
}

std::string short_name(const Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  if (op == Op::grant_predicate) return "gate";
  return is_load(op) ? "load" : is_store(op) ? "store" : graph.op_name(id);
}

/// Spells one tree.
class Speller {
 public:
  Speller(const Graph& graph, std::span<const NodeId> members) : graph_(graph), members_(members) {}

  std::optional<Motif> spell() {
    add_op(members_[0], false);
    if (inputs_.empty() || inputs_.size() > kMostOperands) return std::nullopt;
    motif_.name.pop_back();
    for (size_t i = 0; i < inputs_.size(); ++i) motif_.operands += (i == 0 ? "" : ", ") + letter(i);
    return motif_;
  }

 private:
  static std::string letter(size_t index) { return {static_cast<char>('a' + index)}; }

  bool is_member(Value value) const {
    return value.is_wire() && std::count(members_.begin(), members_.end(), value.node()) != 0;
  }

  std::optional<std::string> literal(Value value) const {
    if (graph_.op(value) == Op::constant) value = graph_.operand(value.node(), 0);
    if (value.is_wire()) return std::nullopt;
    const Immediate& given = graph_.immediate(value);
    const bool spelled =
        given.kind == Immediate::Kind::keyword ||
        (given.kind == Immediate::Kind::integer && given.type.is_integer()) ||
        (given.kind == Immediate::Kind::floating && std::isfinite(given.floating()));
    return spelled ? std::optional(given.text()) : std::nullopt;
  }

  void add(const std::string& text) {
    motif_.body += text;
    motif_.pattern += text;
  }

  /// `typed` says that its user gives it its type.
  void add_op(NodeId id, bool typed) {
    const OpInfo& info = graph_.info(id);
    std::vector<Value> operands(graph_.operands(id).begin(), graph_.operands(id).end());
    const auto rank = [&](Value value) {
      return is_member(value) ? static_cast<int>(graph_.op(value)) : literal(value) ? 1001 : 1000;
    };
    if (info.commutes && rank(operands[1]) < rank(operands[0])) std::swap(operands[0], operands[1]);
    add(info.name + "(");
    for (size_t i = 0; i < operands.size(); ++i) {
      if (i > 0) add(", ");
      // Nothing else would say how wide a stored number is.
      add_operand(operands[i], is_shared(info.slot(i).sort) && is_shared(info.result),
                  !info.writes || i > 0);
    }
    add(")");
    const bool stated = is_load(graph_[id].op) && (typed || id == members_[0]);
    if (info.result == Sort::given && !stated && !graph_[id].type.is_address()) {
      add(" : " + graph_[id].type.text());
    }
    motif_.name += short_name(graph_, id) + "_";
    motif_.ops.push_back(graph_[id].op);
  }

  void add_operand(Value value, bool typed, bool may_be_literal) {
    if (is_member(value)) {
      motif_.pattern += "unshared ";
      return add_op(value.node(), typed);
    }
    if (const auto text = may_be_literal ? literal(value) : std::nullopt) return add(*text);
    const auto known = std::find(inputs_.begin(), inputs_.end(), value);
    add(letter(static_cast<size_t>(known - inputs_.begin())));
    if (known == inputs_.end()) inputs_.push_back(value);
  }

  const Graph& graph_;
  std::span<const NodeId> members_;
  std::vector<Value> inputs_;
  Motif motif_;
};

}  // namespace

std::vector<Motif> find_motifs(const Graph& graph) {
  std::vector<uint32_t> uses(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (const Value value : graph.operands(id)) {
      if (value.is_wire()) ++uses[value.node()];
    }
  }
  const auto inner_ops = [&](NodeId id) {
    std::vector<NodeId> found;
    for (const Value value : graph.operands(id)) {
      if (can_fuse(graph, value) && uses[value.node()] == 1) found.push_back(value.node());
    }
    return found;
  };
  std::vector<Motif> motifs;
  const auto add = [&](std::initializer_list<NodeId> members) {
    if (auto motif = Speller(graph, members).spell()) motifs.push_back(std::move(*motif));
  };
  for (NodeId root = 0; root < graph.size(); ++root) {
    if (!can_fuse(graph, Value::wire(root))) continue;
    const std::vector<NodeId> inner = inner_ops(root);
    for (size_t i = 0; i < inner.size(); ++i) {
      add({root, inner[i]});
      for (const NodeId below : inner_ops(inner[i])) add({root, inner[i], below});
      for (size_t j = i + 1; j < inner.size(); ++j) add({root, inner[i], inner[j]});
    }
  }
  return motifs;
}

}  // namespace graft
