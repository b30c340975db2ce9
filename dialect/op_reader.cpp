#include "dialect/op_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "dialect/dialect.h"
#include "engine/graph/expand.h"
#include "support/text.h"

namespace graft::mlir {
namespace {

std::optional<size_t> number_between(std::string_view text, std::string_view prefix,
                                     std::string_view suffix = {}) {
  if (!text.starts_with(prefix) || !text.substr(prefix.size()).ends_with(suffix)) return {};
  return to_number<size_t>(text.substr(prefix.size(), text.size() - prefix.size() - suffix.size()));
}

/// The operand that an attribute of this name stands for.
std::optional<size_t> place_for(Op op, const OpInfo& info, std::string_view name) {
  if (name == value_attribute(op)) return 0;
  if (name == "lhs_value") return 0;
  if (name == "rhs_value") return 1;
  for (size_t i = 0; i < info.slots.size(); ++i) {
    if (!name.empty() && info.slots[i].attribute == name) return i;
  }
  return number_between(name, "operand_", "_value");
}

std::string_view sort_name(Sort sort) {
  switch (sort) {
    case Sort::shared_float:
      return "f32 or f64";
    case Sort::boolean:
      return "i1";
    case Sort::address:
      return "a pointer or a memref";
    default:
      return "an integer of at most 64 bits";
  }
}

/// Neura also has the tests of C, of which only `!=` holds for a NaN.
std::string_view full_float_test(std::string_view word) {
  for (const std::string_view full : {"oeq", "une", "olt", "ole", "ogt", "oge"}) {
    if (word == full.substr(1)) return full;
  }
  return word;
}

/// Whether an op means the same without this attribute. MLIR lets any pass drop one that another
/// dialect has put there, and the others only permit more than graft makes use of, or label the op.
bool is_harmless(std::string_view name) {
  constexpr std::string_view kHarmless[] = {
      "alignment", "exact", "fastmath", "fastmathFlags", "inbounds",    "name",
      "note",      "nsw",   "nuw",      "overflowFlags", "return_type", "yield_type"};
  return std::ranges::count(kHarmless, name) > 0 ||
         (name.find('.') != std::string_view::npos && !name.starts_with("neura."));
}

bool can_cast(Type from, Type to) {
  if (from.is_address() || to.is_address()) {
    return compatible(from, to) || from.is_integer() || to.is_integer();
  }
  return from.is_number() && to.is_number();
}

}  // namespace

Type OpReader::open_type() {
  static const Type type = Type::parse("!graft.unstated");
  return type;
}

NodeId OpReader::add(Op op, std::span<const Value> wires) {
  op = refine(op, wires.size());
  const OpInfo& info = (*graph_.ops)[op];
  sort_attributes(op);
  require_harmless();
  merge_operands(op, wires);
  const Type type = result_type(op);
  Type shared = shared_type(info, type);
  for (const auto& [place, attribute] : folded_) {
    const Sort sort = info.slot(place).sort;
    if (sort == Sort::attribute) {
      operands_[place] = attribute != nullptr ? keyword(info.slot(place).words, *attribute)
                                              : graph_.keyword(info.slot(place).default_keyword);
      continue;
    }
    Immediate value = folded_value(*attribute);
    if (is_shared(sort) && shared.is_none()) shared = value.type;
    if (is_shared(sort)) value = value.as(shared);
    operands_[place] = graph_.intern(value);
    types_[place] = value.type;
  }
  check_operands(op, shared);
  check_meaning(op, type);
  if (info.results > 1 && !info.body.empty()) check_further_results(op);
  const NodeId id = graph_.add(op, type, operands_, statement_.line).node();
  graph_[id].kept = keep_unknown(op) & Node::kMaxKept;
  if (const Attribute* latency = find_attribute(statement_.attributes, "latency")) {
    graph_[id].latency = in_.integer_value(*latency, 1, Node::kMaxLatency) & Node::kMaxLatency;
  }
  for (unsigned i = 1; i < info.results; ++i) {
    graph_.add(Op::result, statement_.result_types[i], {Value::wire(id)}, statement_.line);
  }
  return id;
}

NodeId OpReader::add_unknown(std::span<const Value> wires, const std::string& custom_text) {
  const size_t results = statement_.result_count();
  const auto type_of = [&](size_t i) {
    return i >= results ? Type() : custom_text.empty() ? statement_.result_types[i] : open_type();
  };
  const NodeId id = graph_.add(Op::unknown, type_of(0), wires, statement_.line).node();
  for (size_t i = 1; i < results; ++i) {
    graph_.add(Op::result, type_of(i), {Value::wire(id)}, statement_.line);
  }
  places_.clear();
  for (uint32_t i = 0; i < wires.size(); ++i) places_.push_back(i);
  KeptText text{.op = Op::unknown, .name = std::string(statement_.name), .custom = custom_text};
  unknown_.clear();
  for (const Attribute& attribute : statement_.attributes) {
    if (attribute.name != "dfg_id" && attribute.name != "mapping_locs") {
      unknown_.push_back(&attribute);
    }
  }
  graph_[id].kept = keep(std::move(text)) & Node::kMaxKept;
  return id;
}

/// Tells apart the ops that share a spelling.
Op OpReader::refine(Op op, size_t wires) const {
  if (op == Op::gep && find_attribute(statement_.attributes, "elem_type") != nullptr) {
    return Op::gep_typed;
  }
  return op == Op::phi_start && wires > 2 ? Op::phi : op;
}

/// Whether the writer makes the attribute anew, or leaves it out.
bool OpReader::is_bookkeeping(const Attribute& attribute) {
  if (attribute.name == "predicate" && attribute.value == "true") {
    graph_.older_dialect = true;
    return true;
  }
  if (attribute.name == "predicate" && attribute.value == "false") {
    in_.fail(attribute.whole.data(), "graft cannot read a value that is never valid");
  }
  return attribute.name == "operandSegmentSizes" || attribute.name == "mapping_locs" ||
         attribute.name == "dfg_id";
}

void OpReader::sort_attributes(Op op) {
  const OpInfo& info = (*graph_.ops)[op];
  folded_.clear();
  unknown_.clear();
  for (const Attribute& attribute : statement_.attributes) {
    const auto place = attribute.name.empty() ? std::nullopt : place_for(op, info, attribute.name);
    if (!place) {
      const bool is_read = (attribute.name == "latency" && op != Op::prev) ||
                           (attribute.name == "strides" && info.spelling == "neura.gep");
      if (!is_read && !is_bookkeeping(attribute)) unknown_.push_back(&attribute);
      continue;
    }
    const bool exists =
        *place < info.slots.size() || (info.variadic && *place < Node::kMaxOperands);
    if (!exists || !info.slot(*place).folds) {
      in_.fail(attribute.whole.data(), fmt::format("{} cannot have an operand folded into {}",
                                                   statement_.name, attribute.name));
    }
    folded_.push_back({*place, &attribute});
  }
  for (size_t i = 0; i < info.slots.size(); ++i) {
    const Slot& slot = info.slots[i];
    if (slot.sort != Sort::attribute) continue;
    if (find_attribute(statement_.attributes, slot.attribute) != nullptr) continue;
    if (slot.default_keyword.empty()) fail(fmt::format("needs the attribute {}", slot.attribute));
    folded_.push_back({i, nullptr});
  }
  if (folded_.size() < 2) return;
  std::ranges::sort(folded_, {}, &Folded::place);
  for (size_t i = 1; i < folded_.size(); ++i) {
    if (folded_[i].place == folded_[i - 1].place) fail("has two attributes for one operand");
  }
}

void OpReader::merge_operands(Op op, std::span<const Value> wires) {
  const OpInfo& info = (*graph_.ops)[op];
  const size_t count = wires.size() + folded_.size();
  if (!info.takes(count) || (op == Op::phi && count == 0)) {
    const size_t keywords = std::ranges::count(info.slots, Sort::attribute, &Slot::sort);
    const size_t wanted = op == Op::phi ? 1 : info.min_operands() - keywords;
    fail(fmt::format("takes {}{}, but has {}", info.variadic ? "at least " : "",
                     counted(wanted, "operand"), count - keywords));
  }
  if (!folded_.empty() && folded_.back().place >= count) {
    fail(fmt::format("has no operand {} to fold", folded_.back().place));
  }
  if (count > 0 && wires.empty() && !info.wireless)
    fail("must keep one operand that is not folded");
  if (!wires.empty() && (op == Op::constant || op == Op::initial))
    fail("needs the attribute value");
  operands_.clear();
  types_.clear();
  places_.clear();
  auto folded = folded_.begin();
  for (uint32_t place = 0; place < count; ++place) {
    if (folded != folded_.end() && folded->place == place) {
      ++folded;
      operands_.emplace_back();
      types_.emplace_back();
      continue;
    }
    operands_.push_back(wires[places_.size()]);
    types_.push_back(statement_.operands[places_.size()].type);
    places_.push_back(place);
  }
}

Type OpReader::result_type(Op op) const {
  const OpInfo& info = (*graph_.ops)[op];
  const std::vector<Type>& types = statement_.result_types;
  if (types.empty() && graph_.ops->gives_store(op)) return Type::boolean();
  const bool is_silent = graph_.form != Form::steering && graph_.ops->gives_store(op);
  const size_t wanted = info.result == Sort::none || is_silent ? 0 : info.results;
  if (types.size() != wanted) {
    fail(fmt::format("has {}, not {}", counted(wanted, "result"), types.size()));
  }
  for (size_t i = 0; i < types.size(); ++i) {
    const Sort sort = info.result_sort(i);
    if (admits(sort, types[i])) continue;
    fail(fmt::format("gives {}, not {}", sort_name(sort), types[i].text()));
  }
  return types.empty() ? Type() : types[0];
}

Type OpReader::shared_type(const OpInfo& info, Type result) const {
  if (is_shared(info.result)) return result;
  for (const uint32_t place : places_) {
    if (is_shared(info.slot(place).sort)) return types_[place];
  }
  return {};
}

Value OpReader::keyword(Op op, const Attribute& attribute) {
  if (op == Op::gep_typed) {
    const Parser::Detour detour(in_, attribute);
    const Type element = in_.type();
    if (!element.is_number()) in_.fail(attribute.value.data(), "elem_type must be a number type");
    return graph_.keyword(element.text());
  }
  std::string_view word = in_.string_value(attribute);
  if (op == Op::fcmp) word = full_float_test(word);
  if (!is_allowed_word(op, word)) {
    std::string allowed;
    for (const AttributeWord& known : attribute_words(op)) allowed.append(" ").append(known.text);
    in_.fail(attribute.value.data(), fmt::format("{} must be one of:{}", attribute.name, allowed));
  }
  return graph_.keyword(unescape(word));
}

Immediate OpReader::folded_value(const Attribute& attribute) {
  const Parser::Detour detour(in_, attribute);
  const char* at = in_.next();
  if (*at == '@') return globals_(at, in_.symbol());
  return *at == '"' ? named_value(at, in_.string()) : in_.number();
}

Immediate OpReader::named_value(const char* at, std::string_view name) const {
  if (const auto number = number_between(name, kArgumentPrefix)) {
    if (*number >= graph_.arguments.size()) {
      in_.fail(at, fmt::format("there is no {}: the function has {}", name,
                               counted(graph_.arguments.size(), "argument")));
    }
    return Immediate::of_argument(graph_.arguments[*number], static_cast<uint32_t>(*number));
  }
  const auto array = number_between(name, kArrayPrefix);
  if (array && *array < graph_.globals.size()) {
    return {Immediate::Kind::global, Type::pointer(), *array};
  }
  const Binding* binding = name.size() > 1 && name[0] == '%' ? names_.find(name) : nullptr;
  if (binding != nullptr && binding->value.is_immediate()) return graph_.immediate(binding->value);
  in_.fail(at, fmt::format("\"{:.40}\" names no argument of the function", name));
}

void OpReader::check_operands(Op op, Type shared) const {
  const OpInfo& info = (*graph_.ops)[op];
  for (size_t i = 0; i < types_.size(); ++i) {
    const Sort sort = info.slot(i).sort;
    const Type type = types_[i];
    if (!admits(sort, type)) {
      fail(fmt::format("needs {} as operand {}, not {}", sort_name(sort), i, type.text()));
    }
    if (is_shared(sort) && !compatible(type, shared)) {
      fail(fmt::format("works on {} here, but operand {} is {}", shared.text(), i, type.text()));
    }
  }
}

void OpReader::check_further_results(Op op) const {
  const std::vector<Type>& stated = statement_.result_types;
  const OpTypes given(*graph_.ops, op, types_, stated);
  for (size_t i = 0; i < stated.size(); ++i) {
    if (compatible(given.result(i), stated[i])) continue;
    fail(fmt::format("gives {} as result {}, not {}", given.result(i).text(), i, stated[i].text()));
  }
}

/// The checks that the op table cannot express.
void OpReader::check_meaning(Op op, Type result) const {
  switch (op) {
    case Op::icmp:
      if (types_[0].is_integer() || types_[0].is_address()) return;
      fail(fmt::format("compares integers or pointers, not {}", types_[0].text()));
    case Op::sext:
    case Op::zext:
      if (result.is_integer() && result.width() >= types_[0].width()) return;
      fail(fmt::format("cannot extend {} to {}", types_[0].text(), result.text()));
    case Op::cast:
      if (can_cast(types_[0], result)) return;
      fail(fmt::format("cannot turn {} into {}", types_[0].text(), result.text()));
    case Op::return_:
    case Op::return_value:
    case Op::return_void: {
      const std::vector<Type> given = op == Op::return_void ? std::vector<Type>() : types_;
      const std::vector<Type> wanted = graph_.results();
      if (std::ranges::equal(given, wanted, compatible)) return;
      const auto names = [](const std::vector<Type>& types) {
        return types.empty() ? "nothing" : types_text(types);
      };
      fail(fmt::format("gives {}, but the function returns {}", names(given), names(wanted)));
    }
    default:
      return;
  }
}

void check_memref_access(const Graph& graph, NodeId id) {
  const Access access(graph, id);
  const Type memref = graph.type(access.base());
  if (memref.kind() != Type::Kind::memref) return;
  const std::string& name = graph.info(id).spelling;
  const Type element = accessed_type(graph, id);
  if (!compatible(element, memref.element())) {
    graph.fail(id, fmt::format("{} accesses {} in a {}", name, element.text(), memref.text()));
  }
  const size_t indices = access.indices().size();
  if (indices > std::max<size_t>(memref.shape().size(), 1)) {
    graph.fail(id, fmt::format("{} has {} indices for a {}", name, indices, memref.text()));
  }
}

void OpReader::refuse_unknown_attributes() {
  unknown_.clear();
  for (const Attribute& attribute : statement_.attributes) {
    if (!is_bookkeeping(attribute)) unknown_.push_back(&attribute);
  }
  require_harmless();
}

uint32_t OpReader::keep_all(Op op) {
  refuse_unknown_attributes();
  return keep_unknown(op);
}

void OpReader::require_harmless() const {
  for (const Attribute* attribute : unknown_) {
    const std::string_view name = attribute->name;
    // Neura gives its wiring a latency too.
    if (!statement_.name.starts_with("neura.") || name == "latency" || is_harmless(name)) continue;
    in_.fail(
        attribute->whole.data(),
        fmt::format("{} has the attribute {}, which {}; remove it if the kernel can do without",
                    statement_.name, name,
                    name == "placement" ? "pins it to a tile, and graft chooses all tiles itself"
                                        : "graft does not know and which may change its meaning"));
  }
}

uint32_t OpReader::keep_unknown(Op op) {
  return unknown_.empty() && statement_.location.empty() ? 0 : keep({.op = op});
}

uint32_t OpReader::keep(KeptText text) {
  for (const Attribute* attribute : unknown_) {
    // Ops in custom form have no place for properties, and MLIR takes them as attributes too.
    std::string& list =
        attribute->is_property && text.op == Op::unknown ? text.properties : text.attributes;
    list += (list.empty() ? "" : ", ") + in_.flatten(attribute->whole);
  }
  text.location = in_.flatten(statement_.location);
  auto index = static_cast<uint32_t>(graph_.kept.size());
  // A location seldom comes twice.
  if (text.location.empty()) {
    const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}", static_cast<int>(text.op), text.name,
                                        text.properties, text.attributes, text.custom);
    index = kept_ids_.try_emplace(key, index).first->second;
  }
  if (graph_.kept.size() > Node::kMaxKept) {
    fail("is past the limit of 16 million different locations and attributes");
  }
  if (index == graph_.kept.size()) graph_.kept.push_back(std::move(text));
  return index;
}

}  // namespace graft::mlir
