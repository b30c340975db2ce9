#include "engine/graph/operation.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/graph/op_table.h"
#include "support/nearest.h"

namespace graft {
namespace {

/// The types of a cast say most of what it does; its name says the rest.
enum CastKind : uint8_t { kSignedCast, kUnsignedCast, kTruthCast, kBitCast };

// clang-format off
constexpr AttributeWord kFloatCompares[] = {
    {"oeq", kEqual}, {"one", kLess | kGreater}, {"olt", kLess}, {"ole", kLess | kEqual},
    {"ogt", kGreater}, {"oge", kGreater | kEqual}, {"ord", kLess | kEqual | kGreater},
    {"ueq", kUnordered | kEqual}, {"une", kUnordered | kLess | kGreater},
    {"ult", kUnordered | kLess}, {"ule", kUnordered | kLess | kEqual},
    {"ugt", kUnordered | kGreater}, {"uge", kUnordered | kGreater | kEqual}, {"uno", kUnordered}};

constexpr AttributeWord kCasts[] = {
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

constexpr AttributeWord kMaxima[] = {{"maxnum", 0}, {"maximum", 1}};
constexpr AttributeWord kMinima[] = {{"minnum", 0}, {"minimum", 1}};
constexpr AttributeWord kDirections[] = {{"increment", 1}, {"decrement", 0}};

Conversion conversion(uint8_t kind, Type from, Type to) {
  using enum Conversion;
  const bool is_unsigned = kind == kUnsignedCast;
  if (kind == kBitCast) return sign_extend;
  if (kind == kTruthCast) return from.is_float() ? float_nonzero : nonzero;
  if (from.is_float() && to.is_float()) return float_to_float;
  if (from.is_float()) return is_unsigned ? float_to_unsigned : float_to_signed;
  if (to.is_float()) return is_unsigned ? unsigned_to_float : signed_to_float;
  return is_unsigned ? Conversion::zero_extend : sign_extend;
}

uint8_t decode_word(const Graph& graph, NodeId id) {
  const OpInfo& info = graph.info(id);
  const Slot& slot = *std::ranges::find(info.slots, Sort::attribute, &Slot::sort);
  const Value value = graph.operand(id, static_cast<size_t>(&slot - info.slots.data()));
  if (value.is_wire() || graph.immediate(value).kind != Immediate::Kind::keyword) {
    graph.fail(id, fmt::format("the {} of {} is not a word", slot.attribute, info.name));
  }
  const std::string_view text = graph.immediate(value).keyword().text();
  const AttributeWord* word = find_attribute_word(graph[id].op, text);
  if (word == nullptr) graph.fail(id, unknown_word_message(slot, text));
  return word->meaning;
}

/// The type in which the op reads its first operand. A folded number takes that of the others.
Type input_type(const Graph& graph, NodeId id) {
  const Value first = graph.operand(id, 0);
  if (first.is_wire() || !is_shared(graph.info(id).slot(0).sort)) return graph.type(first);
  return graph.immediate(first).as(shared_type(graph, id)).type;
}

}  // namespace

std::span<const AttributeWord> attribute_words(Op op) {
  switch (op) {
    case Op::icmp:
      return kIntegerCompares;
    case Op::fcmp:
      return kFloatCompares;
    case Op::fmax:
      return kMaxima;
    case Op::fmin:
      return kMinima;
    case Op::cast:
      return kCasts;
    case Op::loop_control:
      return kDirections;
    default:
      return {};
  }
}

const AttributeWord* find_attribute_word(Op op, std::string_view word) {
  for (const AttributeWord& known : attribute_words(op)) {
    if (known.text == word) return &known;
  }
  // Names such as index_to_int and i64_to_i32 only repeat the types.
  return op == Op::cast && word.find("_to_") != std::string_view::npos ? kCasts : nullptr;
}

std::optional<Conversion> conversion_of(std::string_view word, Type from, Type to) {
  const AttributeWord* known = find_attribute_word(Op::cast, word);
  return known != nullptr ? std::optional(conversion(known->meaning, from, to)) : std::nullopt;
}

bool is_allowed_word(Op op, std::string_view word) {
  return op == Op::cast || attribute_words(op).empty() || find_attribute_word(op, word) != nullptr;
}

std::string unknown_word_message(const Slot& slot, std::string_view word) {
  std::vector<std::string> names;
  for (const AttributeWord& known : attribute_words(slot.words)) names.emplace_back(known.text);
  return fmt::format("unknown {} '{}'{}", slot.attribute, word, did_you_mean(word, names));
}

Type shared_type(const Graph& graph, NodeId id) {
  const OpInfo& info = graph.info(id);
  if (is_shared(info.result)) return graph[id].type;
  const auto operands = graph.operands(id);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (is_shared(info.slot(i).sort) && operands[i].is_wire()) return graph.type(operands[i]);
  }
  return graph.type(operands[0]);
}

Operation operation_of(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  const OpInfo& info = graph.info(id);
  Operation made{.op = node.op, .has_body = !info.body.empty()};
  const Type from = node.operand_count > 0 ? input_type(graph, id) : Type();
  made.input_width = static_cast<uint8_t>(from.width());
  made.width = is_store(node.op) ? made.input_width : static_cast<uint8_t>(node.type.width());
  if (!attribute_words(node.op).empty()) made.variant = decode_word(graph, id);
  if (node.op == Op::cast) {
    made.variant = static_cast<uint8_t>(conversion(made.variant, from, node.type));
  } else if (!info.table.empty()) {
    made.table = &info.table;
  } else if (node.op >= Op::first_declared && !made.has_body) {
    const MathFunction* function = find_math_function(info.name);
    if (function == nullptr) graph.fail(id, "graft has no code for " + info.name);
    made.variant = static_cast<uint8_t>(function - math_functions().data());
  }
  return made;
}

}  // namespace graft
