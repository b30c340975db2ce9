#include "interp/random/random_program.h"

#include "engine/graph/compare.h"
#include "flow/simplify.h"
#include "interp/random/random_values.h"
#include "interp/run.h"

namespace graft {
namespace {

using loops::BlockId;

constexpr size_t kDeepestNest = 3;
constexpr size_t kArrayLength = 64;
constexpr size_t kInputs = 4;
constexpr int kInputAttempts = 12;
constexpr uint64_t kLongestRun = 6000;

constexpr std::initializer_list<Compare> kRising = {"slt", "slt", "sle", "ult", "ule", "ne"};
constexpr std::initializer_list<Compare> kFalling = {"sgt", "sge", "ugt", "uge", "ne"};

class Generator {
 public:
  Generator(loops::Cfg& cfg, Random& random, int size)
      : cfg_(cfg), random_(random), values_(cfg, random), budget_(size) {}

  void run() {
    if (random_.one_in(3)) statement();
    if (!random_.one_in(8)) loop();
    while (budget_ > 0) statement();
    leave();
  }

 private:
  struct Loop {
    BlockId next;  // where `continue` goes
    BlockId exit;
  };

  struct Count {
    Value counter;
    Value end;
    Compare predicate;
    int step;
  };

  void jump(BlockId to) { cfg_[values_.block].jumps = {{to}}; }

  void branch(Value condition, BlockId then, BlockId otherwise) {
    cfg_[values_.block].operands = {condition};
    cfg_[values_.block].jumps = {{then}, {otherwise}};
  }

  void leave() {
    const Type type = cfg_.pool.result;
    if (!type.is_none()) cfg_[values_.block].operands = {values_.summary(type)};
  }

  void statements(int most) {
    for (int left = random_.between(1, most); left > 0; --left) {
      statement();
      if (budget_ <= 0) break;
    }
  }

  void statement() {
    const uint32_t kind = budget_-- <= 0 ? 99 : random_.below(32);
    if (kind < 5 && loops_.size() < kDeepestNest) return loop();
    if (kind < 10) return diamond();
    if (kind < 13) return early_exit();
    if (kind < 15) return guarded_division();
    if (kind < 16) return oddity();
    values_.plain_statement();
  }

  void loop() {
    --budget_;
    const uint32_t kind = random_.below(10);
    kind < 7 ? counted_loop() : while_loop(kind == 9);
  }

  /// Runs `body` in a new block if the condition holds. The body ends that block itself.
  template <typename Body>
  void when(Value condition, Body body) {
    const BlockId inside = cfg_.add_block();
    const BlockId after = cfg_.add_block();
    random_.one_in(4) ? branch(values_.add(Op::not_, Type::boolean(), {condition}), after, inside)
                      : branch(condition, inside, after);
    values_.block = inside;
    body(after);
    values_.block = after;
  }

  void diamond() {
    const Value condition = values_.condition();
    const BlockId then = cfg_.add_block();
    const BlockId otherwise = cfg_.add_block();
    const BlockId join = random_.one_in(2) ? otherwise : cfg_.add_block();
    branch(condition, then, otherwise);
    for (const BlockId arm : {then, otherwise}) {
      if (arm == join) continue;
      values_.block = arm;
      statements(2);
      jump(join);
    }
    values_.block = join;
  }

  /// A break or continue, of this loop or an outer one, or a return.
  void early_exit() {
    when(values_.condition(), [&](BlockId) {
      if (random_.one_in(3)) values_.plain_statement();
      if (loops_.empty() || random_.one_in(4)) return leave();
      const Loop& loop = random_.one_in(3) ? loops_[random_.below(loops_.size())] : loops_.back();
      jump(random_.one_in(2) ? loop.exit : loop.next);
    });
  }

  void guarded_division() {
    const Value divisor = random_.one_in(2) ? values_.load() : values_.integer(0);
    when(values_.compare(divisor, values_.number(kI32, 0), "ne"), [&](BlockId after) {
      const Value dividend = values_.integer(0);
      values_.assign(
          values_.binary(pick(random_, {Op::div, Op::rem, Op::udiv}), dividend, divisor));
      jump(after);
    });
  }

  /// Both arms of a branch go to one block, or a block only follows another.
  void oddity() {
    const BlockId next = cfg_.add_block();
    random_.one_in(2) ? branch(values_.condition(), next, next) : jump(next);
    values_.block = next;
  }

  Count start_count() {
    const Type type =
        pick(random_, {kI32, kI32, kI32, kI64, kI64, kI64, Type::integer(8), Type::integer(16)});
    const bool rising = !random_.one_in(3);
    const Compare predicate = pick(random_, rising ? kRising : kFalling);
    const int stride = random_.one_in(3) ? random_.between(2, 3) : 1;
    Value low = random_.one_in(5) ? values_.small(type)
                                  : values_.number(type, pick(random_, {0, 0, 0, 1, 2}));
    Value high = values_.small(type);
    if (random_.one_in(16)) {
      // Near the point where the counter wraps, as a signed or as an unsigned number.
      const uint64_t edge = random_.one_in(2) ? uint64_t{1} << (type.width() - 1) : 0;
      low = values_.number(type, static_cast<int64_t>(edge - 2 - random_.below(5)));
      high = values_.number(type, static_cast<int64_t>(edge + random_.below(5) - 3));
    }
    const Value counter = values_.declare(cfg_.pool.integer(type, 0));
    values_.set(counter, rising ? low : high);
    return {counter, rising ? high : low, predicate, rising ? stride : -stride};
  }

