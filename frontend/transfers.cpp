#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "frontend/draft.h"
#include "frontend/elements.h"
#include "frontend/layout.h"

namespace graft::frontend {
namespace {

constexpr uint64_t kMostUnrolled = 4;  // elements; more take fewer ops as a loop
constexpr int kGuessedAlignment = 2;   // an array that nothing else accesses is taken for ints
constexpr int kMaxSizeLookBack = 6;

class Transfers {
 public:
  explicit Transfers(Draft& draft) : draft_(draft), pool_(draft.pool) {}

  void run() {
    fold_initial_values();
    ElementFinder finder(draft_);
    const std::vector<BlockId> order = draft_.block_order();
    std::vector<Type> elements(pool_.size());
    for (const BlockId block : order) {
      for (const NodeId id : draft_.blocks[block].body) {
        if (is_transfer(id)) elements[id] = choose_element(finder, id);
      }
    }
    for (const BlockId block : order) {
      const Block old = draft_.blocks[block];
      draft_.blocks[block].body.clear();
      draft_.current = block;
      for (const NodeId id : old.body) {
        is_transfer(id) ? expand(id, elements[id])
                        : draft_.blocks[draft_.current].body.push_back(id);
      }
      draft_.line = old.line;
      draft_.finish(old.operand, old.edges);
    }
  }

 private:
  struct Place {
    OwnedArray* array = nullptr;
    uint64_t offset = 0;
    bool is_exact = true;
  };

  bool is_transfer(NodeId id) const {
    const Op op = pool_[id].op;
    return op == draft_.fill_op || op == draft_.copy_op || op == draft_.move_op;
  }

  Place place_of(Value pointer) {
    Place place;
    for (int i = 0; i < kMaxSizeLookBack && pool_.op(pointer) == draft_.address_op; ++i) {
      const Address address = draft_.address(pointer.node());
      place.offset += static_cast<uint64_t>(address.offset);
      place.is_exact &= address.terms.empty();
      pointer = address.base;
    }
    place.array = draft_.array_at(pointer);
    const bool is_argument = pointer.is_immediate() && place.array == nullptr;
    if (place.array == nullptr && !is_argument) any_may_be_touched_ = true;
    return place;
  }

  /// The entry block runs once, so what it first puts in a local array can be there from the start.
  void fold_initial_values() {
    std::vector<NodeId> kept;
    for (const NodeId id : draft_.blocks[0].body) {
      if (is_transfer(id) && fold(id)) continue;
      kept.push_back(id);
      if (!pool_.info(id).accesses_memory()) continue;
      for (const Value operand : pool_.operands(id)) {
        if (pool_.type(operand).is_address()) touched_.insert(place_of(operand).array);
      }
    }
    draft_.blocks[0].body = std::move(kept);
  }

  bool fold(NodeId id) {
    const Value source = pool_.operand(id, 1);
    if (!draft_.is_integer(pool_.operand(id, 2))) return false;
    const uint64_t length = pool_.immediate(pool_.operand(id, 2)).bits;
    const auto holds = [&](const Place& place) {
      return place.array != nullptr && place.is_exact && place.offset <= place.array->size &&
             length <= place.array->size - place.offset;
    };
    const Place to = place_of(pool_.operand(id, 0));
    if (!holds(to) || !to.array->is_local || any_may_be_touched_ || touched_.contains(to.array)) {
      return false;
    }
    const bool fills = pool_[id].op == draft_.fill_op;
    const Place from = fills ? Place{} : place_of(source);
    if (fills ? !draft_.is_integer(source) : !holds(from) || !from.array->is_constant) return false;
    std::vector<uint8_t>& bytes = to.array->initial;
    const auto filler = static_cast<uint8_t>(fills ? pool_.immediate(source).bits : 0);
    if (!fills || filler != 0) bytes.resize(std::max<size_t>(bytes.size(), to.offset + length));
    for (uint64_t i = 0; i < length && to.offset + i < bytes.size(); ++i) {
      const bool copies = !fills && from.offset + i < from.array->initial.size();
      bytes[to.offset + i] = copies ? from.array->initial[from.offset + i] : filler;
    }
    return true;
  }

  /// How many of the lowest bits of an integer are sure to be zero.
  int zero_bits(Value value, int depth = 0) const {
    if (draft_.is_integer(value)) return std::countr_zero(pool_.immediate(value).bits);
    if (!value.is_wire() || depth == kMaxSizeLookBack) return 0;
    const std::string& op = pool_.info(value.node()).name;
    const auto of = [&](size_t i) { return zero_bits(pool_.operand(value.node(), i), depth + 1); };
    if (op == "llvm_sext" || op == "llvm_zext" || op == "llvm_trunc") return of(0);
    if (op == "llvm_add" || op == "llvm_sub") return std::min(of(0), of(1));
    if (op == "llvm_select") return std::min(of(1), of(2));
    if (op == "llvm_and") return std::max(of(0), of(1));
    if (op == "llvm_mul") return of(0) + of(1);
    if (op != "llvm_shl") return 0;
    const Value by = pool_.operand(value.node(), 1);
    const uint64_t width = pool_.type(value).width();
    return of(0) + static_cast<int>(draft_.is_integer(by) ? pool_.immediate(by).bits % width : 0);
  }

