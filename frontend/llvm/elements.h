// LLVM's pointers have no element type, and Neura's gep steps by elements. This finds them again,
// from the declared types of arguments, and from the loads and stores through all the pointers that
// can point into the same arrays.
#pragma once

#include "frontend/llvm/kernel.h"

namespace graft::importer {

struct Elements {
  Type* type = nullptr;       // of the narrowest access; a float only if all of that size are
  bool is_mixed = false;      // accesses differ in size
  bool has_numbers = false;   // among what is loaded and stored
  bool has_pointers = false;  // likewise
  bool has_argument = false;
  bool is_guessed = false;         // the source does not say what the elements of some argument are
  Type* declared = nullptr;        // the widest that the types of its addresses name
  Type* in_source = nullptr;       // the elements of its arguments, where the source says
  bool has_mixed_structs = false;  // some address has the type of a struct of several sizes

  /// The size of an element; 0 if the accesses give no single size.
  uint64_t stride() const { return type == nullptr || is_mixed ? 0 : size_of(type); }
  void note_access(Type* accessed);
  void note_declared(Type* named);
};

class ElementFinder {
 public:
  explicit ElementFinder(const IrKernel& kernel);

  Elements& behind(const void* pointer) { return elements_[root(pointer)]; }
  /// Of the arrays that a pointer within an argument points to.
  Elements& behind(const SourceField& field) { return behind(key_of(field)); }

 private:
  /// Where a pointer lies within the records of an argument.
  struct Slot {
    const SourceParameter* parameter;
    const SourceRecord* record;
  };

  const void* root(const void* key);
  void join(const void* a, const void* b);
  void join_operands(const Instruction& instruction);
  const void* key_of(const SourceField& field) const { return keys_.lookup(&field); }
  const SourceField* field_read_by(const LoadInst& load);
  void note_record(const void* key, const SourceRecord& record);
  void note_types(const Instruction& instruction);

  const IrKernel& kernel_;
  const char in_memory_ = 0;  // stands for every pointer that is loaded or stored
  DenseMap<const void*, const void*> parents_;
  std::map<const void*, Elements> elements_;
  DenseMap<const SourceField*, const void*> keys_;  // its target's record, or else the field itself
  DenseMap<const Value*, Slot> records_;  // that an argument or a loaded pointer points to
};

/// Fills in what the source leaves open of the pointers that the kernel reads out of arguments.
void complete_pointees(IrKernel& kernel);

}  // namespace graft::importer
