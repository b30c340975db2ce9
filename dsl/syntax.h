#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace graft {

/// A node of a rule file's syntax tree. The comments give its children.
struct Syntax {
  enum class Kind : uint8_t {
    file,        // declarations
    version,     // number
    import,      // name or string
    op,          // call, results, and a value or a side
    pattern,     // call, results, then values or sides
    function,    // call, value
    results,     // names
    numbers,     // name, type, numbers
    property,    // name
    fuse,        // names
    helper,      // typed call, or as an op with a value
    op_class,    // name, then names or properties
    table,       // name, strings in pairs
    phase,       // name, options, then rules, examples and forbids
    option,      // word, perhaps a name
    rule,        // name, side, side
    inexact,     // rule
    example,     // name, side, perhaps a side
    forbid,      // names
    use,         // name
    side,        // statements, or values that get no name
    if_,         // value
    unless,      // assignment or value
    let,         // target, value
    assignment,  // targets, value
    name,
    word,
    number,
    string,
    wire,       // name
    immediate,  // name or number
    computed,   // value
    call,       // name, values
    prev,       // value
    unshared,   // value
    unary,      // word, value
    branches,   // value, value: the `? a : b` that ends a chain
    typed,      // value, name or call
    spread,     // value, word
    chain,      // values with a word between each two, and perhaps branches
  };

  Kind kind = Kind::file;
  std::string_view text;
  size_t offset = 0;
  std::vector<Syntax> children;

  const Syntax& operator[](size_t index) const { return children[index]; }
};

inline constexpr size_t kMaxRuleNesting = 32;

/// Skipping an example looks only for its closing brace, so it must hold no other.
enum class Examples : uint8_t { skip, read };

/// The tree points into the source's text.
Syntax parse_syntax(const Source& source, Examples examples = Examples::read);

}  // namespace graft
