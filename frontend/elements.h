// LLVM's pointers have no element type, and Neura's gep steps by elements. This finds them again,
// from the declared types of arguments, and from the loads and stores through all the pointers that
// can point into the same arrays.
#pragma once

#include <vector>

#include "frontend/draft.h"

namespace graft::frontend {

struct Elements {
  Type type;                  // of the narrowest access; a float only if all of that size are
  bool is_mixed = false;      // accesses differ in size
  bool has_numbers = false;   // among what is loaded and stored
  bool has_pointers = false;  // likewise
  bool has_argument = false;
  bool is_guessed = false;         // the source does not say what the elements of some argument are
  Type declared;                   // the widest that the types of its addresses name
  Type in_source;                  // the elements of its arguments, where the source says
  bool has_mixed_structs = false;  // some address has the type of a struct of several sizes

  /// The size of an element; 0 if the accesses give no single size.
  int64_t stride() const;
};

class ElementFinder {
 public:
  explicit ElementFinder(const Draft& draft);

  const Elements& behind(Value pointer) { return elements_[find(index_of(pointer))]; }
  /// Of all that the pointers in memory point to.
  const Elements& behind_stored_pointers() { return elements_[find(in_memory_)]; }
  void note_declared(Value pointer, Type type);
  /// Counts one more access through this pointer.
  void note_access(Value pointer, Type type);

 private:
  size_t index_of(Value value) const;
  size_t find(size_t index);
  void join(Value a, size_t index);
  void join_operands(NodeId id);
  void note_argument(size_t index, const Pointee& pointee);
  void note_record(size_t index, const Record& record);
  void note_access(size_t index, Type type);

  const Draft& draft_;
  const size_t nodes_;
  const size_t in_memory_;  // stands for every pointer that is loaded or stored
  std::vector<size_t> parents_;
  std::vector<Elements> elements_;
};

}  // namespace graft::frontend
