// The lines that messages and reports give to the ops of LLVM-dialect text.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "dialect/outline.h"
#include "frontend/llvm_syntax.h"

namespace graft::frontend {

class Places {
 public:
  /// `original` is the file that tools made the parser's text from, if they did. Lines are then
  /// those of its debug locations, and otherwise those of the text itself.
  Places(mlir::Parser& in, const mlir::FunctionOutline& kernel, const Source* original);

  const std::string& file() const { return file_; }
  uint32_t kernel_line() const { return kernel_line_; }
  /// 0 if it is not known.
  uint32_t line_of(const Instruction& instruction);

  /// `nearby_line` stands in if the op has no line of its own.
  [[noreturn]] void refuse(const Instruction& instruction, uint32_t nearby_line,
                           std::string_view message);
  [[noreturn]] void refuse_kernel(std::string_view message) const;

 private:
  uint32_t line_in(std::string_view location, int depth);
  [[noreturn]] void fail(uint32_t line, std::string_view message) const;

  mlir::Parser& in_;
  const mlir::FunctionOutline& kernel_;
  const Source* original_;
  std::string file_;
  uint32_t kernel_line_ = 0;
  std::unordered_map<std::string_view, uint32_t> alias_lines_;
};

}  // namespace graft::frontend
