// A function between LLVM's text and a Graph. Its blocks can still be split, and its addresses are
// still in bytes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/graph/graph.h"
#include "interp/pointee.h"

namespace graft::frontend {

using BlockId = uint32_t;

struct Edge {
  BlockId target = 0;
  std::vector<Value> passed;

  friend bool operator==(const Edge&, const Edge&) = default;
};

struct Block {
  std::vector<Value> arguments;
  std::vector<NodeId> body;
  std::vector<Edge> edges;  // two for a conditional branch, and none for a return
  Value operand;            // the condition, or what is returned
  uint32_t line = 0;        // of the branch or the return
};

/// A global, or a local of fixed size.
struct OwnedArray {
  std::string name;
  uint64_t size = 0;
  std::vector<uint8_t> initial;  // the bytes after these are zero
  bool is_local = false;
  bool is_constant = false;
  Value address;
  BlockId block = 0;  // where a local is made
  uint32_t line = 0;
};

/// As elements of this type, or as bytes if it is none or does not fill the array.
Global to_global(const OwnedArray& array, Type element);

/// A byte offset of `index` times `stride`.
struct Term {
  Value index;
  int64_t stride = 0;
};

struct Address {
  Value base;
  int64_t offset = 0;
  std::vector<Term> terms;
};

inline constexpr Type kIndexType = Type::integer(64);

class Draft {
 public:
  explicit Draft(std::shared_ptr<const OpTable> ops);

  Graph pool;  // the signature, and the nodes in no particular order
  std::vector<Block> blocks{1};
  std::vector<OwnedArray> arrays;
  /// The numbers that an address's type says it points among; none for a struct of several sizes.
  std::map<Value, Type> declared;
  /// The structs with pointers by which arguments are stepped, for those that have no pointee.
  std::map<Value, Record> records;

  /// The ops that only a draft has. patterns/llvm_ops.table describes them.
  const Op address_op, fill_op, copy_op, move_op;

  /// Where `add` appends, and the line that it gives.
  BlockId current = 0;
  uint32_t line = 0;

  Value add(Op op, Type type, const std::vector<Value>& operands);
  Value add_address(const Address& address);
  Address address(NodeId id) const;
  /// A number as another type: its bits if the widths agree, and else cut, or extended by zeros.
  Value convert(Value value, Type type);
  /// The bits of a number from `first` on.
  Value bits_of(Value value, unsigned first, Type type);
  /// Of two sizes.
  Value product(Value a, Value b);
  BlockId add_block();
  Value add_argument(BlockId block, Type type);
  /// Ends the current block.
  void finish(Value operand, std::vector<Edge> edges);

  Value add_array(OwnedArray array);
  /// The address of an array without elements, which equals no other and cannot be accessed.
  Value null_pointer();
  bool is_null(Value value) const { return value == null_; }
  Value zero(Type type);
  bool is_integer(Value value) const;
  /// The array whose address this is, if any.
  OwnedArray* array_at(Value value);

  /// The blocks that can be reached, each after those that dominate it.
  std::vector<BlockId> block_order() const;

 private:
  Value null_;
};

/// The nodes that can be reached from node 0, in reverse postorder.
std::vector<uint32_t> reverse_postorder(const std::vector<std::vector<uint32_t>>& successors);

/// Removes the block arguments that only ever get one value, and all that no effect depends on.
void simplify(Draft& draft);

/// A local array is one place, so a loop cannot keep it while it makes the next. Throws if one
/// does.
void refuse_carried_buffers(const Draft& draft);

/// Splits the wide loads and stores with which clang copies small structs into their fields.
void split_wide_accesses(Draft& draft);

/// Turns memset, memcpy and memmove into initial values, stores or loops.
void expand_transfers(Draft& draft);

/// The control-flow graph, with addresses counted in elements wherever they can be.
Graph finish_graph(Draft& draft);

}  // namespace graft::frontend
