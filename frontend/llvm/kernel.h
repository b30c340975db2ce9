// The kernel as LLVM IR, and the steps that bring it down to what a graph can hold. main.cpp runs
// them in the order in which they stand here.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace graft::importer {

using namespace llvm;

/// For IR that states none: every number is aligned to its size, as on x86-64 and AArch64.
inline constexpr const char* kUsualLayout = "e-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// As Field and Record of interp/pointee.h, which this program does not link.
struct SourceField {
  uint64_t offset = 0;
  Type* type = nullptr;
  uint64_t count = 1;
  int target = -1;
};

struct SourceRecord {
  uint64_t size = 0;
  std::vector<SourceField> fields;

  /// The size of every field, if they have one size and no padding; otherwise 0.
  uint64_t cell_size() const;
  /// The type of those cells, which is a float only if all are; null if there is no one size.
  Type* cell() const;
};

struct SourceParameter {
  std::vector<SourceRecord> pointee;  // the first is its own; none if that is not known
  bool is_restricted = false;
  std::string access_type;
};

/// What a typed pointer of LLVM IR up to version 14 points to, behind so many further pointers.
struct TypedPointer {
  Type* element = nullptr;
  unsigned levels = 0;
};

struct IrKernel {
  std::unique_ptr<Module> module;
  std::vector<std::string> sources;                                         // their names
  std::map<std::pair<std::string, unsigned>, TypedPointer> typed_pointers;  // by function and place
  bool states_layout = false;

  bool is_from_c = false;        // and so not yet optimised
  bool is_from_memrefs = false;  // its buffers have become locals, which need no `free`
  std::set<std::string> ops;     // the user's, by name
  std::set<std::string> pure_ops;
  std::set<std::string> math_functions;

  Function* function = nullptr;
  std::string file;  // that its lines are lines of
  std::vector<SourceParameter> parameters;
  DenseMap<const Value*, std::vector<uint8_t>> initial_bytes;  // of locals; the rest are zero

  const DataLayout& layout() const { return module->getDataLayout(); }
  /// The innermost line of `file` that the instruction comes from; 0 if it has none.
  unsigned line_of(const Instruction& instruction) const;
  /// Ends the program with a message about the instruction, or without one about the kernel.
  [[noreturn]] void refuse(const Instruction* at, const Twine& message) const;
  /// Runs a pipeline of LLVM's passes, written as for `opt -passes`.
  void run_passes(const char* pipeline) const;
  /// Those of one kind, in a list that stays good while instructions are added.
  template <typename Kind = Instruction>
  std::vector<Kind*> all_instructions() const {
    std::vector<Kind*> all;
    for (Instruction& instruction : instructions(*function)) {
      if (auto* found = dyn_cast<Kind>(&instruction)) all.push_back(found);
    }
    return all;
  }
};

/// Inserts before an instruction and at its line, and folds what needs no new instruction.
class Inserter : public IRBuilder<InstSimplifyFolder> {
 public:
  explicit Inserter(Instruction* before)
      : IRBuilder(before->getContext(), InstSimplifyFolder(before->getDataLayout())) {
    SetInsertPoint(before);
  }

  Value* at_byte(Value* base, uint64_t offset) {
    return offset == 0 ? base : CreatePtrAdd(base, getInt64(offset));
  }
  /// The bits of a number from `first` on, as this type.
  Value* bits_of(Value* number, unsigned first, Type* type);
  /// The bits of these numbers as one, the first lowest.
  Value* joined(ArrayRef<Value*> numbers);
  /// An op of graft's that LLVM has no instruction for.
  Value* op(StringRef name, Type* type, ArrayRef<Value*> operands);
};

/// The attribute of the functions that `Inserter::op` calls, which holds the op's name.
inline constexpr const char* kOpAttribute = "graft-op";

[[noreturn]] void fail(const Twine& message);
/// Without C++'s mangling and parameters.
std::string plain_name(StringRef symbol);
std::string text_of(const Type* type);
/// Whether graft has values of this type, and the bytes that one takes.
bool is_scalar(const Type* type);
uint64_t size_of(const Type* type);
void replace(Instruction* old, Value* with);

