#include "frontend/import.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <charconv>
#include <nlohmann/json.hpp>

#include "engine/graph/expand.h"
#include "frontend/source_name.h"
#include "interp/pointee.h"
#include "interp/word.h"
#include "support/error.h"
#include "support/text.h"

namespace graft::frontend {
namespace {

using Json = nlohmann::json;

Type type_in(const Json& text) {
  const std::string_view spelled = text.get_ref<const std::string&>();
  return spelled.empty() ? Type() : Type::parse(spelled);
}

/// Immediates and initial values hold a float as a double, which would make this NaN quiet.
bool is_signalling(Type type, uint64_t bits) {
  return type == Type::floating(32) && (bits & 0x7fc00000) == 0x7f800000 && (bits & 0x3fffff) != 0;
}

Immediate number_of_bits(Type type, uint64_t bits) {
  const auto word = static_cast<Word>(bits);
  return type.is_float() ? Immediate::of_float(type, as_double(word, type.width()))
                         : Immediate::of_integer(type, word);
}

/// Leaves out the records without fields, which stand for types that are not known.
Pointee pointee_in(const Json& records) {
  Pointee pointee;
  std::vector<int> places;
  for (const Json& given : records) {
    places.push_back(given["fields"].empty() ? -1 : static_cast<int>(pointee.records.size()));
    if (places.back() < 0) continue;
    Record& record = pointee.records.emplace_back(Record{given["size"]});
    for (const Json& field : given["fields"])
      record.fields.push_back({field[0], type_in(field[1]), field[2], field[3]});
  }
  for (Record& record : pointee.records) {
    for (Field& field : record.fields) {
      if (field.target >= 0) field.target = places.at(static_cast<size_t>(field.target));
    }
  }
  return pointee;
}

Global read_array(const Json& array) {
  Global global{array["name"], type_in(array["element"])};
  const Json& storage = array["storage"];
  global.storage = storage == "local"      ? Global::Storage::local
                   : storage == "constant" ? Global::Storage::constant
                   : storage == "internal" ? Global::Storage::internal
                                           : Global::Storage::exported;
  const size_t size = stride_of(global.element);
  global.count = array["size"].get<uint64_t>() / size;
  const auto& digits = array["bytes"].get_ref<const std::string&>();
  global.initial.resize((digits.size() / 2 + size - 1) / size);
  for (size_t i = 0; i < digits.size() / 2; ++i) {
    uint64_t byte = 0;
    std::from_chars(&digits[2 * i], &digits[2 * i + 2], byte, 16);
    global.initial[i / size] |= byte << i % size * 8;
  }
  if (std::ranges::any_of(global.initial,
                          [&](uint64_t bits) { return is_signalling(global.element, bits); })) {
    global.element = Type::integer(32);
  }
  for (uint64_t& bits : global.initial) bits = number_of_bits(global.element, bits).bits;
  return global;
}

/// Not from the user's table, in which an op may have taken the name of a function of <math.h>.
std::optional<Op> shipped_op(std::string_view name) {
  const OpTable& ops = *OpTable::shipped();
  // Rules have no names for these.
  for (const Op op : {Op::block, Op::block_argument, Op::br, Op::cond_br, Op::return_}) {
    if (ops[op].name == name) return op;
  }
  return ops.find(name);
}

class ListingReader {
 public:
  ListingReader(const Json& listing, Function& function)
      : listing_(listing), function_(function), graph_(function.graph) {}

  void run(const std::vector<std::string>& extents) {
    graph_.form = Form::control_flow;
    graph_.file = listing_["file"];
    graph_.result = type_in(listing_["result"]);
    read_arguments(extents);
    size_t locals = 0;
    for (const Json& array : listing_["arrays"]) {
      Global& global = graph_.globals.emplace_back(read_array(array));
      if (global.name.empty()) global.name = fmt::format("local{}", locals++);
    }
    for (const Json& node : listing_["nodes"]) values_.push_back(read_node(node));
    for (const auto& [branch, place, block] : labels_)
      graph_.operands(branch)[place] = values_.at(block);
    for (const size_t place : listing_["ivdep"]) {
      Node& branch = graph_[values_.at(place).node()];
      branch.kept = graph_.kept.size() & Node::kMaxKept;
      graph_.kept.push_back({.op = branch.op, .attributes = std::string(kIvdepAttribute)});
    }
  }

 private:
  static constexpr size_t kFirstOperand = 3;

