// Where LLVM's types put their parts in memory, on a 64-bit little-endian machine.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/mlir/parser.h"

namespace graft::frontend {

struct Layout {
  struct Field {
    uint64_t offset = 0;
    const Layout* layout = nullptr;
  };

  uint64_t size = 0;
  uint64_t alignment = 1;
  Type scalar;                      // none for an array or a struct
  const Layout* element = nullptr;  // of an array
  uint64_t count = 0;
  Type leaf;                  // of all its numbers if they have one size; a float only if all are
  std::vector<Field> fields;  // of a struct

  /// An element or a field; without a layout if there is no such part.
  Field part(int64_t index) const;
};

/// The bytes that a number or a pointer takes in memory.
uint64_t size_of(Type type);

class Layouts {
 public:
  explicit Layouts(mlir::Parser& in) : in_(in) {}

  /// `text` is a type in the parser's source.
  const Layout& of(std::string_view text);

 private:
  const Layout& read(size_t depth);
  Layout read_array(size_t depth);
  Layout read_struct(size_t depth);
  Layout read_scalar();

  mlir::Parser& in_;
  std::unordered_map<std::string_view, Layout> known_;
};

}  // namespace graft::frontend
