#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "engine/mlir/dialect.h"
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

std::string cannot_compute(Type type) {
  return fmt::format(
      "graft cannot compute with {}: it has integers of up to 64 bits, float and double",
      type.text());
}

/// Whether the rules for this op work only for widths of 8, 16, 32 and 64.
bool needs_whole_width(std::string_view name) {
  return name == "fshl" || name == "fshr" || name == "ctpop" || name == "ctlz" || name == "cttz" ||
         name == "bswap" || name == "bitreverse";
}

bool converts(std::string_view name, Type from, Type to) {
  if (name == "sext" || name == "zext") return to.is_integer() && to.width() > from.width();
  if (name == "trunc") return to.is_integer() && to.width() < from.width();
  if (name == "bitcast")
    return !from.is_address() && !to.is_address() && from.width() == to.width();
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

void Translator::translate_instruction() {
  const std::string_view name = short_name(now_->name);
  if (is_hint(name)) return;
  if (name == "mlir.addressof") return translate_global();
  if (name.starts_with("mlir.") || name == "insertvalue") return translate_constant();
  if (name == "call") return inline_call();
  if (name == "alloca") return translate_local();
  if (name == "getelementptr") return translate_address();
  if (name == "load") return translate_load();
  if (name == "store") return translate_store();
  const bool passes_on = name == "freeze" || name.starts_with("expect") ||
                         (name == "bitcast" && pool_.type(operand(0)) == now_->type);
  if (passes_on) return define(now_->result, operand(0));
  if (name == "fcmp" && (now_->word == "_true" || now_->word == "_false")) {
    return define(now_->result, pool_.boolean(now_->word == "_true"));
  }
  translate_table_op();
}

void Translator::require_supported(Type type) {
  if (!is_supported(type)) refuse(cannot_compute(type));
}

void Translator::define(std::string_view name, Value value) {
  if (!name.empty() && !frame_->values.emplace(name, value).second) {
    in_.fail(name.data(), fmt::format("{} is defined twice", name));
  }
}

Value Translator::value(const mlir::Use& use) {
  if (const auto found = frame_->values.find(use.name); found != frame_->values.end()) {
    return found->second;
  }
  const auto refusal = frame_->refusals.find(use.name);
  if (refusal != frame_->refusals.end()) refuse(refusal->second);
  in_.fail(use.name.data(), fmt::format("{} is not defined before this use", use.name));
}

Value Translator::operand(size_t index) {
  if (index >= now_->operands.size()) refuse(fmt::format("{} has too few operands", now_->name));
  return value(now_->operands[index]);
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
  if (!is_supported(type)) {
    frame_->refusals[now_->result] = cannot_compute(type);
  } else if (now_->name == "llvm.mlir.constant") {
    if (now_->text.empty() || type.is_address()) refuse("this constant is not a number");
    const mlir::Parser::Detour detour(in_, mlir::Attribute{"value", now_->text, now_->text});
    define(now_->result, pool_.intern(in_.number_of(type)));
  } else {
    define(now_->result, draft_.zero(type));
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
  const auto refusal = frame_->refusals.find(now_->operands.empty() ? "" : now_->operands[0].name);
  if (refusal != frame_->refusals.end()) {
    // Constant addresses have no line, so the message waits for their use.
    frame_->refusals.emplace(now_->result, std::string(refusal->second));
    return;
  }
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
  // Steps over single bytes are address arithmetic, and say nothing about the array.
  const Layout& stepped = layouts_.of(now_->text);
  if (stepped.size > 1 && !stepped.leaf.is_none() &&
      stepped.leaf.width() == 8 * size_of(stepped.leaf)) {
    draft_.declared.emplace(result, stepped.leaf);
  }
  define(now_->result, result);
}

void Translator::translate_load() {
  require_supported(now_->type);
  const auto variable =
      frame_->variables.find(now_->operands.empty() ? "" : now_->operands[0].name);
  define(now_->result, variable != frame_->variables.end()
                           ? frame_->held[variable->second]
                           : draft_.add(Op::load, now_->type, {pointer_operand(0)}));
}

void Translator::translate_store() {
  const Value stored = operand(0);
  const auto variable =
      frame_->variables.find(now_->operands.size() < 2 ? "" : now_->operands[1].name);
  if (variable == frame_->variables.end()) {
    draft_.add(Op::store, Type::boolean(), {stored, pointer_operand(1)});
    return;
  }
  Value& held = frame_->held[variable->second];
  if (pool_.type(held) != pool_.type(stored)) refuse("this is not the type of the variable");
  held = stored;
}

/// An op of patterns/llvm_ops.table.
void Translator::translate_table_op() {
  const std::string_view name = short_name(now_->name);
  std::string table_name = fmt::format("llvm_{}", name);
  std::replace(table_name.begin(), table_name.end(), '.', '_');
  const std::optional<Op> op = pool_.ops->find(table_name);
  if (!op || !now_->name.starts_with("llvm.")) {
    refuse(fmt::format("graft cannot compile {}: the array has no op for it",
                       now_->word.empty() ? name : now_->word));
  }
  const OpInfo& info = (*pool_.ops)[*op];
  const Type type = info.result == Sort::none ? Type() : now_->type;
  if (info.result != Sort::none) require_supported(type);
  std::vector<Value> operands;
  Type shared = is_shared(info.result) ? type : Type();
  bool suits = admits(info.result, type);
  for (const Slot& slot : info.slots) {
    if (slot.sort == Sort::attribute) {
      const Op compare = name == "icmp" ? Op::icmp : Op::fcmp;
      if (!is_allowed_word(compare, now_->word)) refuse("this is not a predicate of LLVM's");
      operands.push_back(pool_.keyword(now_->word));
      continue;
    }
    const Type given = pool_.type(operands.emplace_back(operand(operands.size())));
    if (is_shared(slot.sort) && shared.is_none()) shared = given;
    suits &= admits(slot.sort, given) && (!is_shared(slot.sort) || given == shared);
  }
  suits &= now_->operands.size() <= operands.size() && (name != "icmp" || !shared.is_float());
  suits &= info.result != Sort::given || converts(name, pool_.type(operands[0]), type);
  suits &= *op != draft_.fill_op || pool_.type(operands[1]) == Type::integer(8);
  if (!suits) refuse(fmt::format("the operands and the result of {} do not suit it", now_->name));
  if (needs_whole_width(name) && (type.width() < 8 || !std::has_single_bit(type.width()))) {
    refuse(fmt::format("graft cannot compile {} on {}", name, type.text()));
  }
  const Value result = draft_.add(*op, type, operands);
  if (!type.is_none()) define(now_->result, result);
}

}  // namespace graft::frontend
