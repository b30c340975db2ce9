#include "dialect/neura_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "support/text.h"

namespace graft::mlir {
namespace {

/// An f32 gets the digits of the double that equals it, so no reader needs to round it again.
std::string float_text(double value, unsigned width) {
  if (!std::isfinite(value)) {
    return width == 32 ? fmt::format("0x{:08X}", std::bit_cast<uint32_t>(static_cast<float>(value)))
                       : fmt::format("0x{:016X}", std::bit_cast<uint64_t>(value));
  }
  std::array<char, 32> buffer{};
  char* end = std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr;
  std::string text(buffer.data(), end);
  if (text.find('.') == std::string::npos) text.insert(text.find('e'), 1, '.');
  // MLIR prints six decimals where those are enough.
  const size_t decimals = text.find('e') - text.find('.') - 1;
  if (decimals < 6) text.insert(text.find('e'), 6 - decimals, '0');
  return text;
}

/// In the order of Global::Storage.
constexpr std::array<std::string_view, 5> kStorageWords = {"", "local", "constant", "internal",
                                                           "exported"};

Global read_array(Parser& in) {
  const char* at = in.next();
  Attributes entries;
  in.attributes(entries);
  const auto entry = [&](std::string_view name) -> const Attribute& {
    const Attribute* found = find_attribute(entries, name);
    if (found == nullptr) in.fail(at, fmt::format("this array has no {}", name));
    return *found;
  };
  Global array;
  array.name = unescape(in.string_value(entry("name")));
  array.count = static_cast<uint64_t>(in.integer_value(entry("count"), 0, kMaxArrayElements));
  if (const Attribute* storage = find_attribute(entries, "storage")) {
    const auto* word = std::ranges::find(kStorageWords, in.string_value(*storage));
    if (word == kStorageWords.end())
      in.fail(storage->value.data(), "storage must be local, constant, internal or exported");
    array.storage = static_cast<Global::Storage>(word - kStorageWords.begin());
  }
  const Parser::Detour detour(in, entry("initial"));
  in.expect("array");
  in.expect('<');
  array.element = in.type();
  if (!array.element.is_number()) {
    in.fail(at, "an array holds integers or floats");
  }
  in.accept(':');
  in.list('>', [&] { array.initial.push_back(in.number_of(array.element).bits); });
  if (array.initial.size() > array.count) in.fail(at, "this array has more values than elements");
  return array;
}

}  // namespace

std::string number_text(const Immediate& number) {
  return number.kind == Immediate::Kind::floating
             ? float_text(number.floating(), number.type.width())
             : number.text();
}

std::string typed_number_text(const Immediate& number) {
  return number_text(number) + (number.type.is_boolean() ? "" : " : " + number.type.text());
}

std::vector<Global> read_arrays(Parser& in, const Attribute& attribute) {
  std::vector<Global> arrays;
  uint64_t elements = 0;
  in.list_value(attribute, [&] { elements += arrays.emplace_back(read_array(in)).count; });
  if (elements > kMaxArrayElements) {
    in.fail(attribute.whole.data(), "the arrays have more than the limit of 67,108,864 elements");
  }
  return arrays;
}

std::string arrays_text(const std::vector<const Global*>& arrays) {
  std::string text = fmt::format("{} = [", kArraysAttribute);
  for (const Global* listed : arrays) {
    const Global& array = *listed;
    text += fmt::format("{}{{count = {} : i64, initial = array<{}", listed == arrays[0] ? "" : ", ",
                        array.count, array.element.text());
    if (!array.initial.empty()) text += ": " + join_texts(array.initial_values(), number_text);
    text += ">, name = " + quote(array.name);
    if (array.storage != Global::Storage::unstated)
      text +=
          fmt::format(", storage = \"{}\"", kStorageWords.at(static_cast<size_t>(array.storage)));
    text += '}';
  }
  return text + ']';
}

}  // namespace graft::mlir
