#include "tests/support/loop_kernel.h"

#include <algorithm>
#include <array>

#include "support/random.h"

namespace graft::test {
namespace {

constexpr Type kWord = Type::integer(32);

class LoopBuilder {
 public:
  explicit LoopBuilder(uint64_t seed) : random_(seed) {}

  Graph build(int ops) {
    const Value always = graph_.add(Op::grant_always, Type::boolean(), {graph_.boolean(true)});
    index_ = graph_.add(
        Op::loop_control, kWord,
        {always, graph_.keyword("increment"), number(0), number(kLoopKernelTrips), number(1)});
    graph_[index_.node()].runs_once = 1;
    const Value running = graph_.add(Op::result, Type::boolean(), {index_});
    for (Value& input : inputs_) input = array();
    load();
    // The end takes five ops, and one more for each value that is still unused.
    const auto spare = [&] {
      return ops - 4 - static_cast<int>(graph_.op_count() + unused_.size());
    };
    while (spare() > 0) grow(spare());
    while (unused_.size() > 1) make(Op::add, {take(), take()});
    const Value total = accumulate();
    const Value done = graph_.add(Op::not_, Type::boolean(), {running});
    graph_.add(Op::return_value, {}, {graph_.add(Op::grant_predicate, kWord, {total, done})});
    graph_.result = kWord;
    return std::move(graph_);
  }

 private:
  Value number(int value) { return graph_.integer(kWord, value); }

  Value array() {
    graph_.arguments.push_back(Type::parse("memref<6xi32>"));
    return graph_.argument(static_cast<uint32_t>(graph_.arguments.size() - 1));
  }

  Value make(Op op, std::initializer_list<Value> operands) {
    values_.push_back(graph_.add(op, kWord, operands));
    unused_.push_back(values_.back());
    return values_.back();
  }

  /// A value that has no user yet, or else a recent one.
  Value take() {
    if (unused_.empty()) return recent();
    const Value value = unused_.back();
    unused_.pop_back();
    return value;
  }
  Value recent() {
    return values_[values_.size() - 1 - random_.below(std::min<size_t>(values_.size(), 6))];
  }

  void load() { make(Op::load_indexed, {inputs_[random_.below(inputs_.size())], index_}); }

  /// Returns the sum of the rounds before.
  Value accumulate() {
    const Value zero = graph_.add(Op::grant_once, kWord, {number(0)});
    const Value before = graph_.add(Op::prev, kWord, {zero, zero});
    const Value sum = make(Op::add, {before, take()});
    graph_.operands(before.node())[1] = sum;
    return before;
  }

  /// Uses up at most `spare` ops, counting one for each value that is left unused.
  void grow(int spare) {
    static constexpr std::array kBinary{Op::add, Op::sub, Op::mul, Op::and_, Op::xor_};
    const Op op = kBinary[random_.below(kBinary.size())];
    const uint32_t kind = spare < 2 ? 3 : random_.below(12);
    if (kind < 3 && unused_.size() < 4) {
      load();
    } else if (kind < 5) {
      make(op, {take(), number(random_.between(1, 9))});
    } else if (kind == 5) {
      accumulate();
    } else if (kind == 6 && unused_.size() > 1) {
      const Value value = take();
      graph_.add(Op::store_indexed, Type::boolean(), {value, array(), index_});
    } else if (kind == 7) {
      make(Op::mul_add, {take(), recent(), take()});
    } else {
      make(op, {take(), take()});
    }
  }

  Graph graph_;
  Random random_;
  Value index_;
  std::array<Value, 3> inputs_;
  std::vector<Value> values_;
  std::vector<Value> unused_;
};

}  // namespace

Graph random_loop_kernel(uint64_t seed, int ops) { return LoopBuilder(seed).build(ops); }

}  // namespace graft::test
