#include "interp/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "support/text.h"

namespace graft {
namespace {

/// The size of a number type, a pointer, or nested LLVM arrays of those; 0 for any other type.
uint32_t size_of_type(std::string_view text) {
  constexpr std::string_view kArray = "array<";
  uint64_t size = 1;
  for (size_t at = 0; (at = text.find(kArray)) != std::string_view::npos && at <= 6;) {
    const size_t cross = text.find(" x ");
    uint32_t count = 0;
    if (cross == std::string_view::npos || !text.ends_with('>')) return 0;
    std::from_chars(text.data() + at + kArray.size(), text.data() + cross, count);
    if ((size *= count) >> 28 != 0) return 0;
    text = text.substr(cross + 3, text.size() - cross - 4);
  }
  const Type type = text == "ptr" ? Type::pointer() : Type::parse(text);
  return type.kind() == Type::Kind::opaque ? 0 : static_cast<uint32_t>(size * stride_of(type));
}

bool belongs(Op op, Form form) {
  if (op == Op::prev || (op >= Op::loop_control && op <= Op::return_void)) {
    return form != Form::control_flow || is_return(op);
  }
  if (op >= Op::block && op <= Op::cond_br) return form == Form::control_flow;
  if (op >= Op::phi && op <= Op::grant_always) return form == Form::predicate;
  return op < Op::initial || op == Op::order || op >= Op::first_declared || form == Form::steering;
}

/// Sets `own_nodes` to the number of nodes before the steps of the ops that stay whole.
std::optional<Expansion> expand_if_needed(const Graph& graph, NodeId& own_nodes) {
  own_nodes = graph.size();
  const auto defined = [&](const Node& node) { return !(*graph.ops)[node.op].body.empty(); };
  if (std::none_of(graph.nodes.begin(), graph.nodes.end(), defined)) return std::nullopt;
  Expansion expansion = expand_defined_ops(graph, [&](NodeId id) {
    return graph.form != Form::steering || !graph.info(id).is_strict() || graph.info(id).writes;
  });
  Graph& parts = expansion.graph;
  own_nodes = parts.size();
  for (NodeId id = 0; id < own_nodes; ++id) {
    if (parts.info(id).body.empty()) continue;
    const std::vector<Value> operands(parts.operands(id).begin(), parts.operands(id).end());
    append_body(parts, id, operands, parts);
    expansion.origin.resize(parts.size(), NodeId{expansion.origin[id]});
  }
  return expansion;
}

class Compiler {
 public:
  explicit Compiler(Bytecode& program) : program_(program), graph_(program.graph) {}

