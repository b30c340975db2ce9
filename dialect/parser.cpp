#include "dialect/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "support/text.h"

namespace graft::mlir {
namespace {

constexpr size_t kMaxExpansion = 16;
constexpr size_t kSpareExpansion = size_t{1} << 24;

bool is_builtin_type(std::string_view word) {
  static constexpr std::string_view kNames[] = {"bf16",   "complex", "f128",  "f16",    "f32",
                                                "f64",    "f80",     "index", "memref", "none",
                                                "tensor", "tf32",    "tuple", "vector"};
  if (std::find(std::begin(kNames), std::end(kNames), word) != std::end(kNames)) return true;
  if (word.starts_with("f8E")) return true;
  if (word.starts_with("si") || word.starts_with("ui")) word.remove_prefix(1);
  return word.size() > 1 && word[0] == 'i' && std::all_of(word.begin() + 1, word.end(), is_digit);
}

bool is_alias(std::string_view text) { return text.find_first_of(".<") == std::string_view::npos; }

}  // namespace

const Attribute* find_attribute(const Attributes& attributes, std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

Parser::Detour::Detour(Parser& parser, const Attribute& attribute)
    : parser_(parser), back_(parser.mark()) {
  std::string_view value = attribute.value;
  if (value.empty()) {
    parser.fail(attribute.whole.data(), fmt::format("{} needs a value", attribute.name));
  }
  if (value[0] == '#' && is_alias(value)) {
    value = parser.alias(value);
    if (value.empty()) {
      parser.fail(attribute.value.data(), fmt::format("{} is not defined", attribute.value));
    }
    parser.count_expansion(attribute.value.data(), value.size());
  }
  parser.go_to({value.data(), back_.line});
}

void Parser::count_expansion(const char* at, size_t bytes) {
  expanded_ += bytes;
  if (expanded_ <= kMaxExpansion * source().text.size() + kSpareExpansion) return;
  fail(at, "aliases expand to more than the limit of 16 times the file's size");
}

void Parser::alias_definition() {
  const char sigil = peek();
  const std::string_view defined = name(sigil, "the name of an alias");
  expect('=');
  const char* start = next();
  std::string_view value = attribute_value();
  if (sigil == '!' && *start != '(') {
    const Detour detour(*this, start);
    types_[defined] = type();
  }
  if (const std::string_view earlier = alias(value); !earlier.empty()) value = earlier;
  aliases_[defined] = value;
}

std::string_view Parser::alias(std::string_view name) const {
  const auto found = aliases_.find(name);
  return found == aliases_.end() ? std::string_view() : found->second;
}

Type Parser::type() {
  if (!accept_word("!neura.data")) return plain_type();
  saw_predicated_type = true;
  expect('<');
  const Type inner = plain_type();
  if (!accept(", i1>")) {
    expect(',');
    expect("i1");
    expect('>');
  }
  return inner;
}

Type Parser::plain_type() {
  if (accept_word("i32")) return Type::integer(32);
  if (accept_word("i1")) return Type::boolean();
  if (accept_word("i64")) return Type::integer(64);
  if (accept_word("f32")) return Type::floating(32);
  return other_type();
}

Type Parser::other_type() {
  const std::string_view text = type_text();
  const auto [entry, added] = types_.try_emplace(text);
  if (!added) {
    const std::string_view meaning = text[0] == '!' ? alias(text) : std::string_view();
    saw_predicated_type |= meaning.starts_with("!neura.data");
    count_expansion(text.data(), meaning.size());
    return entry->second;
  }
  if (text[0] == '!' && is_alias(text)) fail(text.data(), fmt::format("{} is not defined", text));
  std::string spelled = flatten(text);
  if (spelled.starts_with("memref") && spelled.find(',') == std::string::npos) {
    std::erase(spelled, ' ');
  }
  return entry->second = Type::parse(spelled);
}

std::string_view Parser::type_text() {
  const Mark start{next(), line()};
  if (*start.at == '!') {
    name('!', "a type");
  } else if (!is_builtin_type(word())) {
    go_to(start);
    expected("a type");
  }
  const Mark end = mark();
  if (peek() == '<') {
    group();
  } else {
    go_to(end);
  }
  return since(start.at);
}

void Parser::type_list(std::vector<Type>& types) {
  if (accept('(')) {
    list(')', [&] { types.push_back(type()); });
  } else {
    types.push_back(type());
  }
}

Attribute Parser::attribute(bool is_property) {
  Attribute entry{.is_property = is_property};
  const char* start = next();
  entry.name = *start == '"' ? string() : word();
  if (position() == start) expected("the name of an attribute");
  entry.whole = since(start);
  if (accept('=')) {
    entry.value = attribute_value();
    entry.whole = since(start);
  }
  return entry;
}

std::string_view Parser::attribute_value() {
  const char* start = next();
  Mark end;
  do {
    const char c = peek();
    if (is_digit(c) || c == '-') {
      digits();
    } else if (c == '@') {
      symbol();
    } else if (c == '#' || c == '!') {
      name(c, "an attribute");
    } else if (is_letter(c) || c == '"' || c == '(' || c == '[' || c == '{') {
      skip_token();
    } else {
      expected("the value of an attribute");
    }
    // The arguments of `loc(...)`, `dense<...>` and `distinct[0]<...>`.
    const bool takes_arguments = is_letter(c) || c == '#' || c == '!';
    for (end = mark(); takes_arguments && (peek() == '<' || peek() == '(' || peek() == '[');
         end = mark()) {
      group();
    }
  } while (accept("::") || accept(':') || accept("->"));
  go_to(end);
  return since(start);
}

std::string_view Parser::location_text() {
  const char* start = position();
  if (!accept_word("loc")) return {};
  if (peek() != '(') expected("'('");
  group();
  return since(start);
}

std::string_view Parser::digits() {
  const char* start = next();
  const char* end = start + (*start == '-' ? 1 : 0);
  if (!is_digit(*end)) expected("a number");
  while (is_word_char(*end) || ((*end == '+' || *end == '-') && (end[-1] | 32) == 'e')) ++end;
  go_to({end, line()});
  return since(start);
}

Immediate Parser::number() {
  if (accept_word("true")) return Immediate::of_boolean(true);
  if (accept_word("false")) return Immediate::of_boolean(false);
  const std::string_view text = digits();
  if (accept(':')) return convert(text, type());
  const bool has_point = text.find('.') != std::string_view::npos;
  return convert(text, has_point ? Type::floating(64) : Type::integer(64));
}

Immediate Parser::number_of(Type type) {
  if (type.is_boolean() && is_letter(peek())) return number();
  return convert(digits(), type);
}

Immediate Parser::convert(std::string_view digits, Type type) const {
  const bool negative = digits[0] == '-';
  const std::string_view magnitude = digits.substr(negative ? 1 : 0);
  const bool hex = magnitude.starts_with("0x");
  if (type.is_float() && !hex) {
    if (const auto value = to_number<double>(digits)) return Immediate::of_float(type, *value);
  } else if (const auto read = to_number<uint64_t>(magnitude.substr(hex ? 2 : 0), hex ? 16 : 10)) {
    const uint64_t bits = *read;
    const unsigned width = type.width();
    const bool fits =
        negative ? bits <= uint64_t{1} << (width - 1) : zero_extend(bits, width) == bits;
    if (fits && type.is_integer()) {
      return Immediate::of_integer(type, static_cast<int64_t>(negative ? 0 - bits : bits));
    }
    if (fits && type.is_float() && !negative) {
      return Immediate::of_float(type, width == 32
                                           ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                           : std::bit_cast<double>(bits));
    }
  }
  fail(digits.data(), type.is_number()
                          ? fmt::format("{:.40} is not a value of type {}", digits, type.text())
                          : fmt::format("graft cannot compute with {}", type.text()));
}

std::string_view Parser::string_value(const Attribute& attribute) {
  const Detour detour(*this, attribute);
  if (peek() != '"') expected(fmt::format("a string for {}", attribute.name));
  return string();
}

int64_t Parser::integer_value(const Attribute& attribute, int64_t lowest, int64_t highest) {
  const Detour detour(*this, attribute);
  const Immediate value = number();
  if (!value.type.is_integer() || value.integer() < lowest || value.integer() > highest) {
    fail(attribute.value.data(),
         fmt::format("{} must be an integer from {} to {}", attribute.name, lowest, highest));
  }
  return value.integer();
}

std::vector<int64_t> Parser::integers_value(const Attribute& attribute) {
  const Detour detour(*this, attribute);
  expect("array");
  expect('<');
  type();
  accept(':');
  std::vector<int64_t> values;
  list('>', [&] { values.push_back(integer()); });
  return values;
}

}  // namespace graft::mlir
