#include <fmt/core.h>

#include <algorithm>

#include "dialect/dialect.h"
#include "frontend/choose.h"
#include "frontend/translator.h"

namespace graft::frontend {
namespace {

/// "llvm.intr.uadd.sat" is "uadd.sat".
std::string_view short_name(std::string_view name) {
  for (const std::string_view prefix : {"llvm.", "intr."}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return name;
}

bool converts(std::string_view name, Type from, Type to) {
  if (name == "sext" || name == "zext") return to.is_integer() && to.width() > from.width();
  if (name == "trunc") return to.is_integer() && to.width() < from.width();
  if (name == "fptosi" || name == "fptoui" || name == "ptrtoint") return to.is_integer();
  return to.is_float();
}

}  // namespace

bool is_hint(std::string_view name) {
  name = short_name(name);
  return name.starts_with("lifetime.") || name.starts_with("dbg.") ||
         name.starts_with("invariant.") || name == "assume" ||
         name == "experimental.noalias.scope.decl" || name == "prefetch" || name == "stacksave" ||
         name == "stackrestore" || name == "donothing";
}

std::string cannot_compute(Type type) {
  return fmt::format(
      "graft cannot compute with {}: it has integers of up to 64 bits, float and double",
      type.text());
}

void Translator::translate_instruction() {
  const std::string_view name = short_name(now_->name);
  if (name == "builtin.unrealized_conversion_cast") {
    // It stands beside an op that mlir-opt could not lower, which is the one to name.
    frame_->refusals[now_->result] =
        cannot_compute(now_->whole.is_none() ? now_->type : now_->whole);
    return;
  }
  if (!now_->name.starts_with("llvm.")) refuse_op(name);
  if (is_hint(name)) return;
  if (name == "mlir.addressof") return translate_global();
  if (name.starts_with("mlir.")) return translate_constant();
  if (name == "call") return translate_call();
  if (name == "alloca") return translate_local();
  if (name == "load") return translate_load();
  if (name == "store") return translate_store();
  if (name == "insertvalue" || name == "insertelement" || name == "getelementptr") {
    // Constants are built without a line, and often for nothing, so a message waits for their use.
    for (const mlir::Use& use : now_->operands) {
      const auto refusal = frame_->refusals.find(use.name);
      if (refusal == frame_->refusals.end()) continue;
      frame_->refusals.emplace(now_->result, std::string(refusal->second));
      return;
    }
  }
  if (name == "insertvalue" || name == "extractvalue") return translate_member(name[0] == 'i');
  if (name == "insertelement" || name == "extractelement") return translate_element(name[0] == 'i');
  if (name == "shufflevector") return translate_shuffle();
  if (name.starts_with("vector.reduce."))
    return translate_reduction(name.substr(name.rfind('.') + 1));
  if (name.ends_with(".with.overflow")) return translate_overflow(name);
  if (name == "bitcast" && now_->operands.size() == 1) {
    return define(now_->result, repacked(parts(now_->operands[0]), now_->type));
  }
  translate_lanes(name);
}

void Translator::translate_scalar(std::string_view name) {
  if (name == "getelementptr") return translate_address();
  if (name == "freeze" || name.starts_with("expect") || name == "threadlocal.address") {
    return define(now_->result, operand(0));
  }
  if (name == "is.fpclass") return translate_float_class();
  if (name == "fcmp" && (now_->word == "_true" || now_->word == "_false")) {
    return define(now_->result, pool_.boolean(now_->word == "_true"));
  }
  // mlir-opt marks a global as one that must not be freed with an address that nothing reads.
  if (name == "inttoptr" && is_upstream() && draft_.is_integer(operand(0))) {
    return define(now_->result, draft_.null_pointer());
  }
  if (!translate_math(name)) translate_table_op(name);
}

void Translator::require_supported(Type type) {
  if (!is_supported(type)) refuse(cannot_compute(type));
}

void Translator::refuse_op(std::string_view name) {
  if (name == "asm") refuse("graft cannot compile inline assembly");
  refuse(fmt::format("graft cannot compile {}: the array has no op for it", name));
}

void Translator::refuse_operands() {
  refuse(fmt::format("the operands and the result of {} do not suit it", now_->name));
}

void Translator::define(std::string_view name, Parts parts) {
  if (lane_) return frame_->values[name].push_back(parts.at(0));
  if (!name.empty() && !frame_->values.emplace(name, std::move(parts)).second) {
    in_.fail(name.data(), fmt::format("{} is defined twice", name));
  }
}

const Translator::Parts& Translator::parts(const mlir::Use& use) {
  if (const auto found = frame_->values.find(use.name); found != frame_->values.end()) {
    return found->second;
  }
  const auto refusal = frame_->refusals.find(use.name);
  if (refusal != frame_->refusals.end()) refuse(refusal->second);
  in_.fail(use.name.data(), fmt::format("{} is not defined before this use", use.name));
}

Value Translator::operand(size_t index) {
  if (index >= now_->operands.size()) refuse(fmt::format("{} has too few operands", now_->name));
  const Parts& all = parts(now_->operands[index]);
  if (all.size() == 1) return all[0];
  if (!lane_ || *lane_ >= all.size()) refuse_operands();
  return all[*lane_];
}

Value Translator::pointer_operand(size_t index) {
  const Value pointer = operand(index);
  if (!pool_.type(pointer).is_address()) {
    refuse(fmt::format("{} needs a pointer, not {}", now_->name, pool_.type(pointer).text()));
  }
  return pointer;
}

/// mlir-translate repeats the values of globals as constants that nothing uses.
void Translator::translate_constant() {
  const Type type = now_->type;
  if (layouts_.leaves(type).empty()) {
    frame_->refusals[now_->result] = cannot_compute(type);
  } else if (now_->name != "llvm.mlir.constant") {
    define(now_->result, zeros(type));
  } else if (now_->text.empty() || type.is_address()) {
    refuse("this constant is not a number");
  } else if (is_supported(type)) {
    const mlir::Parser::Detour detour(in_, mlir::Attribute{"value", now_->text, now_->text});
    define(now_->result, pool_.intern(in_.number_of(type)));
  } else {
    translate_aggregate_constant();
  }
}

Value Translator::add_array(OwnedArray array) {
  if ((owned_bytes_ += array.size) > kMaxOwnedBytes) {
    refuse("the global and local arrays are larger than the limit of 64 MiB");
  }
  return draft_.add_array(std::move(array));
}

void Translator::translate_global() {
  const auto [entry, added] = global_addresses_.try_emplace(now_->word);
  auto& [address, refusal] = entry->second;
  if (added) {
    Globals::Result global = globals_.read(now_->word);
    global.array.name = source_name(now_->word);
    if (global.refusal.empty()) {
      address = add_array(std::move(global.array));
    } else {
      refusal = fmt::format("{} {}", global.array.name, global.refusal);
    }
  }
  if (address) return define(now_->result, address);
  frame_->refusals[now_->result] = refusal;
}

void Translator::translate_local() {
  const Value count = operand(0);
  if (!draft_.is_integer(count) || now_->text.empty()) {
    refuse("the size of a local array must be a constant; pass the array as an argument");
  }
  if (frame_->variables.contains(now_->result)) return;
  const uint64_t size = std::min(layouts_.of(now_->text).size, kMaxOwnedBytes + 1) *
                        std::min(pool_.immediate(count).bits, kMaxOwnedBytes + 1);
  const std::string name = fmt::format("local{}", locals_++);
  define(now_->result, add_array({.name = name, .size = size, .is_local = true}));
}

void Translator::translate_address() {
  require_supported(now_->type);
  if (now_->text.empty()) refuse("this address has no element type");
  Address address{pointer_operand(0)};
  const Layout* layout = &layouts_.of(now_->text);
  uint64_t offset = 0;
  size_t next_operand = 1;
  for (size_t level = 0; level < now_->numbers.size(); ++level) {
    const int64_t number = now_->numbers[level];
    const Value index =
        number == kDynamicIndex ? operand(next_operand++) : pool_.integer(kIndexType, number);
    if (!pool_.type(index).is_integer()) refuse("an index must be an integer");
    const bool is_fixed = draft_.is_integer(index);
    if (level > 0 && layout->element == nullptr) {
      const Layout::Field field = layout->part(is_fixed ? pool_.immediate(index).integer() : -1);
      if (field.layout == nullptr) refuse("the type has no such field");
      offset += field.offset;
      layout = field.layout;
      continue;
    }
    if (level > 0) layout = layout->element;
    if (is_fixed) {
      offset += pool_.immediate(index).bits * layout->size;
    } else {
      address.terms.push_back({index, static_cast<int64_t>(layout->size)});
    }
  }
  address.offset = static_cast<int64_t>(offset);
  const Value result = draft_.add_address(address);
  note_stepped_type(address.base, result, layouts_.of(now_->text));
  define(now_->result, result);
}

/// Steps over single bytes are address arithmetic, and say nothing about the array.
void Translator::note_stepped_type(Value base, Value address, const Layout& layout) {
  const Type leaf = layout.leaf;
  if (layout.size <= 1 || layout.scalar.is_address()) return;
  if (leaf.is_none() || leaf.width() == 8 * size_of(leaf)) draft_.declared.emplace(address, leaf);
  if (!leaf.is_none() || base.is_wire() || draft_.records.contains(base)) return;
  Record record;
  for (const Leaf& part : Layouts::leaves(layout)) {
    if (!record.append(Record::of(part.type, part.type.is_address() ? 1 : -1), part.offset)) return;
  }
  record.size = layout.size;
  if (record.has_pointers()) draft_.records.emplace(base, std::move(record));
}

/// graft merges and moves accesses, which only the kernel's own locals cannot show.
void Translator::require_plain_access(Value pointer) {
  if (now_->is_atomic) refuse("graft cannot compile an atomic access");
  if (!now_->is_volatile) return;
  while (pool_.op(pointer) == draft_.address_op) pointer = pool_.operand(pointer.node(), 0);
  const OwnedArray* array = draft_.array_at(pointer);
  if (array == nullptr || !(array->is_local || array->is_constant)) {
    refuse(
        "graft cannot compile a volatile access, since it merges and moves accesses; if nothing "
        "else uses this memory, take the word away with -D volatile=");
  }
}

void Translator::translate_load() {
  const auto variable =
      frame_->variables.find(now_->operands.empty() ? "" : now_->operands[0].name);
  if (variable != frame_->variables.end())
    return define(now_->result, frame_->held[variable->second]);
  const Value pointer = pointer_operand(0);
  require_plain_access(pointer);
  Parts all;
  for (const Leaf& leaf : accessed_leaves(now_->type)) {
    all.push_back(draft_.add(Op::load, leaf.type,
                             {draft_.add_address({pointer, static_cast<int64_t>(leaf.offset)})}));
  }
  define(now_->result, all);
}

/// The lanes of a vector have no padding between them.
std::vector<Leaf> Translator::accessed_leaves(Type type) {
  std::vector<Leaf> all = leaves(type);
  const Type lane = all[0].type;
  if (all.size() > 1 && type.text().starts_with("vector") && lane.width() != 8 * size_of(lane)) {
    refuse(fmt::format("graft cannot keep {} in memory", type.text()));
  }
  return all;
}

void Translator::translate_store() {
  constexpr std::string_view kOtherType = "this is not the type of the variable";
  if (now_->operands.size() != 2) refuse_operands();
  const auto variable = frame_->variables.find(now_->operands[1].name);
  if (variable != frame_->variables.end()) {
    Value& held = frame_->held[variable->second];
    if (pool_.type(held) != pool_.type(operand(0))) refuse(kOtherType);
    held = operand(0);
    return;
  }
  const Parts& stored = parts(now_->operands[0]);
  const Value pointer = pointer_operand(1);
  require_plain_access(pointer);
  const Type type = stored.size() == 1 ? pool_.type(stored[0]) : now_->whole;
  require_type(stored, type, kOtherType);
  auto part = stored.begin();
  for (const Leaf& leaf : accessed_leaves(type)) {
    draft_.add(Op::store, Type::boolean(),
               {*part++, draft_.add_address({pointer, static_cast<int64_t>(leaf.offset)})});
  }
}

bool Translator::suits(const OpInfo& info, const Parts& operands, Type result) const {
  Type shared = is_shared(info.result) ? result : Type();
  bool fits = admits(info.result, result);
  for (size_t i = 0; i < operands.size(); ++i) {
    const Sort sort = info.slot(i).sort;
    const Type given = pool_.type(operands[i]);
    if (is_shared(sort) && shared.is_none()) shared = given;
    fits &= admits(sort, given) && (!is_shared(sort) || given == shared);
  }
  return fits;
}

/// An op of patterns/llvm_ops.table.
void Translator::translate_table_op(std::string_view name) {
  std::string table_name = fmt::format("llvm_{}", name);
  std::replace(table_name.begin(), table_name.end(), '.', '_');
  const std::optional<Op> op = pool_.ops->find(table_name);
  if (!op) refuse_op(name);
  const OpInfo& info = (*pool_.ops)[*op];
  const Type type = info.result == Sort::none ? Type() : now_->type;
  if (info.result != Sort::none) require_supported(type);
  Parts operands;
  for (const Slot& slot : info.slots) {
    if (slot.sort == Sort::attribute) {
      const Op compare = name == "icmp" ? Op::icmp : Op::fcmp;
      if (!is_allowed_word(compare, now_->word)) refuse("this is not a predicate of LLVM's");
      operands.push_back(pool_.keyword(now_->word));
      continue;
    }
    operands.push_back(operand(operands.size()));
    if (slot.sort == Sort::address) require_plain_access(operands.back());
  }
  const Type first = pool_.type(operands[0]);
  const bool fits = suits(info, operands, type) && now_->operands.size() <= operands.size() &&
                    (name != "icmp" || !first.is_float()) &&
                    (name != "bswap" || first.width() % 8 == 0) &&
                    (info.result != Sort::given || converts(name, first, type)) &&
                    (*op != draft_.fill_op || pool_.type(operands[1]) == Type::integer(8));
  if (!fits) refuse_operands();
  const Value result = draft_.add(*op, type, operands);
  if (!type.is_none()) define(now_->result, result);
}

}  // namespace graft::frontend