  void run() {
    program_.immediates = graph_.immediates();
    program_.code.resize(graph_.size());
    program_.operands.reserve(size_t{graph_.size()} * 2);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].op == Op::dead) continue;
      require_meaning(id);
      add_operands(id);
      decode_attributes(id);
    }
  }

 private:
  void require_meaning(NodeId id) const {
    const Node& node = graph_[id];
    if (!graph_.ops->has_meaning(node.op)) {
      graph_.fail(id,
                  fmt::format("cannot run {}: graft knows no meaning for it", graph_.op_name(id)));
    }
    if (!belongs(node.op, graph_.form)) {
      graph_.fail(id, fmt::format("{} has no meaning in {} form", graph_.op_name(id),
                                  form_name(graph_.form)));
    }
    if (node.type.kind() == Type::Kind::opaque) {
      graph_.fail(id, fmt::format("cannot run {}: graft does not compute with {}",
                                  graph_.op_name(id), node.type.text()));
    }
    if (!graph_.info(id).takes(node.operand_count)) {
      graph_.fail(
          id, fmt::format("{} cannot take {} operands", graph_.op_name(id), node.operand_count));
    }
  }

  SlotId slot_for(NodeId id, Value value, Sort sort) {
    if (value.is_wire()) {
      const bool backwards = graph_[id].op == Op::prev || graph_.form == Form::control_flow;
      if (value.node() >= (backwards ? graph_.size() : id) || graph_.op(value) == Op::dead) {
        throw program_.error(RunError::Kind::undefined, id, "an operand is not defined before it");
      }
      return value.node();
    }
    const Immediate& given = graph_.immediate(value);
    const Immediate typed = is_shared(sort) ? given.as(shared_type(graph_, id)) : given;
    if (typed == given) return graph_.size() + value.pool_index();
    program_.immediates.push_back(typed);
    return static_cast<SlotId>(program_.slot_count() - 1);
  }

  void add_operands(NodeId id) {
    Instruction& instruction = program_.code[id];
    instruction.first = static_cast<uint32_t>(program_.operands.size());
    const auto operands = graph_.operands(id);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!operands[i]) graph_.fail(id, graph_.op_name(id) + " lacks an operand");
      const Sort sort = graph_.info(id).slot(i).sort;
      if (sort == Sort::attribute) continue;
      program_.operands.push_back(slot_for(id, operands[i], sort));
      ++instruction.count;
    }
    program_.most_operands = std::max<size_t>(program_.most_operands, instruction.count);
    static_cast<Operation&>(instruction) = operation_of(graph_, id);
  }

  uint32_t shape_index(Type type) {
    if (type.kind() != Type::Kind::memref) return 0;
    const auto [entry, added] = shapes_.try_emplace(type.bits(), shapes_.size() + 1);
    if (added) program_.shapes.push_back(type.shape());
    return entry->second;
  }

  void decode_attributes(NodeId id) {
    Instruction& instruction = program_.code[id];
    if (instruction.has_body) {
      const OpInfo& info = graph_.info(id);
      instruction.detail = next_step_;
      for (size_t i = 1; i < info.results; ++i) {
        program_.code[id + i].detail = next_step_ + info.output(i);
      }
      next_step_ += static_cast<uint32_t>(info.body.size());
    }
    switch (instruction.op) {
      case Op::gep_typed: {
        const std::string_view element = graph_.immediate(graph_.operand(id, 2)).keyword().text();
        instruction.detail = size_of_type(element);
        if (instruction.detail == 0) {
          graph_.fail(id, fmt::format("cannot tell the size of elem_type {}", element));
        }
        break;
      }
      case Op::load_indexed:
      case Op::store_indexed:
        instruction.detail = shape_index(graph_.type(Access(graph_, id).base()));
        break;
      case Op::alloca_:
        instruction.detail = static_cast<uint32_t>(graph_.arguments.size() + graph_.globals.size() +
                                                   program_.allocas.size());
        program_.allocas.push_back(id);
        break;
      default:
        break;
    }
  }

  Bytecode& program_;
  const Graph& graph_;
  NodeId next_step_ = program_.size();
  std::map<uint32_t, uint32_t> shapes_;
};

}  // namespace

Bytecode::Bytecode(const Graph& given)
    : source(given),
      expansion(expand_if_needed(given, own_nodes)),
      graph(expansion ? expansion->graph : given) {
  Compiler(*this).run();
  elements = infer_elements(graph, allocas);
  if (elements.size() > kMaxArrays) {
    graph.fail(kNoNode, fmt::format("more than {} arrays", kMaxArrays));
  }
}

Type Bytecode::type(SlotId slot) const {
  return is_immediate(slot) ? immediates[slot - code.size()].type : graph[slot].type;
}

RunError Bytecode::error(RunError::Kind kind, NodeId id, std::string_view message) const {
  const std::string& file = source.file.empty() ? source.name : source.file;
  if (id == kNoNode) return {kind, fmt::format("{}: {}", file, message)};
  const NodeId node = source.owner(origin(id));
  return {kind, fmt::format("{}: {}: {}", file_and_line(file, source[node].line),
                            source.op_name(node), message)};
}

}  // namespace graft