  [[noreturn]] void refuse(std::string_view message) const {
    throw Error(fmt::format("{}: {}", file_and_line(graph_.file, line_), message));
  }

  void read_arguments(const std::vector<std::string>& extents) {
    const Json& given = listing_["arguments"];
    graph_.aliasing.may_overlap = true;  // as every source language says
    const size_t own = given.size() - extents.size();
    for (size_t a = 0; a < given.size(); ++a) {
      argument_places_.push_back(static_cast<uint32_t>(graph_.arguments.size()));
      if (a >= own && !given[a]["is_used"]) continue;
      graph_.arguments.push_back(type_in(given[a]["type"]));
      graph_.pointees.push_back(a >= own ? extents[a - own]
                                         : pointee_in(given[a]["records"]).text());
      graph_.aliasing.restricted.push_back(given[a]["is_restricted"]);
      graph_.aliasing.access_types.emplace_back(given[a]["access_type"].get<std::string>());
    }
  }

  Value add(Op op, Type type, const std::vector<Value>& operands) {
    return graph_.add(op, type, operands, line_);
  }
  Value bitcast(Value value, Type type) {
    return graph_.type(value) == type ? value
                                      : add(Op::cast, type, {value, graph_.keyword("bitcast")});
  }
  Value array(size_t index) {
    return graph_.intern({Immediate::Kind::global, Type::pointer(), index});
  }

  Value read_operand(const Json& operand) {
    if (operand.is_number()) return values_.at(operand);
    if (operand[0] == "argument") return graph_.argument(argument_places_.at(operand[1]));
    if (operand[0] == "array") return array(operand[1]);
    if (operand[0] == "keyword") return graph_.keyword(operand[1].get<std::string>());
    if (operand[0] == "null") {
      // The address of an array without elements, which equals no other and cannot be accessed.
      if (!null_) {
        null_ = array(graph_.globals.size());
        graph_.globals.push_back({"null", Type::integer(8)});
      }
      return null_;
    }
    const Type type = type_in(operand[1]);
    const uint64_t bits = operand[2];
    if (!is_signalling(type, bits)) return graph_.intern(number_of_bits(type, bits));
    return bitcast(graph_.intern(number_of_bits(Type::integer(32), bits)), type);
  }

  Value read_node(const Json& node) {
    const std::string name = node[0];
    const Type type = type_in(node[1]);
    line_ = node[2];
    std::vector<Value> operands;
    std::vector<std::pair<size_t, size_t>> ahead;
    for (size_t i = kFirstOperand; i < node.size(); ++i) {
      const bool is_ahead = node[i].is_number() && node[i] >= values_.size();
      if (is_ahead) ahead.emplace_back(operands.size(), node[i]);
      operands.push_back(is_ahead ? Value() : read_operand(node[i]));
    }
    if (name == "call") return read_call(type, operands);
    if (name == "piece") return read_piece(type, operands[0], graph_.immediate(operands[1]).bits);
    const std::optional<Op> op = shipped_op(name);
    if (!op)
      refuse(fmt::format("graft cannot compile {}: the array has no op for it", name.substr(5)));
    assert((*graph_.ops)[*op].takes(operands.size()));
    assert(ahead.empty() || *op == Op::br || *op == Op::cond_br);
    const Value value = add(*op, type, operands);
    for (const auto& [place, block] : ahead) labels_.emplace_back(value.node(), place, block);
    return value;
  }

  /// An op of the user's, or else a function of <math.h> with the type that C gives it.
  Op called_op(const std::string& name, Type stated) {
    const std::optional<Op> own = graph_.ops->find(name);
    if (own && static_cast<size_t>(*own) >= OpTable::shipped()->size()) return *own;
    if (stated != Type::floating(own ? 64 : 32))
      refuse(fmt::format("this is not the type that <math.h> gives {}", name));
    return own ? *own : OpTable::shipped()->find(name.substr(0, name.size() - 1)).value();
  }

