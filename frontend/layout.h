// Where LLVM's types put their parts in memory, on a 64-bit little-endian machine.
#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dialect/parser.h"

namespace graft::frontend {

inline constexpr uint64_t kMaxLeaves = 256;  // of a value

/// A number or a pointer within a larger value.
struct Leaf {
  uint64_t offset = 0;
  Type type;
};

/// Whether graft has values of this type.
constexpr bool is_supported(Type type) {
  return type.is_integer() || type.is_float() || type == Type::pointer();
}

struct Layout {
  struct Field {
    uint64_t offset = 0;
    const Layout* layout = nullptr;
  };

  uint64_t size = 0;
  uint64_t alignment = 1;
  Type scalar;                      // none for an array or a struct
  const Layout* element = nullptr;  // of an array or a vector
  uint64_t count = 0;
  Type leaf;                  // of all its numbers if they have one size; a float only if all are
  std::vector<Field> fields;  // of a struct
  uint64_t leaf_count = 1;    // of its numbers and pointers; exact up to kMaxLeaves

  /// An element or a field; without a layout if there is no such part.
  Field part(int64_t index) const;
};

/// The bytes that a number or a pointer takes in memory.
uint64_t size_of(Type type);

/// The line of MLIR text that states the target's data layout; empty if there is none.
std::string_view data_layout_in(std::string_view text);

class Layouts {
 public:
  explicit Layouts(mlir::Parser& in);

  /// `text` is a type in the parser's source.
  const Layout& of(std::string_view text);
  const Layout& of(Type type);
  /// The parts of a value of this type; none if graft cannot hold them all.
  std::vector<Leaf> leaves(Type type);
  static std::vector<Leaf> leaves(const Layout& layout);

 private:
  const Layout& read(mlir::Parser& in, size_t depth);
  Layout read_array(mlir::Parser& in, size_t depth);
  Layout read_vector(mlir::Parser& in, size_t depth);
  Layout read_struct(mlir::Parser& in, size_t depth);
  Layout read_scalar(mlir::Parser& in) const;

  mlir::Parser& source_;
  uint64_t i128_alignment_ = 16;
  std::deque<Source> spellings_;  // of the types that were asked for without a place in the source
  std::unordered_map<std::string_view, Layout> known_;
};

}  // namespace graft::frontend
