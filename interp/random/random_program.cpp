#include "interp/random/random_program.h"

#include "engine/graph/legalize.h"
#include "interp/random/random_values.h"
#include "interp/run.h"

namespace graft {
namespace {

using Block = ProgramBuilder::Block;
using Variable = ProgramBuilder::Variable;

constexpr size_t kDeepestNest = 3;
constexpr size_t kArrayLength = 64;
constexpr size_t kInputs = 4;
constexpr int kInputAttempts = 12;
constexpr uint64_t kLongestRun = 6000;

/// A predicate, the same with its operands swapped, and its negation.
struct Predicate {
  std::string_view name, mirrored, negated, mirrored_and_negated;
};

const std::initializer_list<Predicate> kRising = {
    {"slt", "sgt", "sge", "sle"}, {"slt", "sgt", "sge", "sle"}, {"sle", "sge", "sgt", "slt"},
    {"ult", "ugt", "uge", "ule"}, {"ule", "uge", "ugt", "ult"}, {"ne", "ne", "eq", "eq"}};
const std::initializer_list<Predicate> kFalling = {{"sgt", "slt", "sle", "sge"},
                                                   {"sge", "sle", "slt", "sgt"},
                                                   {"ugt", "ult", "ule", "uge"},
                                                   {"uge", "ule", "ult", "ugt"},
                                                   {"ne", "ne", "eq", "eq"}};

class Generator {
 public:
  Generator(Graph& graph, Random& random, int size)
      : graph_(graph),
        random_(random),
        builder_(graph),
        values_(graph, builder_, random),
        budget_(size) {}

  void run() {
    if (random_.one_in(3)) statement();
    if (!random_.one_in(8)) loop();
    while (budget_ > 0) statement();
    leave();
    builder_.finish(random_, random_.one_in(2));
  }

 private:
  struct Loop {
    Block next;  // where `continue` goes
    Block exit;
  };

  struct Count {
    Variable counter;
    Value end;
    Predicate predicate;
    int step;
  };

  void leave() {
    if (graph_.result.is_none()) return builder_.leave({});
    builder_.leave({values_.summary(graph_.result)});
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
    const Block inside = builder_.new_block();
    const Block after = builder_.new_block();
    random_.one_in(4)
        ? builder_.branch(builder_.add(Op::not_, Type::boolean(), {condition}), after, inside)
        : builder_.branch(condition, inside, after);
    builder_.enter(inside);
    body(after);
    builder_.enter(after);
  }

  void diamond() {
    const Value condition = values_.condition();
    const Block then = builder_.new_block();
    const Block otherwise = builder_.new_block();
    const Block join = random_.one_in(2) ? otherwise : builder_.new_block();
    builder_.branch(condition, then, otherwise);
    for (const Block arm : {then, otherwise}) {
      if (arm == join) continue;
      builder_.enter(arm);
      statements(2);
      builder_.jump(join);
    }
    builder_.enter(join);
  }

  /// A break or continue, of this loop or an outer one, or a return.
  void early_exit() {
    when(values_.condition(), [&](Block) {
      if (random_.one_in(3)) values_.plain_statement();
      if (loops_.empty() || random_.one_in(4)) return leave();
      const Loop& loop = random_.one_in(3) ? loops_[random_.below(loops_.size())] : loops_.back();
      builder_.jump(random_.one_in(2) ? loop.exit : loop.next);
    });
  }

  void guarded_division() {
    const Value divisor = random_.one_in(2) ? values_.load() : values_.integer(0);
    when(values_.compare(divisor, values_.number(kI32, 0), "ne"), [&](Block after) {
      const Value dividend = values_.integer(0);
      values_.assign(
          values_.binary(pick(random_, {Op::div, Op::rem, Op::udiv}), dividend, divisor));
      builder_.jump(after);
    });
  }

  /// Both arms of a branch go to one block, or a block cannot be reached.
  void oddity() {
    const Block next = builder_.new_block();
    if (random_.one_in(2)) {
      builder_.branch(values_.condition(), next, next);
    } else {
      builder_.jump(next);
      builder_.enter(builder_.new_block());
      values_.plain_statement();
      builder_.jump(next);
    }
    builder_.enter(next);
  }

