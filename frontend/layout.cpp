#include "frontend/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "support/error.h"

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

uint64_t count_leaves(const Layout& layout) {
  if (layout.element != nullptr)
    return std::min(layout.count, kMaxLeaves + 1) * layout.element->leaf_count;
  uint64_t count = layout.scalar.is_none() ? 0 : 1;
  for (const Layout::Field& field : layout.fields) count += field.layout->leaf_count;
  return count;
}

void append_leaves(const Layout& layout, uint64_t offset, std::vector<Leaf>& leaves) {
  if (!layout.scalar.is_none()) return leaves.push_back({offset, layout.scalar});
  for (int64_t i = 0; layout.leaf_count > 0 && layout.part(i).layout != nullptr; ++i) {
    append_leaves(*layout.part(i).layout, offset + layout.part(i).offset, leaves);
  }
}

/// What a data layout says of an integer type, in bytes; 0 if it says nothing.
uint64_t stated_alignment(std::string_view spec, std::string_view type) {
  for (const std::string_view between : {", dense<", " = dense<"}) {
    const std::string entry = fmt::format("{}{}", type, between);
    const size_t at = spec.find(entry);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = spec.substr(at + entry.size());
    uint64_t bits = 0;
    std::from_chars(rest.data() + (rest.starts_with('[') ? 1 : 0), rest.data() + rest.size(), bits);
    return std::has_single_bit(bits) && bits <= 1024 ? bits / 8 : 0;
  }
  return 0;
}

}  // namespace

std::string_view data_layout_in(std::string_view text) {
  const size_t start = text.find("#dlti.dl_spec<");
  return start == std::string_view::npos ? "" : text.substr(start, text.find('\n', start) - start);
}

/// Without an entry of its own, an integer is aligned like the widest that has one.
Layouts::Layouts(mlir::Parser& in) : source_(in) {
  const std::string_view spec = data_layout_in(in.source().text);
  if (stated_alignment(spec, "i64") == 8) i128_alignment_ = 8;
  if (const uint64_t stated = stated_alignment(spec, "i128"); stated != 0) i128_alignment_ = stated;
}

Layout::Field Layout::part(int64_t index) const {
  const auto place = static_cast<uint64_t>(index);
  if (element != nullptr && place < count) return {place * element->size, element};
  return place < fields.size() ? fields[place] : Field{};
}

uint64_t size_of(Type type) { return std::bit_ceil((type.width() + 7) / 8); }

const Layout& Layouts::of(std::string_view text) {
  if (const auto found = known_.find(text); found != known_.end()) return found->second;
  const mlir::Parser::Detour detour(source_, text.data());
  return read(source_, 0);
}

const Layout& Layouts::of(Type type) {
  const std::string text = type.text();
  if (const auto found = known_.find(text); found != known_.end()) return found->second;
  mlir::Parser in(spellings_.emplace_back(Source{source_.source().name, text}));
  return read(in, 0);
}

std::vector<Leaf> Layouts::leaves(Type type) {
  if (is_supported(type)) return {{0, type}};
  try {
    return leaves(of(type));
  } catch (const Error&) {
    return {};
  }
}

std::vector<Leaf> Layouts::leaves(const Layout& layout) {
  std::vector<Leaf> found;
  if (layout.leaf_count <= kMaxLeaves) append_leaves(layout, 0, found);
  const auto is_held = [](const Leaf& leaf) { return is_supported(leaf.type); };
  return std::all_of(found.begin(), found.end(), is_held) ? found : std::vector<Leaf>();
}

const Layout& Layouts::read(mlir::Parser& in, size_t depth) {
  const char* start = in.next();
  if (depth > kMaxTypeDepth) in.fail(start, "types nest deeper than the limit of 64");
  if (*start == '!' && !in.accept("!llvm.")) {
    const std::string_view name = in.name('!', "a type");
    if (const auto found = known_.find(name); found != known_.end()) return found->second;
    const std::string_view meaning = in.alias(name);
    if (meaning.empty()) in.fail(start, fmt::format("the size of {} is not known", name));
    const mlir::Parser::Detour detour(in, meaning.data());
    return known_.emplace(name, read(in, depth + 1)).first->second;
  }
  Layout layout = in.accept_word("array")                             ? read_array(in, depth)
                  : in.accept_word("struct")                          ? read_struct(in, depth)
                  : in.accept_word("vector") || in.accept_word("vec") ? read_vector(in, depth)
                                                                      : read_scalar(in);
  layout.leaf = leaf_of(layout);
  layout.leaf_count = std::min(count_leaves(layout), kMaxLeaves + 1);
  if (layout.size > kMaxTypeBytes) in.fail(start, "this type is too large");
  return known_.emplace(in.since(start), std::move(layout)).first->second;
}

Layout Layouts::read_array(mlir::Parser& in, size_t depth) {
  in.expect('<');
  const auto count = static_cast<uint64_t>(in.integer());
  in.expect('x');
  const Layout& element = read(in, depth + 1);
  in.expect('>');
  const bool too_large = count > kMaxTypeBytes / std::max<uint64_t>(element.size, 1);
  return {
      too_large ? kMaxTypeBytes + 1 : count * element.size, element.alignment, {}, &element, count};
}

Layout Layouts::read_vector(mlir::Parser& in, size_t depth) {
  Layout layout = read_array(in, depth);
  layout.size = layout.alignment = std::bit_ceil(layout.size);
  return layout;
}

Layout Layouts::read_struct(mlir::Parser& in, size_t depth) {
  in.expect('<');
  if (in.peek() == '"') {
    in.string();
    in.expect(',');
  }
  const bool packed = in.accept_word("packed");
  Layout layout;
  in.expect('(');
  in.list(')', [&] {
    const Layout& field = read(in, depth + 1);
    const uint64_t alignment = packed ? 1 : field.alignment;
    layout.fields.push_back({align_up(layout.size, alignment), &field});
    layout.size = std::min(layout.fields.back().offset + field.size, kMaxTypeBytes + 1);
    layout.alignment = std::max(layout.alignment, alignment);
  });
  in.expect('>');
  layout.size = align_up(layout.size, layout.alignment);
  return layout;
}

Layout Layouts::read_scalar(mlir::Parser& in) const {
  const char* start = in.next();
  const Type type = in.accept_word("ptr") ? Type::pointer() : in.type();
  if (type == Type::pointer() && in.peek() == '<') in.group();
  // graft cannot compute with these, but they may lie beside what it can.
  const std::string text = type.text();
  if (text == "f16" || text == "bf16") return {2, 2, type};
  if (text == "f80" || text == "f128") return {16, 16, type};
  if (text == "i128") return {16, i128_alignment_, type};
  if (type.kind() == Type::Kind::opaque || type.kind() == Type::Kind::memref) {
    in.fail(start, fmt::format("the size of {} is not known", text));
  }
  return {size_of(type), size_of(type), type};
}

}  // namespace graft::frontend
