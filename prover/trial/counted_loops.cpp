#include "prover/trial/differential.h"

#include <array>

#include "engine/graph/compare.h"
#include "interp/run.h"
#include "support/random.h"

namespace graft::prover {
namespace {

constexpr uint64_t kStepLimit = 30'000;

/// The tests that go on while a rising counter is on the left.
constexpr std::array<Compare, 5> kRising = {"slt", "sle", "ult", "ule", "ne"};

class Nest {
 public:
  explicit Nest(Random& random)
      : random_(random), type_(Type::integer(std::array{8U, 32U, 32U, 64U}[random.below(4)])) {}

  Graph build() {
    graph_.form = Form::control_flow;
    graph_.arguments = {type_, type_};
    graph_.result = type_;
    graph_.add(Op::block, {}, {});
    graph_.add(Op::return_, {}, {loop(graph_.integer(type_, 1), {}, random_.between(1, 2))});
    legalize(graph_);
    return std::move(graph_);
  }

  std::vector<Arguments> inputs() const {
    const int64_t top = ~wrap(uint64_t{1} << (type_.width() - 1), type_.width());
    const std::vector<std::pair<int64_t, int64_t>> ends = {
        {0, 6}, {1, 7}, {3, 3},  {5, 2},         {-4, 2},
        {0, 0}, {0, 1}, {2, -3}, {top - 4, top}, {~top, ~top + 4}};
    std::vector<Arguments> all;
    for (const auto& [low, high] : ends) {
      all.push_back({Argument::integer(low), Argument::integer(high)});
    }
    return all;
  }

 private:
  Value bound(bool high, Value outer) {
    const uint32_t kind = random_.below(outer ? 4 : 3);
    if (kind == 3) return outer;
    if (kind == 2) return graph_.argument(high ? 1 : 0);
    return graph_.integer(type_, high ? 6 : random_.below(2) * (1 + random_.below(2)));
  }

  /// Appends a block with this many arguments, and returns it. They follow it.
  Value block(int arguments) {
    const Value start = graph_.add(Op::block, {}, {});
    for (int i = 0; i < arguments; ++i) graph_.add(Op::block_argument, type_, {});
    return start;
  }
  static Value argument(Value block, NodeId index) { return Value::wire(block.node() + 1 + index); }

  /// A branch whose targets are given later.
  struct Branch {
    NodeId node;
    Value condition;
    bool inverted;
  };

  Branch test(Value counter, Value end, Compare goes_on) {
    const bool mirrored = random_.one_in(4);
    const bool inverted = random_.one_in(3);
    const Compare asked = inverted ? goes_on.inverted() : goes_on;
    const std::string_view word = (mirrored ? asked.mirrored() : asked).word();
    const Value condition =
        graph_.add(Op::icmp, Type::boolean(),
                   {mirrored ? end : counter, mirrored ? counter : end, graph_.keyword(word)});
    return {graph_.add(Op::cond_br, {}, {condition}).node(), condition, inverted};
  }

  void aim(const Branch& branch, std::vector<Value> on, std::vector<Value> off) {
    if (branch.inverted) std::swap(on, off);
    on.insert(on.begin(), branch.condition);
    on.insert(on.end(), off.begin(), off.end());
    graph_.set_operands(branch.node, on);
  }

  /// Returns the digest after the loop.
  Value loop(Value digest, Value outer, int depth) {
    const bool rising = !random_.one_in(3);
    const Compare if_rising = kRising[random_.below(kRising.size())];
    const Compare goes_on = rising ? if_rising : if_rising.mirrored();
    const int size = random_.one_in(3) ? random_.between(2, 3) : 1;
    const Value start = bound(!rising, outer);
    const Value end = bound(rising, outer);
    const bool top_tested = random_.one_in(2);
    graph_.add(Op::br, {}, {Value::wire(graph_.size() + 1), start, digest});
    const Value header = block(2);
    const Value index = argument(header, 0);
    const Branch at_top = top_tested ? test(index, end, goes_on) : Branch();
    const Value body = top_tested ? block(0) : header;
    const Value scaled =
        graph_.add(Op::mul, type_, {argument(header, 1), graph_.integer(type_, 3)});
    Value sum = graph_.add(Op::add, type_, {scaled, index});
    if (depth > 1) sum = loop(sum, index, depth - 1);
    const Value next =
        graph_.add(Op::add, type_, {index, graph_.integer(type_, rising ? size : -size)});
    if (top_tested) {
      graph_.add(Op::br, {}, {header, next, sum});
      aim(at_top, {body}, {block(0)});
      return random_.one_in(2) ? graph_.add(Op::xor_, type_, {argument(header, 1), index})
                               : argument(header, 1);
    }
    const Branch at_bottom = test(random_.one_in(3) ? index : next, end, goes_on);
    aim(at_bottom, {header, next, sum}, {block(0)});
    return sum;
  }

  Random& random_;
  const Type type_;
  Graph graph_;
};

}  // namespace

RandomProgram counted_loops(uint64_t seed) {
  for (Random random(seed);;) {
    Nest nest(random);
    RandomProgram program{nest.build(), nest.inputs()};
    const Interpreter interpreter(program.graph);
    std::erase_if(program.inputs, [&](const Arguments& arguments) {
      try {
        interpreter.run(arguments, {.step_limit = kStepLimit});
        return false;
      } catch (const RunError&) {
        return true;  // the counter missed its end
      }
    });
    if (!program.inputs.empty()) return program;
  }
}

}  // namespace graft::prover
