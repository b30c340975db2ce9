#include "frontend/globals.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>

#include "frontend/llvm_syntax.h"

namespace graft::frontend {
namespace {

using mlir::Parser;

constexpr uint64_t kMaxInitialWork = 4 * kMaxOwnedBytes;

/// Writes a global's value as bytes.
class Initializer {
 public:
  Initializer(Parser& in, Globals::Result& result)
      : in_(in), bytes_(result.array.initial), refusal_(result.refusal) {}

  void write_attribute(std::string_view text, const Layout& layout, uint64_t offset) {
    const Parser::Detour detour(in_, mlir::Attribute{"value", text, text});
    spend(text.size());
    if (in_.peek() == '"') return write_bytes(mlir::unescape(in_.string()), layout, offset);
    if (!in_.accept_word("dense")) return write_list(layout, offset);
    in_.expect('<');
    if (in_.peek() == '"') return write_bytes(from_hex(in_.string()), layout, offset);
    if (in_.peek() == '[') return write_list(layout, offset);
    if (in_.peek() != '>') write_everywhere(layout, offset);
  }

  void write_region(const Layout& layout) {
    const std::vector<SourceBlock> blocks = read_blocks(in_);
    for (const Instruction& instruction : blocks[0].instructions) {
      if (instruction.name == "llvm.return" && instruction.operands.size() == 1) {
        return write_value(instruction.operands[0], layout, 0);
      }
      definitions_.emplace(instruction.result, &instruction);
    }
    refusal_ = "has no value";
  }

 private:
  void spend(uint64_t work) {
    if ((work_ += work + 1) > kMaxInitialWork) in_.fail(in_.position(), "this value is too large");
  }

  void put(uint64_t offset, uint64_t bits, uint64_t size) {
    if (bits != 0 && bytes_.size() < offset + size) bytes_.resize(offset + size);
    for (uint64_t i = 0; i < size && offset + i < bytes_.size(); ++i) {
      bytes_[offset + i] = static_cast<uint8_t>(bits >> (8 * i));
    }
  }

  void clear(uint64_t offset, uint64_t size) {
    for (uint64_t at = offset; at < std::min<uint64_t>(offset + size, bytes_.size()); ++at) {
      bytes_[at] = 0;
      ++work_;
    }
  }

  std::string from_hex(std::string_view text) const {
    std::string bytes;
    for (size_t i = 2; i + 1 < text.size(); i += 2) {
      uint8_t byte = 0;
      if (std::from_chars(&text[i], &text[i] + 2, byte, 16).ptr != &text[i] + 2) {
        in_.fail(&text[i], "expected hexadecimal digits");
      }
      bytes += static_cast<char>(byte);
    }
    return bytes;
  }

  void write_bytes(std::string_view bytes, const Layout& layout, uint64_t offset) {
    if (bytes.size() != layout.size) in_.fail(in_.position(), "these bytes do not fill their type");
    for (const char byte : bytes) put(offset++, static_cast<uint8_t>(byte), 1);
  }

  uint64_t read_bits(Type type) {
    if (!type.is_integer() && !type.is_float()) {
      refusal_ = fmt::format("holds {}, which graft cannot compute with", type.text());
      in_.attribute_value();
      return 0;
    }
    const Immediate number = in_.number_of(type);
    if (in_.accept(':')) in_.type();
    if (type != Type::floating(32)) return zero_extend(number.bits, type.width());
    return std::bit_cast<uint32_t>(static_cast<float>(number.floating()));
  }

  void write_list(const Layout& layout, uint64_t offset) {
    if (!layout.scalar.is_none())
      return put(offset, read_bits(layout.scalar), std::min<uint64_t>(layout.size, 8));
    int64_t index = 0;
    in_.expect('[');
    in_.list(']', [&] {
      const Layout::Field part = layout.part(index++);
      if (part.layout == nullptr) in_.fail(in_.next(), "there are more values than the type holds");
      write_list(*part.layout, offset + part.offset);
    });
  }

  void write_everywhere(const Layout& layout, uint64_t offset) {
    const Layout* element = &layout;
    while (element->element != nullptr) element = element->element;
    const uint64_t bits = read_bits(element->scalar);
    if (bits == 0) return clear(offset, layout.size);
    spend(layout.size);
    for (uint64_t at = 0; at < layout.size; at += element->size)
      put(offset + at, bits, element->size);
  }

  const Instruction& definition(const mlir::Use& use) {
    const auto found = definitions_.find(use.name);
    if (found == definitions_.end() || found->second->name.data() > use.name.data()) {
      in_.fail(use.name.data(), fmt::format("{} is not defined", use.name));
    }
    spend(16);
    return *found->second;
  }

  /// Each level of the recursion goes one level into the type.
  void write_value(const mlir::Use& use, const Layout& layout, uint64_t offset) {
    std::vector<const Instruction*> insertions;
    const Instruction* start = &definition(use);
    for (; start->name == "llvm.insertvalue" && start->operands.size() == 2;
         start = &definition(start->operands[0])) {
      if (!insertions.empty() && start >= insertions.back())
        in_.fail(use.name.data(), "this value contains itself");
      insertions.push_back(start);
    }
    if (start->name == "llvm.mlir.constant" && !start->text.empty()) {
      write_attribute(start->text, layout, offset);
    } else if (start->name == "llvm.mlir.undef" ||
               ((start->name == "llvm.mlir.zero" || start->name == "llvm.mlir.poison") &&
                !has_pointer(layout))) {
      clear(offset, layout.size);
    } else {
      refusal_ = "holds pointers, and graft's arrays start with numbers only";
    }
    for (auto each = insertions.rbegin(); each != insertions.rend(); ++each) {
      Layout::Field part{offset, &layout};
      for (const int64_t index : (*each)->numbers) {
        const Layout::Field inner = part.layout->part(index);
        part = {part.offset + inner.offset, inner.layout};
        if (part.layout == nullptr) break;
      }
      if (part.layout == nullptr || (*each)->numbers.empty()) {
        in_.fail((*each)->name.data(), "the type has no such position");
      }
      write_value((*each)->operands[1], *part.layout, part.offset);
    }
  }

