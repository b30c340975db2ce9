// From the text of LLVM functions to a Draft. Calls are inlined, and scalar locals become values.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/draft.h"
#include "frontend/globals.h"
#include "frontend/layout.h"
#include "frontend/llvm_syntax.h"
#include "frontend/places.h"

namespace graft::frontend {

class Translator {
 public:
  Translator(mlir::Parser& in, const mlir::Outline& outline, const mlir::FunctionOutline& kernel,
             const Source* original, Draft& draft);

  void run();

 private:
  /// One call of a function.
  struct Frame {
    const mlir::FunctionOutline& function;
    const std::vector<SourceBlock>& blocks;
    BlockId exit = 0;  // where a return goes; 0 in the kernel itself
    std::unordered_map<std::string_view, uint32_t> labels;
    std::vector<BlockId> starts;  // of each source block
    std::unordered_map<std::string_view, Value> values;
    /// Definitions that graft cannot translate, which matters only if they are used.
    std::unordered_map<std::string_view, std::string> refusals;
    /// The locals that are only loaded and stored whole, by their index in `held`.
    std::unordered_map<std::string_view, size_t> variables;
    std::vector<Value> held;  // what each of them holds at this point
  };

  // Control flow, in translator.cpp.
  void translate(const mlir::FunctionOutline& function, const std::vector<Value>& arguments,
                 BlockId exit);
  void find_variables();
  std::vector<uint32_t> order_blocks();
  void translate_block(uint32_t index);
  void translate_terminator();
  void translate_switch(Value selector);
  void branch_among(std::span<const std::pair<Edge, Value>> choices);
  Edge edge(const Jump& jump);
  bool is_dead_end(const Jump& jump);
  void inline_call();
  Value pass(const mlir::Parameter& parameter, Value argument);

  // Single instructions, in instructions.cpp.
  void translate_instruction();
  void translate_constant();
  void translate_global();
  void translate_local();
  void translate_address();
  void translate_load();
  void translate_store();
  void translate_table_op();
  Value add_array(OwnedArray array);

  Value value(const mlir::Use& use);
  Value operand(size_t index);
  Value pointer_operand(size_t index);
  void define(std::string_view name, Value value);
  void require_supported(Type type);
  [[noreturn]] void refuse(std::string_view message);

  mlir::Parser& in_;
  const mlir::FunctionOutline& kernel_;
  Draft& draft_;
  Graph& pool_;
  Places places_;
  Layouts layouts_;
  Globals globals_;
  std::unordered_map<std::string, const mlir::FunctionOutline*> functions_;
  std::map<const mlir::FunctionOutline*, std::vector<SourceBlock>> bodies_;
  std::vector<const mlir::FunctionOutline*> calls_;
  std::unordered_map<std::string, std::pair<Value, std::string>> global_addresses_;  // or why not
  uint64_t owned_bytes_ = 0;
  size_t locals_ = 0;
  size_t work_ = 0;

  Frame* frame_ = nullptr;
  const Instruction* now_ = nullptr;
};

/// Whether graft has values of this type.
constexpr bool is_supported(Type type) {
  return type.is_integer() || type.is_float() || type == Type::pointer();
}

/// Whether the op only informs the optimiser or the debugger.
bool is_hint(std::string_view name);

}  // namespace graft::frontend
