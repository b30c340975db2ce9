#include "engine/graph/type.h"

#include <utility>

#include "support/text.h"

namespace graft {
namespace {

constexpr std::string_view kMemref = "memref<";

Type parse_number_type(std::string_view text) {
  if (text == "index") return Type::index();
  if (text == "f32") return Type::floating(32);
  if (text == "f64") return Type::floating(64);
  const unsigned width =
      text.starts_with('i') ? to_number<unsigned>(text.substr(1)).value_or(0) : 0;
  return width >= 1 && width <= 64 ? Type::integer(width) : Type();
}

/// The sizes and the element type in "memref<4x?xi32>".
std::pair<std::vector<int64_t>, Type> parse_memref(std::string_view text) {
  text = text.substr(kMemref.size(), text.size() - kMemref.size() - 1);
  std::vector<int64_t> sizes;
  for (size_t cross = 0; (cross = text.find('x')) != std::string_view::npos;) {
    const int64_t size = to_number<int64_t>(text.substr(0, cross)).value_or(-1);
    if (size < 0 && !text.starts_with("?x")) break;
    sizes.push_back(size);
    text.remove_prefix(cross + 1);
  }
  return {std::move(sizes), parse_number_type(text)};
}

}  // namespace

Type Type::parse(std::string_view text) {
  if (const Type number = parse_number_type(text); !number.is_none()) return number;
  if (text == "!llvm.ptr") return pointer();
  if (text.starts_with(kMemref) && text.ends_with('>') && !parse_memref(text).second.is_none()) {
    return {Kind::memref, Symbol(text).id()};
  }
  return {Kind::opaque, Symbol(text).id()};
}

std::string Type::text() const {
  switch (kind()) {
    case Kind::none:
      return "none";
    case Kind::integer:
      return 'i' + std::to_string(width());
    case Kind::index:
      return "index";
    case Kind::floating:
      return 'f' + std::to_string(width());
    case Kind::pointer:
      return "!llvm.ptr";
    default:
      return std::string(Symbol::from_id(bits_ >> 3).text());
  }
}

std::vector<int64_t> Type::shape() const {
  if (kind() != Kind::memref) return {};
  return parse_memref(Symbol::from_id(bits_ >> 3).text()).first;
}

Type Type::element() const {
  if (kind() != Kind::memref) return {};
  return parse_memref(Symbol::from_id(bits_ >> 3).text()).second;
}

}  // namespace graft