  /// An argument of no declared type must be moved in its own elements, since its accesses say what
  /// those are.
  Type choose_element(ElementFinder& finder, NodeId id) {
    std::vector<Value> pointers = {pool_.operand(id, 0)};
    if (pool_[id].op != draft_.fill_op) pointers.push_back(pool_.operand(id, 1));
    const int alignment = std::min(zero_bits(pool_.operand(id, 2)), 3);
    Type element;
    bool is_fixed = false;
    for (const Value pointer : pointers) {
      Elements known = finder.behind(pointer);
      if (known.type.is_none()) known.type = known.declared;
      if (known.type.is_none()) continue;
      const bool divides = size_of(known.type) <= uint64_t{1} << alignment;
      if (known.is_guessed && (!divides || (is_fixed && known.type.width() != element.width()))) {
        pool_.fail(id,
                   fmt::format("graft cannot tell that this {} moves whole elements of its arrays; "
                               "write it as a loop",
                               pool_.info(id).name.substr(5)));
      }
      const bool is_narrower = element.is_none() || known.type.width() < element.width();
      if (divides && !is_fixed && (known.is_guessed || known.has_argument || is_narrower))
        element = known.type;
      is_fixed |= known.is_guessed;
    }
    if (element.is_none()) element = Type::integer(8U << std::min(alignment, kGuessedAlignment));
    for (const Value pointer : pointers) finder.note_access(pointer, element);
    return element;
  }

  Value filler(Value byte, Type element) {
    constexpr uint64_t kEveryByte = 0x0101010101010101;
    const Type bits = Type::integer(element.width());
    if (!draft_.is_integer(byte)) {
      if (bits.width() == 8) return byte;
      return draft_.add(Op::mul, bits,
                        {draft_.add(Op::zext, bits, {byte}), pool_.integer(bits, kEveryByte)});
    }
    const uint64_t pattern = (pool_.immediate(byte).bits & 0xff) * kEveryByte;
    return pattern == 0 ? draft_.zero(element) : pool_.integer(bits, static_cast<int64_t>(pattern));
  }

  void expand(NodeId id, Type element) {
    draft_.line = pool_[id].line;
    const Op op = pool_[id].op;
    const Value to = pool_.operand(id, 0);
    const Value from =
        op == draft_.fill_op ? filler(pool_.operand(id, 1), element) : pool_.operand(id, 1);
    const auto stride = static_cast<int64_t>(size_of(element));
    const auto at = [&](Value base, Value index) {
      return draft_.add_address({base, 0, {{index, stride}}});
    };
    const auto read = [&](Value index) {
      return op == draft_.fill_op ? from : draft_.add(Op::load, element, {at(from, index)});
    };
    const auto write = [&](Value index, Value value) {
      draft_.add(Op::store, Type::boolean(), {value, at(to, index)});
    };
    const Value count = count_of(pool_.operand(id, 2), stride);
    if (draft_.is_integer(count) && pool_.immediate(count).bits <= kMostUnrolled) {
      std::vector<Value> values(pool_.immediate(count).bits);
      for (size_t i = 0; i < values.size(); ++i) values[i] = read(number(static_cast<int64_t>(i)));
      for (size_t i = 0; i < values.size(); ++i) write(number(static_cast<int64_t>(i)), values[i]);
      return;
    }
    const BlockId head = draft_.add_block();
    const BlockId body = draft_.add_block();
    const BlockId after = draft_.add_block();
    const Value step = draft_.add_argument(head, kIndexType);
    draft_.finish({}, {{head, {number(0)}}});
    draft_.current = head;
    draft_.finish(compare(step, count, "slt"), {{body}, {after}});
    draft_.current = body;
    const Value next = draft_.add(Op::add, kIndexType, {step, number(1)});
    Value index = step;
    if (op == draft_.move_op) {
      const Value from_the_end = draft_.add(Op::sub, kIndexType, {count, next});
      index = draft_.add(Op::sel, kIndexType, {compare(to, from, "ugt"), from_the_end, step});
    }
    write(index, read(index));
    draft_.finish({}, {{head, {next}}});
    draft_.current = after;
  }

  Value number(int64_t value) { return pool_.integer(kIndexType, value); }
  Value compare(Value a, Value b, std::string_view how) {
    return draft_.add(Op::icmp, Type::boolean(), {a, b, pool_.keyword(how)});
  }

  Value count_of(Value length, int64_t stride) {
    const unsigned width = pool_.type(length).width();
    const int shift = std::countr_zero(static_cast<uint64_t>(stride));
    if (draft_.is_integer(length)) {
      return number(
          static_cast<int64_t>(zero_extend(pool_.immediate(length).bits, width) >> shift));
    }
    if (width < 64) length = draft_.add(Op::zext, kIndexType, {length});
    return shift == 0 ? length : draft_.add(Op::lshr, kIndexType, {length, number(shift)});
  }

  Draft& draft_;
  Graph& pool_;
  std::set<const OwnedArray*> touched_;
  bool any_may_be_touched_ = false;
};

}  // namespace

void expand_transfers(Draft& draft) { Transfers(draft).run(); }

}  // namespace graft::frontend
