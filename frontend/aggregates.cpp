// Vectors, structs and arrays as values. Each is held as its numbers and pointers, so an op on a
// vector becomes one op for each lane, and putting a struct together costs nothing.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/translator.h"

namespace graft::frontend {

std::vector<Leaf> Translator::leaves(Type type) {
  std::vector<Leaf> found = layouts_.leaves(type);
  if (found.empty()) refuse(cannot_compute(type));
  return found;
}

void Translator::require_type(const Parts& parts, Type type, std::string_view otherwise) {
  const std::vector<Leaf> wanted = leaves(type);
  if (!std::equal(parts.begin(), parts.end(), wanted.begin(), wanted.end(),
                  [&](Value part, const Leaf& leaf) { return pool_.type(part) == leaf.type; })) {
    refuse(otherwise);
  }
}

Translator::Parts Translator::zeros(Type type) {
  Parts all;
  for (const Leaf& leaf : leaves(type)) all.push_back(draft_.zero(leaf.type));
  return all;
}

Translator::Parts Translator::add_arguments(BlockId block, Type type) {
  Parts all;
  for (const Leaf& leaf : leaves(type)) all.push_back(draft_.add_argument(block, leaf.type));
  return all;
}

/// The same bits, cut into the parts of another type.
Translator::Parts Translator::repacked(const Parts& parts, Type type) {
  const std::vector<Leaf> wanted = leaves(type);
  int difference = 0;
  for (const Value part : parts) difference += static_cast<int>(pool_.type(part).width());
  for (const Leaf& leaf : wanted) difference -= static_cast<int>(leaf.type.width());
  if (difference != 0) refuse_operands();
  Parts all;
  size_t from = 0;
  unsigned taken = 0;  // bits of that part
  for (const Leaf& leaf : wanted) {
    const unsigned width = leaf.type.width();
    if (taken == 0 && pool_.type(parts[from]) == leaf.type) {
      all.push_back(parts[from++]);
      continue;
    }
    const Type word = Type::integer(width);
    Value whole;
    for (unsigned filled = 0; filled < width;) {
      const Type given = pool_.type(parts[from]);
      if (given.is_address() || leaf.type.is_address()) refuse_operands();
      const unsigned count = std::min(width - filled, given.width() - taken);
      Value piece =
          draft_.bits_of(parts[from], taken, count == width ? leaf.type : Type::integer(count));
      if (count < width) piece = draft_.convert(piece, word);
      if (filled > 0) piece = draft_.add(Op::shl, word, {piece, pool_.integer(word, filled)});
      whole = whole ? draft_.add(Op::or_, word, {whole, piece}) : piece;
      filled += count;
      taken = (taken + count) % given.width();
      from += taken == 0 ? 1 : 0;
    }
    all.push_back(draft_.convert(whole, leaf.type));
  }
  return all;
}

/// `dense<[1, 2]>`, `dense<0.5>` for all alike, or the bytes in hexadecimal.
void Translator::translate_aggregate_constant() {
  const std::vector<Leaf> wanted = leaves(now_->type);
  const std::vector<uint8_t> bytes = constant_bytes(in_, now_->text, layouts_.of(now_->type));
  Parts all;
  for (const Leaf& leaf : wanted) {
    uint64_t bits = 0;
    for (uint64_t i = std::min<uint64_t>(leaf.offset + size_of(leaf.type), bytes.size());
         i-- > leaf.offset;) {
      bits = bits << 8 | bytes[i];
    }
    if (leaf.type.is_address()) refuse("this constant is not a number");
    all.push_back(draft_.convert(
        pool_.integer(Type::integer(leaf.type.width()), static_cast<int64_t>(bits)), leaf.type));
  }
  define(now_->result, all);
}

void Translator::translate_member(bool inserts) {
  if (now_->whole.is_none() || now_->operands.size() != (inserts ? 2 : 1)) refuse_operands();
  Parts all = parts(now_->operands[0]);
  require_type(all, now_->whole, "this is not the type of the aggregate");
  const Layout* layout = &layouts_.of(now_->whole);
  size_t first = 0;
  for (const int64_t index : now_->numbers) {
    if (layout->part(index).layout == nullptr) refuse("the type has no such position");
    for (int64_t i = 0; i < index; ++i) first += layout->part(i).layout->leaf_count;
    layout = layout->part(index).layout;
  }
  const auto begin = all.begin() + static_cast<ptrdiff_t>(first);
  if (!inserts) {
    return define(now_->result, Parts(begin, begin + static_cast<ptrdiff_t>(layout->leaf_count)));
  }
  const Parts& member = parts(now_->operands[1]);
  if (member.size() != layout->leaf_count) refuse_operands();
  std::copy(member.begin(), member.end(), begin);
  define(now_->result, all);
}

void Translator::translate_element(bool inserts) {
  const Value index = operand(inserts ? 2 : 1);
  Parts all = parts(now_->operands[0]);
  const Type type = pool_.type(index);
  if (!type.is_integer() || (inserts && pool_.type(operand(1)) != pool_.type(all[0]))) {
    refuse_operands();
  }
  // If the index is this lane, then `yes`.
  const auto choose = [&](size_t lane, Value yes, Value no) {
    if (zero_extend(lane, type.width()) != lane) return no;
    const Value number = pool_.integer(type, static_cast<int64_t>(lane));
    if (draft_.is_integer(index)) return index == number ? yes : no;
    const Value matches =
        draft_.add(Op::icmp, Type::boolean(), {index, number, pool_.keyword("eq")});
    return draft_.add(Op::sel, pool_.type(yes), {matches, yes, no});
  };
  for (size_t lane = inserts ? 0 : 1; lane < all.size(); ++lane) {
    Value& chosen = all[inserts ? lane : 0];
    chosen = choose(lane, inserts ? operand(1) : all[lane], chosen);
  }
  if (!inserts) all.resize(1);
  define(now_->result, all);
}

void Translator::translate_shuffle() {
  if (now_->operands.size() != 2 || now_->numbers.empty()) refuse_operands();
  Parts both = parts(now_->operands[0]);
  const Parts& second = parts(now_->operands[1]);
  both.insert(both.end(), second.begin(), second.end());
  Parts all;
  for (const int64_t lane : now_->numbers) {
    if (lane >= std::ssize(both)) refuse_operands();
    all.push_back(lane < 0 ? draft_.zero(pool_.type(both[0])) : both[static_cast<size_t>(lane)]);
  }
  define(now_->result, all);
}

/// From the first lane to the last, after any start value.
void Translator::translate_reduction(std::string_view kind) {
  if (kind == "fmax" || kind == "fmin") kind = kind == "fmax" ? "maxnum" : "minnum";
  const std::optional<Op> op = pool_.ops->find(fmt::format("llvm_{}", kind));
  if (!op || (*pool_.ops)[*op].slots.size() != 2) refuse_op(kind);
  Value result;
  for (const mlir::Use& use : now_->operands) {
    for (const Value lane : parts(use)) {
      if (!suits((*pool_.ops)[*op], {result ? result : lane, lane}, now_->type)) refuse_operands();
      result = result ? draft_.add(*op, now_->type, {result, lane}) : lane;
    }
  }
  if (!result) refuse_operands();
  define(now_->result, result);
}

void Translator::translate_lanes(std::string_view name) {
  size_t count = 1;
  for (const mlir::Use& use : now_->operands) count = std::max(count, parts(use).size());
  const bool is_whole = now_->type.is_none() || is_supported(now_->type);
  if (count == 1 && is_whole) return translate_scalar(name);
  const bool compares = name == "icmp" || name == "fcmp";
  const std::vector<Leaf> types =
      compares ? std::vector<Leaf>(count, {0, Type::boolean()}) : leaves(now_->type);
  if (types.size() != count || frame_->values.contains(now_->result)) refuse_operands();
  Instruction scalar = *now_;
  const Instruction* const whole = std::exchange(now_, &scalar);
  for (lane_ = 0; *lane_ < count; ++*lane_) {
    scalar.type = types[*lane_].type;
    translate_scalar(name);
  }
  lane_.reset();
  now_ = whole;
  work_ += count;
}

}  // namespace graft::frontend
