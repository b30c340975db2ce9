#include "interp/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "engine/support/nearest.h"

namespace graft {
namespace {

using Choices = std::initializer_list<std::pair<std::string_view, int>>;

constexpr int kAnyOrder = kLess | kEqual | kGreater;

// clang-format off
const Choices kIntegerCompares = {
    {"eq", kEqual}, {"ne", kLess | kGreater},
    {"slt", kLess}, {"sle", kLess | kEqual}, {"sgt", kGreater}, {"sge", kGreater | kEqual},
    {"ult", kUnsigned | kLess}, {"ule", kUnsigned | kLess | kEqual},
    {"ugt", kUnsigned | kGreater}, {"uge", kUnsigned | kGreater | kEqual}};

const Choices kFloatCompares = {
    {"oeq", kEqual}, {"one", kLess | kGreater}, {"olt", kLess}, {"ole", kLess | kEqual},
    {"ogt", kGreater}, {"oge", kGreater | kEqual}, {"ord", kAnyOrder},
    {"ueq", kUnordered | kEqual}, {"une", kUnordered | kLess | kGreater},
    {"ult", kUnordered | kLess}, {"ule", kUnordered | kLess | kEqual},
    {"ugt", kUnordered | kGreater}, {"uge", kUnordered | kGreater | kEqual}, {"uno", kUnordered},
    {"false", 0}, {"_false", 0}, {"true", kUnordered | kAnyOrder}, {"_true", kUnordered | kAnyOrder},
    {"eq", kEqual}, {"ne", kLess | kGreater}, {"lt", kLess}, {"le", kLess | kEqual},
    {"gt", kGreater}, {"ge", kGreater | kEqual}};

/// The types of a cast say most of what it does; its name says the rest.
enum CastKind { kSignedCast, kUnsignedCast, kTruthCast, kBitCast };

const Choices kCasts = {
    {"trunc", kSignedCast}, {"trunci", kSignedCast}, {"sext", kSignedCast}, {"extsi", kSignedCast},
    {"index_cast", kSignedCast}, {"indexCast", kSignedCast},
    {"sitofp", kSignedCast}, {"fptosi", kSignedCast}, {"i2f", kSignedCast}, {"f2i", kSignedCast},
    {"extf", kSignedCast}, {"truncf", kSignedCast}, {"fpext", kSignedCast}, {"fptrunc", kSignedCast},
    {"zext", kUnsignedCast}, {"extui", kUnsignedCast}, {"index_castui", kUnsignedCast},
    {"uitofp", kUnsignedCast}, {"fptoui", kUnsignedCast},
    {"bool2i", kUnsignedCast}, {"bool2f", kUnsignedCast},
    {"ptrtoint", kUnsignedCast}, {"inttoptr", kUnsignedCast},
    {"i2bool", kTruthCast}, {"f2bool", kTruthCast}, {"bitcast", kBitCast}};
// clang-format on

Conversion conversion(int kind, Type from, Type to) {
  using enum Conversion;
  const bool is_unsigned = kind == kUnsignedCast;
  if (kind == kBitCast) return sign_extend;
  if (kind == kTruthCast) return from.is_float() ? float_nonzero : nonzero;
  if (from.is_float() && to.is_float()) return float_to_float;
  if (from.is_float()) return is_unsigned ? float_to_unsigned : float_to_signed;
  if (to.is_float()) return is_unsigned ? unsigned_to_float : signed_to_float;
  return is_unsigned ? Conversion::zero_extend : sign_extend;
}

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
  return op < Op::initial || op == Op::order || form == Form::steering;
}

std::optional<Expansion> expand_if_needed(const Graph& graph) {
  const auto defined = [&](const Node& node) {
    return node.op >= Op::first_declared && !(*graph.ops)[node.op].body.empty();
  };
  if (std::none_of(graph.nodes.begin(), graph.nodes.end(), defined)) return std::nullopt;
  return expand_defined_ops(graph);
}

class Compiler {
 public:
  explicit Compiler(Program& program) : program_(program), graph_(program.graph) {}

