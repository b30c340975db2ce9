// What a pointer argument points to, as its source declares it. Graph::pointees holds it as text:
// the type of a number, or else a list of records. A struct of an int and a pointer to floats
// is "16: 0 i32, 8 *1; 4: 0 f32". docs/c-input.md describes the spelling.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/type.h"

namespace graft {

/// One or more numbers or pointers of one type, side by side.
struct Field {
  uint64_t offset = 0;
  Type type;
  uint64_t count = 1;
  int target = -1;  // of a pointer: the record that it points to, or -1 if that is not known
};

/// An element of an array: a number, a pointer, or a struct with its nesting taken away.
struct Record {
  uint64_t size = 0;
  std::vector<Field> fields;  // by offset

  static Record of(Type type, int target = -1);
  /// Appends `count` copies of `part` from `offset` on. Fails if they overlap what is there, or if
  /// the record gets more than a few thousand fields.
  [[nodiscard]] bool append(const Record& part, uint64_t offset, uint64_t count = 1);

  uint64_t value_count() const;
  bool has_pointers() const;
  /// The size of every field, if they have one size and no padding; otherwise 0.
  unsigned cell_size() const;
};

struct Pointee {
  std::vector<Record> records;  // the first is the argument's own; none if that is not known

  /// Throws an Error if the text is neither empty, a number's type nor a list of records.
  static Pointee parse(std::string_view text);
  std::string text() const;

  /// The type of the elements, if they are plain numbers of one type.
  Type number_type() const;
  /// Whether they are known to be structs or pointers instead.
  bool has_fields() const { return !records.empty() && number_type().is_none(); }
  bool has_pointers() const { return !records.empty() && records[0].has_pointers(); }
};

/// An argument that a run may leave out, since it is the size of a dimension of an array argument.
/// Its entry in Graph::pointees reads "size 0 of 2: ?x6". With "half 0 of 2" or "half 1 of 2" it
/// is instead the low or the high 32 bits of an earlier integer argument.
struct Extent {
  size_t dimension = 0;
  size_t array = 0;
  std::vector<int64_t> shape;  // of that array, with -1 for each size that is not fixed

  bool is_half() const { return shape.empty(); }
  static std::optional<Extent> parse(std::string_view text);
  std::string text() const;
};

/// What one array holds: as its source declares, or else as the graph's loads and stores show.
struct ElementUse {
  std::vector<Type> types;       // the narrowest first, and one for each width
  bool may_hold_floats = false;  // although its type is an integer: it is only copied, or mixed
  bool zero_extended = false;
  bool sign_extended = false;
  bool is_written = false;      // or can be
  bool gets_addresses = false;  // a store can put one there
  Pointee pointee;              // of an argument

  Type narrowest() const { return types.empty() ? Type() : types.front(); }
};

/// One entry for each argument, then for each global, then for each of `allocas`.
std::vector<ElementUse> infer_elements(const Graph& graph, std::span<const NodeId> allocas);

}  // namespace graft