  /// An op's results are what the function returns, and then what it stores through further
  /// pointers.
  Value read_call(Type stated, std::span<const Value> given) {
    const Op op =
        called_op(std::string(graph_.immediate(given[given.size() - 2]).keyword().text()), stated);
    const uint64_t returned_bits = graph_.immediate(given.back()).bits;
    given = given.first(given.size() - 2);
    const OpInfo& info = (*graph_.ops)[op];
    const auto require = [&](bool holds) {
      if (holds) return;
      refuse(fmt::format(
          "the arguments and the result of this call do not suit the op {}, which has {} and {}",
          info.name, counted(info.slots.size(), "operand"), counted(info.results, "result")));
    };
    require(given.size() >= info.slots.size() && given.size() <= info.slots.size() + info.results);
    const std::span<const Value> pointers = given.subspan(info.slots.size());
    const size_t returned = graph_.ops->gives_store(op) ? 0 : info.results - pointers.size();
    const std::vector<Value> operands(given.begin(), pointers.begin());
    std::vector<Type> types;
    for (const Value operand : operands) types.push_back(graph_.type(operand));
    const OpTypes inner(*graph_.ops, op, types, std::span(&stated, returned == 1 ? 1 : 0));
    std::vector<Type> made;
    for (size_t i = 0; i < info.results; ++i) made.push_back(inner.result(i));
    require(inner.fits() && std::ranges::none_of(made, &Type::is_none));

    std::vector<Value> results = {add(op, made[0], operands)};
    while (results.size() < made.size())
      results.push_back(add(Op::result, made[results.size()], {results[0]}));
    for (size_t i = 0; i < pointers.size(); ++i) {
      require(graph_.type(pointers[i]).is_address());
      add(Op::store, Type::boolean(), {results[results.size() - pointers.size() + i], pointers[i]});
    }
    // The returned ones lie as the fields of a struct do.
    uint64_t end = 0;
    uint64_t widest = 1;
    const auto aligned = [&](uint64_t bits) { return (end + bits - 1) / bits * bits; };
    for (size_t i = 0; i < returned; ++i) {
      const uint64_t bits = 8 * stride_of(made[i]);
      fields_[results[0]].emplace_back(aligned(bits), results[i]);
      end = aligned(bits) + bits;
      widest = std::max(widest, bits);
    }
    // C has no operand of one bit, so a truth value is returned as any integer.
    require(returned == 1 ? made[0] == stated || (made[0].is_boolean() && stated.is_integer())
                          : returned_bits >= end &&
                                returned_bits <= (end > 64 ? aligned(64) : aligned(widest)));
    if (std::ranges::count(function_.called_ops, info.name) == 0)
      function_.called_ops.push_back(info.name);
    return results[0];
  }

  Value read_piece(Type type, Value call, uint64_t first) {
    const Type word = Type::integer(type.width());
    Value whole;
    for (const auto& [offset, field] : fields_.at(call)) {
      const Type own = graph_.type(field);
      if (offset < first || offset + own.width() > first + type.width()) continue;
      if (own == type) return field;
      Value bits = bitcast(field, Type::integer(own.width()));
      if (own.width() < type.width()) bits = add(Op::zext, word, {bits});
      if (offset > first)
        bits =
            add(Op::shl, word, {bits, graph_.integer(word, static_cast<int64_t>(offset - first))});
      whole = whole ? add(Op::or_, word, {whole, bits}) : bits;
    }
    if (!whole)
      refuse("the struct that this call returns does not have the op's results as its fields");
    return bitcast(whole, type);
  }

  const Json& listing_;
  Function& function_;
  Graph& graph_;
  uint32_t line_ = 0;
  Value null_;
  std::vector<uint32_t> argument_places_;
  std::vector<Value> values_;                               // of the listing's nodes
  std::vector<std::tuple<NodeId, size_t, size_t>> labels_;  // that branches still lack
  std::map<Value, std::vector<std::pair<uint64_t, Value>>>
      fields_;  // that calls return, by first bit
};

}  // namespace

DeclaredGlobal import_global(const std::string& sources, const std::string& file,
                             const std::string& symbol) {
  const Json global = ask_llvm({"global", "symbol=" + symbol}, sources, file);
  return {read_array(global), global["shape"], global["holds_structs"]};
}

Function import_kernel(const NativeCode& code, const std::string& file, const Command& more,
                       const std::shared_ptr<const OpTable>& ops,
                       const std::vector<std::string>& extents) {
  const Command command =
      Command{"import", "symbol=" + code.symbol} + more + callable_functions(*ops);
  Function function{.graph = Graph(ops), .native = code};
  function.graph.name = source_name(code.symbol);
  const Json listing = ask_llvm(command, code.sources, file);
  ListingReader(listing, function).run(extents);
  return function;
}

}  // namespace graft::frontend