  bool has_pointer(const Layout& layout) {
    spend(0);
    if (layout.element != nullptr) return has_pointer(*layout.element);
    for (const Layout::Field& field : layout.fields) {
      if (has_pointer(*field.layout)) return true;
    }
    return layout.scalar.is_address();
  }

  Parser& in_;
  std::vector<uint8_t>& bytes_;
  std::string& refusal_;
  std::unordered_map<std::string_view, const Instruction*> definitions_;
  uint64_t work_ = 0;
};

}  // namespace

std::vector<uint8_t> constant_bytes(Parser& in, std::string_view value, const Layout& layout) {
  Globals::Result result;
  Initializer(in, result).write_attribute(value, layout, 0);
  return result.array.initial;
}

Globals::Globals(Parser& in, const mlir::Outline& outline, Layouts& layouts)
    : in_(in), layouts_(layouts) {
  for (const mlir::Scanner::Mark start : outline.globals) {
    in.go_to(start);
    in.skip_token();
    *start.at == '"' ? read_generic() : read_custom();
  }
  find_constructed(outline);
}

void Globals::find_constructed(const mlir::Outline& outline) {
  std::vector<std::string_view> pending;
  for (const mlir::Scanner::Mark start : outline.constructors) {
    in_.go_to(start);
    while (in_.peek() != '{') in_.skip_token();
    pending.push_back(in_.group());
  }
  if (pending.empty()) return;
  std::unordered_map<std::string, std::string_view> texts;
  for (const mlir::FunctionOutline& function : outline.functions)
    texts[function.name] = function.text;
  while (!pending.empty()) {
    const std::string_view text = pending.back();
    pending.pop_back();
    for (in_.go_to({text.data()}); in_.next() < text.data() + text.size();) {
      if (in_.peek() != '@') {
        if (!in_.accept('(') && !in_.accept('[') && !in_.accept('{')) in_.skip_token();
      } else if (const auto [symbol, added] = constructed_.insert(in_.symbol()); added) {
        if (texts.contains(*symbol)) pending.push_back(texts[*symbol]);
      }
    }
  }
}

/// `private constant @name(value) {...} : type { ops }`. A string's type is left out.
void Globals::read_custom() {
  Declaration found;
  while (mlir::is_letter(in_.peek())) found.is_constant |= in_.word() == "constant";
  const std::string symbol = in_.symbol();
  in_.expect('(');
  if (in_.peek() != ')') found.value = in_.attribute_value();
  in_.expect(')');
  if (in_.accept_word("comdat")) in_.group();
  if (in_.peek() == '{') in_.group();
  if (in_.accept(':')) {
    const char* start = in_.next();
    in_.type();
    found.type = in_.since(start);
    if (in_.accept('{')) found.region = in_.mark();
  }
  declarations_[symbol] = found;
}

void Globals::read_generic() {
  Declaration found;
  mlir::Attributes attributes;
  const char* start = in_.group().data();
  if (in_.accept('<')) {
    in_.attributes(attributes);
    in_.expect('>');
  }
  in_.expect('(');
  in_.expect('{');
  if (in_.peek() != '}') found.region = in_.mark();
  const mlir::Attribute* symbol = find_attribute(attributes, "sym_name");
  const mlir::Attribute* type = find_attribute(attributes, "global_type");
  if (symbol == nullptr || type == nullptr)
    in_.fail(start, "a global needs sym_name and global_type");
  if (const mlir::Attribute* value = find_attribute(attributes, "value"))
    found.value = value->value;
  found.type = type->value;
  found.is_constant = find_attribute(attributes, "constant") != nullptr;
  declarations_[mlir::unescape(in_.string_value(*symbol))] = found;
}

Globals::Result Globals::read(const std::string& symbol) {
  Result result{{.name = symbol}};
  const auto found = declarations_.find(symbol);
  if (found == declarations_.end()) return {{}, "is not a variable that this file defines"};
  const Declaration& declaration = found->second;
  if (declaration.value.empty() && declaration.region.at == nullptr) {
    return {{}, "is declared but not defined in this file; define it, or pass it as an argument"};
  }
  if (!declaration.is_constant && constructed_.contains(symbol)) {
    return {{},
            "is set by code that runs before main; make it constexpr, or pass it as an argument"};
  }
  Layout text;
  if (declaration.type.empty() && !declaration.value.empty()) {
    text.size =
        mlir::unescape(in_.string_value({"value", declaration.value, declaration.value})).size();
  }
  const Layout& layout = declaration.type.empty() ? text : layouts_.of(declaration.type);
  if (!declaration.type.empty()) result.layout = &layout;
  result.array.size = layout.size;
  result.array.is_constant = declaration.is_constant;
  if (layout.size > kMaxOwnedBytes) return {{}, "is larger than the limit of 64 MiB"};
  Initializer initializer(in_, result);
  if (!declaration.value.empty()) {
    initializer.write_attribute(declaration.value, layout, 0);
  } else {
    in_.go_to(declaration.region);
    initializer.write_region(layout);
  }
  return result;
}

}  // namespace graft::frontend
