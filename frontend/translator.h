// From the text of LLVM functions to a Draft. Calls are inlined, and scalar locals become values.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/draft.h"
#include "frontend/globals.h"
#include "frontend/layout.h"
#include "frontend/llvm_reader.h"
#include "frontend/llvm_syntax.h"
#include "frontend/places.h"

namespace graft::frontend {

class Translator {
 public:
  /// `imported` is null if the parser's text is the user's own.
  Translator(mlir::Parser& in, const mlir::Outline& outline, const mlir::FunctionOutline& kernel,
             const Imported* imported, Draft& draft);

  void run();

 private:
  /// The numbers and pointers of one value of LLVM's.
  using Parts = std::vector<Value>;

  /// One call of a function.
  struct Frame {
    const mlir::FunctionOutline& function;
    const std::vector<SourceBlock>& blocks;
    Type result;
    BlockId exit = 0;  // where a return goes; 0 in the kernel itself
    std::unordered_map<std::string_view, uint32_t> labels;
    std::vector<BlockId> starts;  // of each source block
    std::unordered_map<std::string_view, Parts> values;
    /// Definitions that graft cannot translate, which matters only if they are used.
    std::unordered_map<std::string_view, std::string> refusals;
    /// The locals that are only loaded and stored whole, by their index in `held`.
    std::unordered_map<std::string_view, size_t> variables;
    std::vector<Value> held;  // what each of them holds at this point
  };

  // The kernel's arguments, in signature.cpp.
  std::vector<Parts> bind_signature();
  std::vector<Parts> bind_parameters();
  std::vector<Parts> bind_memrefs(const std::vector<Type>& types);
  Value add_parameter(Type type, std::string pointee);
  [[noreturn]] void refuse_signature(std::string_view role, Type type);

  // Control flow, in translator.cpp.
  void translate(const mlir::FunctionOutline& function, const std::vector<Parts>& arguments,
                 Type result, BlockId exit);
  void find_variables();
  std::vector<uint32_t> order_blocks();
  void translate_block(uint32_t index);
  void translate_terminator();
  void translate_return();
  void translate_switch(Value selector);
  void branch_among(std::span<const std::pair<Edge, Value>> choices);
  Edge edge(const Jump& jump);
  bool is_dead_end(const Jump& jump);
  void translate_call();
  Value pass(const mlir::Parameter& parameter, Value argument);

  // Single instructions, in instructions.cpp.
  void translate_instruction();
  void translate_scalar(std::string_view name);
  void translate_constant();
  void translate_global();
  void translate_local();
  void translate_address();
  void note_stepped_type(Value base, Value address, const Layout& layout);
  void translate_load();
  void translate_store();
  std::vector<Leaf> accessed_leaves(Type type);
  void require_plain_access(Value pointer);
  void translate_table_op(std::string_view name);
  bool suits(const OpInfo& info, const Parts& operands, Type result) const;
  Value add_array(OwnedArray array);

  // Declared functions and intrinsics, in calls.cpp.
  void translate_declared_call();
  void translate_op_call(Op op);
  /// Returns whether the name is that of a function of <math.h>.
  bool translate_math(std::string_view name);
  void translate_overflow(std::string_view name);
  void translate_float_class();

  // Vectors, structs and arrays, in aggregates.cpp.
  std::vector<Leaf> leaves(Type type);
  void require_type(const Parts& parts, Type type, std::string_view otherwise);
  Parts zeros(Type type);
  Parts add_arguments(BlockId block, Type type);
  Parts repacked(const Parts& parts, Type type);
  void translate_aggregate_constant();
  void translate_member(bool inserts);
  void translate_element(bool inserts);
  void translate_shuffle();
  void translate_reduction(std::string_view kind);
  void translate_lanes(std::string_view name);

  const Parts& parts(const mlir::Use& use);
  /// A number or a pointer; of a vector, the present lane.
  Value operand(size_t index);
  Value pointer_operand(size_t index);
  void define(std::string_view name, Parts parts);
  void define(std::string_view name, Value value) { define(name, Parts{value}); }
  bool is_upstream() const { return imported_ != nullptr && imported_->upstream_parameters; }
  void require_supported(Type type);
  [[noreturn]] void refuse(std::string_view message);
  [[noreturn]] void refuse_op(std::string_view name);
  [[noreturn]] void refuse_operands();

  mlir::Parser& in_;
  const mlir::FunctionOutline& kernel_;
  const Imported* imported_;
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
  std::optional<size_t> lane_;  // while an op on vectors is translated
};

/// The message for a type that graft has no values of.
std::string cannot_compute(Type type);

/// Whether the op only informs the optimiser or the debugger.
bool is_hint(std::string_view name);

}  // namespace graft::frontend