  void run() {
    for (uint32_t i = 0; i < graph_.immediate_count(); ++i) {
      program_.immediates.push_back(graph_.immediate(Value::immediate(i)));
    }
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
    if (node.op == Op::unknown || node.op >= Op::first_declared) {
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

  /// The type that the op's shared operands have.
  Type shared_type(NodeId id) const {
    const OpInfo& info = graph_.info(id);
    if (is_shared(info.result)) return graph_[id].type;
    const auto operands = graph_.operands(id);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (is_shared(info.slot(i).sort) && operands[i].is_wire()) return graph_.type(operands[i]);
    }
    return operands.empty() ? Type() : graph_.type(operands[0]);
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
    const Immediate typed = is_shared(sort) ? given.as(shared_type(id)) : given;
    if (typed == given) return graph_.size() + value.pool_index();
    program_.immediates.push_back(typed);
    return static_cast<SlotId>(program_.slot_count() - 1);
  }

  void add_operands(NodeId id) {
    Instruction& instruction = program_.code[id];
    instruction.op = graph_[id].op;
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
    if (instruction.count > 0) {
      instruction.input_width = static_cast<uint8_t>(program_.type(program_.inputs(id)[0]).width());
    }
    instruction.width = is_store(instruction.op) ? instruction.input_width
                                                 : static_cast<uint8_t>(graph_[id].type.width());
  }

  std::string_view keyword(NodeId id, size_t operand) const {
    const Value value = graph_.operand(id, operand);
    if (value.is_wire() || graph_.immediate(value).kind != Immediate::Kind::keyword) {
      graph_.fail(id, fmt::format("the {} of {} is not a word",
                                  graph_.info(id).slot(operand).attribute, graph_.op_name(id)));
    }
    return graph_.immediate(value).keyword().text();
  }

  uint8_t choose(NodeId id, size_t operand, Choices choices) const {
    const std::string_view word = keyword(id, operand);
    for (const auto& [name, meaning] : choices) {
      if (name == word) return static_cast<uint8_t>(meaning);
    }
    std::vector<std::string> names;
    for (const auto& choice : choices) names.emplace_back(choice.first);
    graph_.fail(id, fmt::format("unknown {} \"{}\"{}", graph_.info(id).slot(operand).attribute,
                                word, did_you_mean(word, names)));
  }

  uint8_t decode_cast(NodeId id) const {
    // Names such as index_to_int and i64_to_i32 only repeat the types.
    const bool by_types = keyword(id, 1).find("_to_") != std::string_view::npos;
    const int kind = by_types ? int{kSignedCast} : choose(id, 1, kCasts);
    return static_cast<uint8_t>(
        conversion(kind, graph_.type(graph_.operand(id, 0)), graph_[id].type));
  }

  uint32_t shape_index(Type type) {
    if (type.kind() != Type::Kind::memref) return 0;
    const auto [entry, added] = shapes_.try_emplace(type.bits(), shapes_.size() + 1);
    if (added) program_.shapes.push_back(type.shape());
    return entry->second;
  }

  void decode_attributes(NodeId id) {
    Instruction& instruction = program_.code[id];
    switch (instruction.op) {
      case Op::icmp:
        instruction.variant = choose(id, 2, kIntegerCompares);
        break;
      case Op::fcmp:
        instruction.variant = choose(id, 2, kFloatCompares);
        break;
      case Op::fmax:
        instruction.variant = choose(id, 2, {{"maxnum", 0}, {"maximum", 1}});
        break;
      case Op::fmin:
        instruction.variant = choose(id, 2, {{"minnum", 0}, {"minimum", 1}});
        break;
      case Op::loop_control:
        instruction.variant = choose(id, 1, {{"increment", 1}, {"decrement", 0}});
        break;
      case Op::cast:
        instruction.variant = decode_cast(id);
        break;
      case Op::gep_typed:
        instruction.detail = size_of_type(keyword(id, 2));
        if (instruction.detail == 0) {
          graph_.fail(id, fmt::format("cannot tell the size of elem_type {}", keyword(id, 2)));
        }
        break;
      case Op::load_indexed:
      case Op::store_indexed:
        instruction.detail =
            shape_index(graph_.type(graph_.operand(id, is_store(instruction.op) ? 1 : 0)));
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

  Program& program_;
  const Graph& graph_;
  std::map<uint32_t, uint32_t> shapes_;
};

}  // namespace

Program::Program(const Graph& given)
    : source(given),
      expansion(expand_if_needed(given)),
      graph(expansion ? expansion->graph : given) {
  Compiler(*this).run();
  elements = infer_elements(graph, allocas);
  if (elements.size() > kMaxArrays) {
    graph.fail(kNoNode, fmt::format("more than {} arrays", kMaxArrays));
  }
}

Type Program::type(SlotId slot) const {
  return is_immediate(slot) ? immediates[slot - code.size()].type : graph[slot].type;
}

RunError Program::error(RunError::Kind kind, NodeId id, std::string_view message) const {
  const std::string& file = source.file.empty() ? source.name : source.file;
  if (id == kNoNode) return {kind, fmt::format("{}: {}", file, message)};
  const NodeId node = source.owner(origin(id));
  const uint32_t line = source[node].line;
  return {kind, fmt::format("{}{}: {}: {}", file, line == 0 ? "" : fmt::format(":{}", line),
                            source.op_name(node), message)};
}

}  // namespace graft
