// The pieces of text that generated Verilog is made of, and the hand-written modules.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "support/output.h"

namespace graft::rtl {

using File = TextFile;

struct Port {
  std::string name;
  int bits = 1;
  std::string idle;  // what it must be while nothing uses it; empty if anything will do
};

/// Pairs of a port or parameter and an expression.
using Connections = std::vector<std::pair<std::string, std::string>>;

/// A module as those that instantiate it see it.
struct Cell {
  std::string module;
  Connections parameters;
  std::vector<Port> inputs;
  std::vector<Port> outputs;

  const Port* input(std::string_view name) const;
  const Port* output(std::string_view name) const;
};

struct Module {
  Cell cell;
  std::string text;
};

/// The bits of an index among so many things; at least one.
int index_bits(size_t count);
std::string literal(int bits, int64_t value);
/// An expression cut or zero-extended to so many bits.
std::string resized(int bits, std::string_view expression);
/// `name[at+:bits]`.
std::string slice(std::string_view name, int at, int bits);
/// `{c, b, a}` for the items a, b, c, so that the first is the lowest.
std::string concatenation(std::span<const std::string> items);
/// "wire [3:0] name" and the like.
std::string declaration(std::string_view kind, const Port& port);
std::string module_header(const Cell& cell);
std::string instance(const Cell& cell, std::string_view name, const Connections& ports);
/// Breaks a line at its spaces, and starts each further line with `indent`.
std::string wrapped(std::string_view line, std::string_view indent);
/// The identifiers in the text, as views of it.
std::vector<std::string_view> identifiers(std::string_view text);

/// A file below rtl/verilog/, by its name alone.
std::string_view shipped_text(std::string_view name);

/// Such a file, with each `@MARK@` replaced.
std::string filled(std::string_view name, const Connections& marks);

/// Module texts by name.
using Library = std::map<std::string, std::string, std::less<>>;

/// The module and all that it instantiates, from `generated` or else hand-written, sorted by name.
std::vector<File> files_below(const std::string& top, const Library& generated);
/// A hash of the files, as 16 hexadecimal digits.
std::string fingerprint(std::span<const File> files);

}  // namespace graft::rtl
