#include "engine/graph/conversions.h"

#include <algorithm>

namespace graft {

bool is_well_formed_cast(std::string_view word, Type from, Type to) {
  const auto is = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) != 0;
  };
  if (from.kind() == Type::Kind::opaque || to.kind() == Type::Kind::opaque) return true;
  const bool integers = from.is_integer() && to.is_integer();
  const bool floats = from.is_float() && to.is_float();
  if (is({"trunc", "trunci"})) return integers && from.width() > to.width();
  if (is({"sext", "extsi", "zext", "extui"})) return integers && from.width() < to.width();
  if (is({"truncf", "fptrunc"})) return floats && from.width() > to.width();
  if (is({"extf", "fpext"})) return floats && from.width() < to.width();
  if (is({"sitofp", "uitofp", "i2f"})) return from.is_integer() && to.is_float();
  if (is({"fptosi", "fptoui", "f2i"})) return from.is_float() && to.is_integer();
  if (word == "i2bool") return from.is_integer() && to.is_boolean();
  if (word == "f2bool") return from.is_float() && to.is_boolean();
  if (word == "bool2i") return from.is_boolean() && to.is_integer();
  if (word == "bool2f") return from.is_boolean() && to.is_float();
  if (word == "ptrtoint") return from.is_address() && to.is_integer();
  if (word == "inttoptr") return from.is_integer() && to.is_address();
  if (word == "bitcast") return from.width() == to.width();
  if (find_attribute_word(Op::cast, word) == nullptr) return false;
  return word.find("index") != std::string_view::npos ? integers
                                                      : from.is_number() && to.is_number();
}

bool is_well_formed(const Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  const std::string& converts = graph.info(id).converts;
  if (op != Op::cast && converts.empty()) return true;
  const std::string_view word =
      op == Op::cast ? graph.immediate(graph.operand(id, 1)).keyword().text() : converts;
  return is_well_formed_cast(word, graph.type(graph.operand(id, 0)), graph[id].type);
}

}  // namespace graft
