#include "frontend/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace graft::frontend {
namespace {

constexpr uint64_t kMaxTypeBytes = uint64_t{1} << 40;
constexpr size_t kMaxTypeDepth = 64;

uint64_t align_up(uint64_t offset, uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

Type leaf_of(const Layout& layout) {
  if (layout.element != nullptr) return layout.element->leaf;
  if (layout.scalar.is_float() || layout.scalar.is_integer()) return layout.scalar;
  Type leaf = layout.fields.empty() ? Type() : layout.fields[0].layout->leaf;
  for (const Layout::Field& field : layout.fields) {
    const Type other = field.layout->leaf;
    if (other.is_none() || other.width() != leaf.width()) return {};
    if (other.is_integer()) leaf = other;
  }
  return leaf;
}

}  // namespace

Layout::Field Layout::part(int64_t index) const {
  const auto place = static_cast<uint64_t>(index);
  if (element != nullptr && place < count) return {place * element->size, element};
  return place < fields.size() ? fields[place] : Field{};
}

uint64_t size_of(Type type) { return std::bit_ceil((type.width() + 7) / 8); }

const Layout& Layouts::of(std::string_view text) {
  if (const auto found = known_.find(text); found != known_.end()) return found->second;
  const mlir::Parser::Detour detour(in_, text.data());
  return read(0);
}

const Layout& Layouts::read(size_t depth) {
  const char* start = in_.next();
  if (depth > kMaxTypeDepth) in_.fail(start, "types nest deeper than the limit of 64");
  if (*start == '!' && !in_.accept("!llvm.")) {
    const std::string_view name = in_.name('!', "a type");
    if (const auto found = known_.find(name); found != known_.end()) return found->second;
    const std::string_view meaning = in_.alias(name);
    if (meaning.empty()) in_.fail(start, fmt::format("the size of {} is not known", name));
    const mlir::Parser::Detour detour(in_, meaning.data());
    return known_.emplace(name, read(depth + 1)).first->second;
  }
  Layout layout = in_.accept_word("array")    ? read_array(depth)
                  : in_.accept_word("struct") ? read_struct(depth)
                                              : read_scalar();
  layout.leaf = leaf_of(layout);
  if (layout.size > kMaxTypeBytes) in_.fail(start, "this type is too large");
  return known_.emplace(in_.since(start), std::move(layout)).first->second;
}

Layout Layouts::read_array(size_t depth) {
  in_.expect('<');
  const auto count = static_cast<uint64_t>(in_.integer());
  in_.expect('x');
  const Layout& element = read(depth + 1);
  in_.expect('>');
  const bool too_large = count > kMaxTypeBytes / std::max<uint64_t>(element.size, 1);
  return {
      too_large ? kMaxTypeBytes + 1 : count * element.size, element.alignment, {}, &element, count};
}

Layout Layouts::read_struct(size_t depth) {
  in_.expect('<');
  if (in_.peek() == '"') {
    in_.string();
    in_.expect(',');
  }
  const bool packed = in_.accept_word("packed");
  Layout layout;
  in_.expect('(');
  in_.list(')', [&] {
    const Layout& field = read(depth + 1);
    const uint64_t alignment = packed ? 1 : field.alignment;
    layout.fields.push_back({align_up(layout.size, alignment), &field});
    layout.size = std::min(layout.fields.back().offset + field.size, kMaxTypeBytes + 1);
    layout.alignment = std::max(layout.alignment, alignment);
  });
  in_.expect('>');
  layout.size = align_up(layout.size, layout.alignment);
  return layout;
}

Layout Layouts::read_scalar() {
  const char* start = in_.next();
  const Type type = in_.accept_word("ptr") ? Type::pointer() : in_.type();
  if (type == Type::pointer() && in_.peek() == '<') in_.group();
  // graft cannot compute with these, but they may lie beside what it can.
  const std::string text = type.text();
  if (text == "f16" || text == "bf16") return {2, 2, type};
  if (text == "f80" || text == "f128" || text == "i128") return {16, 16, type};
  if (type.kind() == Type::Kind::opaque || type.kind() == Type::Kind::memref) {
    in_.fail(start, fmt::format("the size of {} is not known", text));
  }
  return {size_of(type), size_of(type), type};
}

}  // namespace graft::frontend
