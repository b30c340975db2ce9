// The ops of MLIR's LLVM dialect, in their custom and generic spellings.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/statement.h"

namespace graft::frontend {

struct Jump {
  std::string_view label;
  std::vector<mlir::Use> passed;
};

struct Instruction {
  std::string_view name;  // such as llvm.add
  uint32_t line = 0;
  std::string_view location;
  std::string_view result;
  Type type;
  Type whole;  // of the first operand of a store, an insertvalue or an extractvalue
  bool is_volatile = false;
  bool is_atomic = false;
  std::vector<mlir::Use> operands;
  std::vector<Jump> jumps;  // the first of a switch is its default

  std::string word;  // the predicate of a compare, or the symbol of a call or an addressof
  /// The value of a constant, or the element type of a getelementptr or an alloca.
  std::string_view text;
  /// The cases of a switch, the position of a member, a mask, or the indices of a getelementptr,
  /// where kDynamicIndex stands for the next operand.
  std::vector<int64_t> numbers;
};

inline constexpr int64_t kDynamicIndex = INT32_MIN;

struct SourceBlock {
  mlir::Label label;
  std::vector<Instruction> instructions;
};

/// Reads ops up to and with the `}` of their region.
std::vector<SourceBlock> read_blocks(mlir::Parser& in);

}  // namespace graft::frontend