  void test(const Count& count, Value counter, BlockId more, BlockId exit) {
    const bool negated = random_.one_in(3);
    const Compare is = negated ? count.predicate.inverted() : count.predicate;
    const Value condition = random_.one_in(4)
                                ? values_.compare(count.end, counter, is.mirrored().word())
                                : values_.compare(counter, count.end, is.word());
    negated ? branch(condition, exit, more) : branch(condition, more, exit);
  }

  void advance(Value counter, int step) {
    const Value old = values_.get(counter);
    const bool subtract = step < 0 && random_.one_in(2);
    const Value by = values_.number(cfg_.type(old), subtract ? -step : step);
    values_.set(counter, values_.binary(subtract ? Op::sub : Op::add, old, by));
  }

  void body(Value counter, Loop loop) {
    loops_.push_back(loop);
    values_.counters.push_back(counter);
    statements(3);
    loops_.pop_back();
    // Now and then the counter stays in sight, to be read after the loop.
    if (!random_.one_in(4)) std::erase(values_.counters, counter);
  }

  void counted_loop() {
    const Count count = start_count();
    const bool top_tested = random_.one_in(2);
    const BlockId head = cfg_.add_block();
    const BlockId first = top_tested ? cfg_.add_block() : head;
    const BlockId latch = cfg_.add_block();
    const BlockId exit = cfg_.add_block();
    if (top_tested || random_.one_in(3)) {
      jump(head);
    } else {
      test(count, values_.get(count.counter), head, exit);
    }
    values_.block = head;
    if (top_tested) test(count, values_.get(count.counter), first, exit);
    values_.block = first;
    body(count.counter, {latch, exit});
    if (top_tested && random_.one_in(8)) {
      when(values_.condition(), [&](BlockId) {  // a second latch
        advance(count.counter, count.step * random_.between(1, 2));
        jump(head);
      });
    }
    jump(latch);
    values_.block = latch;
    const Value before = values_.get(count.counter);
    advance(count.counter, count.step);
    if (top_tested) {
      jump(head);
    } else {
      test(count, random_.one_in(5) ? before : values_.get(count.counter), head, exit);
    }
    values_.block = exit;
  }

  /// A loop on a value that shrinks. Each `continue` is a latch of its own.
  void while_loop(bool two_entries) {
    const Value fuel = values_.declare(cfg_.pool.integer(kI32, 0));
    values_.set(fuel, values_.small(kI32));
    const BlockId head = cfg_.add_block();
    const BlockId first = cfg_.add_block();
    const BlockId second = two_entries ? cfg_.add_block() : first;
    const BlockId exit = cfg_.add_block();
    two_entries ? branch(values_.condition(), head, second) : jump(head);

    values_.block = head;
    const Value left = values_.get(fuel);
    Value more = values_.compare(left, values_.number(kI32, 0), "sgt");
    if (random_.one_in(3)) more = values_.binary(Op::and_, more, values_.condition());
    branch(more, first, exit);

    values_.block = first;
    const Op shrink = pick(random_, {Op::ashr, Op::sub});
    values_.set(fuel, values_.binary(shrink, left, values_.number(kI32, 1)));
    if (two_entries) {
      values_.plain_statement();
      jump(second);
      values_.block = second;
    }
    body(fuel, {head, exit});
    jump(head);
    values_.block = exit;
  }

  loops::Cfg& cfg_;
  Random& random_;
  RandomValues values_;
  std::vector<Loop> loops_;
  int budget_;
};

Graph random_graph(Random& random, int size) {
  Graph graph;
  graph.form = Form::control_flow;
  graph.arguments = {Type::pointer(), Type::pointer(), Type::pointer(), kI32, kI64, kI32};
  graph.result = pick(random, {Type(), Type(), Type(), kI32, kI32, kI32, kI32, kF32});
  graph.add(Op::block, {}, {});
  graph.add(Op::return_, {}, {});
  loops::Cfg cfg = loops::Cfg::as_written(graph);
  Generator(cfg, random, size).run();
  loops::prune(cfg);
  graph = cfg.to_graph(true);
  for (NodeId id = 0; id < graph.size(); ++id) graph[id].line = id + 1;
  legalize(graph);
  return graph;
}

Arguments random_arguments(Random& random, bool short_loops) {
  Arguments arguments(3, Argument::array({}));
  for (size_t i = 0; i < kArrayLength; ++i) {
    arguments[kFirstInts].values.push_back(Number::of_integer(random.between(-3, 7)));
    arguments[kSecondInts].values.push_back(Number::of_integer(random.between(-3, 7)));
    arguments[kFloats].values.push_back(
        Number::of_float(static_cast<float>(random.between(-999, 999)) / 7));
  }
  arguments[kFirstInts].type = arguments[kSecondInts].type = kI32;
  arguments[kFloats].type = kF32;
  for (int size = 0; size < 2; ++size) {
    arguments.push_back(
        Argument::integer(short_loops ? random.between(-1, 1) : random.between(2, 7)));
  }
  arguments.push_back(Argument::integer(random.between(-5, 9)));
  return arguments;
}

}  // namespace

RandomProgram random_program(uint64_t seed, int size) {
  Random random(seed);
  RunOptions options;
  options.step_limit = kLongestRun;
  // Loops may wrap and indices may stray, so only inputs on which the program returns are kept.
  for (;;) {
    RandomProgram program{random_graph(random, size), {}};
    const Interpreter interpreter(program.graph);
    for (int n = 0; n < kInputAttempts && program.inputs.size() < kInputs; ++n) {
      Arguments arguments = random_arguments(random, n % 3 == 2);
      try {
        interpreter.run(arguments, options);
        program.inputs.push_back(std::move(arguments));
      } catch (const RunError& error) {
        if (error.kind != RunError::Kind::bounds && error.is_fault()) throw;
      }
    }
    if (program.inputs.size() >= 2) return program;
  }
}

}  // namespace graft