/// The sources, linked. For each the input has its name, a NUL, its size, a NUL, and its IR.
IrKernel link_sources(StringRef input, LLVMContext& context);

/// Drops all that the kernel cannot reach. Constructors stay if they touch its variables.
void isolate(IrKernel& kernel);
/// Makes each path that cannot return, such as one that calls `exit`, a call of `llvm.trap`.
void cut_dead_ends(Function& function);
/// Fills in `parameters`, from debug information or else from typed pointers.
void read_parameters(IrKernel& kernel);
/// Optimises C, and leaves no calls but those of intrinsics, ops and <math.h>.
void optimize_and_inline(IrKernel& kernel);
/// Fills in the access types, which need the tags that the later steps lose.
void find_access_types(IrKernel& kernel);
/// Drops what only informs an optimiser, and refuses atomic and volatile accesses.
void drop_hints(IrKernel& kernel);
/// Replaces vectors, structs, arrays and wide integers by their numbers and pointers.
void split_values(IrKernel& kernel);
/// Expands the intrinsics that graft has no op for, where plainer instructions will do.
void lower_intrinsics(IrKernel& kernel);
/// Gives loops that step pointers, or that count down to zero, one index that counts up.
void index_loops(IrKernel& kernel);
/// Undoes LLVM's merging of stores to different arrays into one through a chosen pointer.
void separate_stores(IrKernel& kernel);
/// Leaves only `br` and `ret`. A trap becomes a store to null.
void lower_control(IrKernel& kernel);
/// Checks the kernel's own arrays, and gives those that start with pointers their stores.
void prepare_arrays(IrKernel& kernel);
/// Splits the wide loads and stores with which clang copies small structs into their fields.
void split_wide_accesses(IrKernel& kernel);
/// Turns memset, memcpy and memmove into initial values, stores or loops.
void expand_transfers(IrKernel& kernel);
/// The nodes of its control-flow graph. frontend/listing.cpp reads them.
json::Object write_listing(IrKernel& kernel);

/// Of a kernel that is only isolated: its native program, with these globals in the image.
json::Object write_harness(IrKernel& kernel, const std::set<std::string>& seen_globals);

/// The fields of one of LLVM's own types; none if it may have padding that looks like a field.
SourceRecord record_of(Type* type, const DataLayout& layout);
/// Whether the debug information says that the variable holds truth values.
bool holds_booleans(const GlobalVariable& variable);
/// The bytes of a global, or of a local, whose size must be fixed.
uint64_t array_size(const IrKernel& kernel, const Value* array);
/// What a constant holds, perhaps less zeros at its end. Its pointers are left zero.
std::vector<uint8_t> bytes_of(const Constant* value, const DataLayout& layout);
/// A global or a local, for the listing. As bytes if there is no element type, or if it leaves a
/// rest.
json::Object describe_array(const IrKernel& kernel, const Value* array, Type* element);
/// One global with its shape, for a graph file that names it.
json::Object describe_global(IrKernel& kernel, StringRef symbol);
/// The functions and variables that these refer to, directly or not, and themselves.
SmallPtrSet<const Value*, 32> reachable_from(ArrayRef<const Value*> roots,
                                             const Value* not_entered = nullptr);
/// Links runtime.ll or native_main.ll, which the build makes of the C files here.
void link_built_in(Module& module, StringRef file, bool only_needed);
/// Whether runtime.c has this function of the C library.
bool is_in_runtime(const Function& declaration);

// Integers of more than 64 bits. LLVM takes these apart only in its code generators, not in IR.

/// The numbers and pointers of one value. Those of a wide integer are its words, the lowest first,
/// and the last has the bits that are left.
using Pieces = SmallVector<Value*, 4>;

inline constexpr unsigned kMaxIntegerBits = 256;  // the overflow test of a 128-bit product

bool is_wide(const Type* type);

/// Rewrites the intrinsics on wide integers as plain instructions on them.
void expand_wide_intrinsics(IrKernel& kernel);

/// The result of an instruction from the pieces of its operands; none if there is no way.
Pieces compute_in_words(Instruction* instruction, ArrayRef<Pieces> operands);

}  // namespace graft::importer
