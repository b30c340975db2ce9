#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/graph/value.h"

namespace graft::mlir {

inline constexpr uint32_t kNoMove = UINT32_MAX;

/// What a name such as %3 stands for.
struct Binding {
  Value value;
  uint32_t count = 1;       // of results; the further ones are the nodes that follow
  uint32_t move = kNoMove;  // in mapped form, the data_mov that the value came through
};

/// The names of one function. MLIR numbers most values, so those need no hashing.
class ValueNames {
 public:
  ValueNames();
  ~ValueNames();

  void reserve(size_t count);
  const Binding* find(std::string_view name) const;
  /// False if the name is taken.
  bool add(std::string_view name, Binding binding);

 private:
  struct Table;

  std::vector<Binding> numbered_;
  std::unique_ptr<Table> others_;
  size_t count_ = 0;
  bool has_far_numbers_ = false;  // in `others_`
};

}  // namespace graft::mlir