  Count start_count() {
    const Type type =
        pick(random_, {kI32, kI32, kI32, kI64, kI64, kI64, Type::integer(8), Type::integer(16)});
    const bool rising = !random_.one_in(3);
    const Predicate predicate = pick(random_, rising ? kRising : kFalling);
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
    const Variable counter = builder_.declare(graph_.integer(type, 0));
    builder_.set(counter, rising ? low : high);
    return {counter, rising ? high : low, predicate, rising ? stride : -stride};
  }

  void test(const Count& count, Value counter, Block more, Block exit) {
    const Predicate& is = count.predicate;
    const bool negated = random_.one_in(3);
    const Value condition =
        random_.one_in(4)
            ? values_.compare(count.end, counter, negated ? is.mirrored_and_negated : is.mirrored)
            : values_.compare(counter, count.end, negated ? is.negated : is.name);
    negated ? builder_.branch(condition, exit, more) : builder_.branch(condition, more, exit);
  }

  void advance(Variable counter, int step) {
    const Value old = builder_.get(counter);
    const bool subtract = step < 0 && random_.one_in(2);
    const Value by = values_.number(builder_.type(old), subtract ? -step : step);
    builder_.set(counter, values_.binary(subtract ? Op::sub : Op::add, old, by));
  }

  void body(Variable counter, Loop loop) {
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
    const Block head = builder_.new_block();
    const Block first = top_tested ? builder_.new_block() : head;
    const Block latch = builder_.new_block();
    const Block exit = builder_.new_block();
    if (top_tested || random_.one_in(3)) {
      builder_.jump(head);
    } else {
      test(count, builder_.get(count.counter), head, exit);
    }
    builder_.enter(head);
    if (top_tested) test(count, builder_.get(count.counter), first, exit);
    builder_.enter(first);
    body(count.counter, {latch, exit});
    if (top_tested && random_.one_in(8)) {
      when(values_.condition(), [&](Block) {  // a second latch
        advance(count.counter, count.step * random_.between(1, 2));
        builder_.jump(head);
      });
    }
    builder_.jump(latch);
    builder_.enter(latch);
    const Value before = builder_.get(count.counter);
    advance(count.counter, count.step);
    if (top_tested) {
      builder_.jump(head);
    } else {
      test(count, random_.one_in(5) ? before : builder_.get(count.counter), head, exit);
    }
    builder_.enter(exit);
  }

  /// A loop on a value that shrinks. Each `continue` is a latch of its own.
  void while_loop(bool two_entries) {
    const Variable fuel = builder_.declare(graph_.integer(kI32, 0));
    builder_.set(fuel, values_.small(kI32));
    const Block head = builder_.new_block();
    const Block first = builder_.new_block();
    const Block second = two_entries ? builder_.new_block() : first;
    const Block exit = builder_.new_block();
    two_entries ? builder_.branch(values_.condition(), head, second) : builder_.jump(head);

    builder_.enter(head);
    const Value left = builder_.get(fuel);
    Value more = values_.compare(left, values_.number(kI32, 0), "sgt");
    if (random_.one_in(3)) more = values_.binary(Op::and_, more, values_.condition());
    builder_.branch(more, first, exit);

    builder_.enter(first);
    const Op shrink = pick(random_, {Op::ashr, Op::sub});
    builder_.set(fuel, values_.binary(shrink, left, values_.number(kI32, 1)));
    if (two_entries) {
      values_.plain_statement();
      builder_.jump(second);
      builder_.enter(second);
    }
    body(fuel, {head, exit});
    builder_.jump(head);
    builder_.enter(exit);
  }

  Graph& graph_;
  Random& random_;
  ProgramBuilder builder_;
  RandomValues values_;
  std::vector<Loop> loops_;
  int budget_;
};

Graph random_graph(Random& random, int size) {
  Graph graph;
  graph.form = Form::control_flow;
  graph.arguments = {Type::pointer(), Type::pointer(), Type::pointer(), kI32, kI64, kI32};
  graph.result = pick(random, {Type(), Type(), Type(), kI32, kI32, kI32, kI32, kF32});
  Generator(graph, random, size).run();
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
