#include "rtl/verilog_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "engine/graph/type.h"
#include "support/embedded.h"

namespace graft {
std::span<const EmbeddedFile> shipped_verilog();
}

#include "support/text.h"

namespace graft::rtl {
namespace {

constexpr size_t kLineLength = 100;

const Port* find_port(const std::vector<Port>& ports, std::string_view name) {
  const auto found = std::ranges::find(ports, name, &Port::name);
  return found == ports.end() ? nullptr : &*found;
}

std::string by_name(const Connections& connections) {
  std::string text;
  for (const auto& [name, expression] : connections) {
    text += fmt::format("{}.{}", text.empty() ? "" : ", ",
                        name == "*" ? name : name + '(' + expression + ')');
  }
  return text;
}

void collect(std::string_view name, const Library& generated, Library& found) {
  if (!name.starts_with("graft_") || found.contains(name)) return;
  const auto own = generated.find(name);
  const std::string_view text =
      own != generated.end() ? own->second : shipped_text(fmt::format("{}.sv", name));
  if (text.empty()) return;
  found.emplace(name, text);
  for (const std::string_view word : identifiers(text)) collect(word, generated, found);
}

}  // namespace

const Port* Cell::input(std::string_view name) const { return find_port(inputs, name); }
const Port* Cell::output(std::string_view name) const { return find_port(outputs, name); }

int index_bits(size_t count) { return count > 1 ? static_cast<int>(std::bit_width(count - 1)) : 1; }

std::string literal(int bits, int64_t value) {
  const uint64_t pattern = zero_extend(static_cast<uint64_t>(value), static_cast<unsigned>(bits));
  if (bits == 1) return fmt::format("1'b{}", pattern);
  constexpr int64_t kSmall = 1 << 12;
  if (value <= -kSmall || value >= kSmall) return fmt::format("{}'h{:x}", bits, pattern);
  return fmt::format("{}{}'d{}", value < 0 ? "-" : "", bits, std::abs(value));
}

std::string resized(int bits, std::string_view expression) {
  return fmt::format("{}'({})", bits, expression);
}

std::string slice(std::string_view name, int at, int bits) {
  return bits == 1 ? fmt::format("{}[{}]", name, at) : fmt::format("{}[{}+:{}]", name, at, bits);
}

std::string concatenation(std::span<const std::string> items) {
  if (items.size() == 1) return items[0];
  return fmt::format("{{{}}}", fmt::join(items.rbegin(), items.rend(), ", "));
}

std::string declaration(std::string_view kind, const Port& port) {
  if (port.bits == 1) return fmt::format("{} {}", kind, port.name);
  return fmt::format("{} [{}:0] {}", kind, port.bits - 1, port.name);
}

std::string module_header(const Cell& cell) {
  std::vector<std::string> ports;
  for (const Port& port : cell.inputs) ports.push_back(declaration("    input  logic", port));
  for (const Port& port : cell.outputs) ports.push_back(declaration("    output logic", port));
  return fmt::format("module {} (\n{}\n);\n", cell.module, fmt::join(ports, ",\n"));
}

std::string instance(const Cell& cell, std::string_view name, const Connections& ports) {
  const std::string parameters =
      cell.parameters.empty() ? "" : fmt::format(" #({})", by_name(cell.parameters));
  return wrapped(fmt::format("  {}{} {} ({});", cell.module, parameters, name, by_name(ports)),
                 "      ");
}

std::string wrapped(std::string_view line, std::string_view indent) {
  std::string text;
  for (size_t room = kLineLength; line.size() > room; room = kLineLength - indent.size()) {
    // The best place is after an item of a list, outside its own brackets.
    size_t cut = line.rfind(' ', room);
    for (const std::string_view mark : {", ", ": ", "}, ", "), "}) {
      const size_t at = line.rfind(mark, room + 1 - mark.size());
      if (at != std::string_view::npos && at > room / 2) cut = at + mark.size() - 1;
    }
    if (cut == std::string_view::npos || cut < line.find_first_not_of(' ')) break;
    text += fmt::format("{}\n{}", line.substr(0, cut), indent);
    line.remove_prefix(cut + 1);
  }
  return fmt::format("{}{}\n", text, line);
}

std::vector<std::string_view> identifiers(std::string_view text) {
  const auto in_word = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  std::vector<std::string_view> words;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) == "//") at = std::min(text.find('\n', at), text.size() - 1);
    const size_t start = at;
    while (at < text.size() && in_word(text[at])) ++at;
    const bool in_literal = start > 0 && text[start - 1] == '\'';
    if (at > start && !in_literal && !std::isdigit(static_cast<unsigned char>(text[start]))) {
      words.push_back(text.substr(start, at - start));
    }
  }
  return words;
}

std::string_view shipped_text(std::string_view name) {
  const auto files = shipped_verilog();
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  return found == files.end() ? std::string_view() : found->text;
}

std::string filled(std::string_view name, const Connections& marks) {
  std::string text(shipped_text(name));
  for (const auto& [mark, value] : marks) boost::replace_all(text, '@' + mark + '@', value);
  return text;
}

std::vector<File> files_below(const std::string& top, const Library& generated) {
  Library found;
  collect(top, generated, found);
  std::vector<File> files;
  for (auto& [name, text] : found) files.push_back({name + ".sv", std::move(text)});
  return files;
}

std::string fingerprint(std::span<const File> files) {
  std::string all;
  for (const File& file : files) all += file.text;
  return text_hash(all);
}

}  // namespace graft::rtl
