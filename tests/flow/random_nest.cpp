#include "tests/flow/random_nest.h"

#include <fmt/ranges.h>

#include "flow/simplify.h"
#include "support/random.h"

namespace graft::test {
namespace {

using loops::BlockId;

constexpr Type kInt = Type::integer(32);
constexpr int kMiddle = 256;  // of each array, so that any index stays inside
constexpr size_t kMaxNesting = 3;

loops::Cfg empty_function(Type narrow) {
  Graph graph;
  graph.form = Form::control_flow;
  graph.arguments = {Type::pointer(), Type::pointer(), Type::pointer(), kInt, kInt};
  graph.pointees = {"i32", "i32", narrow.text()};
  graph.result = kInt;
  graph.add(Op::block, {}, {});
  graph.add(Op::return_, {}, {});
  return loops::Cfg::as_written(graph);
}

class NestWriter {
 public:
  explicit NestWriter(Random& random)
      : random_(random),
        narrow_(Type::integer(random.one_in(2) ? 8 : 16)),
        is_perfect_(random.one_in(3)),
        cfg_(empty_function(narrow_)) {}

  Graph run() {
    const Value total = cfg_.new_variable(kInt);
    cfg_.assign(at_, total, number(0));
    write_loops(is_perfect_ ? Value() : total);
    cfg_[at_].operands = {total};
    simplify(cfg_);
    return cfg_.to_graph(false);
  }

 private:
  struct Count {
    Value start;
    Value end;
    int step;
  };

  Value number(int value) { return cfg_.pool.integer(kInt, value); }
  Value size() { return cfg_.pool.argument(3 + random_.below(2)); }
  Value emit(Op op, Value a, Value b) { return cfg_.emit(at_, op, kInt, {a, b}); }

  /// Most accesses of a kernel share their strides, and differ by a little.
  Value index(uint32_t array) {
    Value sum = number(kMiddle + (random_.one_in(2) ? 0 : random_.between(-2, 2)));
    for (size_t level = 0; level < counters_.size(); ++level) {
      Value& usual = strides_[array][level];
      if (!usual || random_.one_in(12)) {
        constexpr int kStrides[] = {0, 1, 1, 1, -1, 2, 4, 8, 8};
        usual = random_.one_in(6) ? size() : number(kStrides[random_.below(std::size(kStrides))]);
      }
      sum = emit(Op::add, sum, emit(Op::mul, counters_[level], usual));
    }
    return sum;
  }

  Value load(uint32_t array, Value at) {
    const Value value = cfg_.emit(at_, Op::load_indexed, array == 2 ? narrow_ : kInt,
                                  {cfg_.pool.argument(array), at});
    return array == 2 ? cfg_.emit(at_, random_.one_in(3) ? Op::zext : Op::sext, kInt, {value})
                      : value;
  }

  Value expression() {
    const uint32_t array = random_.below(3);
    const Value first = index(array);
    Value value = load(array, first);
    for (int next = 1, window = random_.one_in(2) ? 1 : random_.between(2, 4); next < window;
         ++next) {
      value = emit(Op::sub, emit(Op::mul, value, number(3)),
                   load(array, emit(Op::add, first, number(next))));
    }
    return random_.one_in(2) ? value : emit(Op::mul, value, load(2, index(2)));
  }

  void write_store(Value value) {
    const uint32_t array = random_.one_in(4) ? 1 : 0;
    cfg_.emit(at_, Op::store_indexed, Type::boolean(),
              {value, cfg_.pool.argument(array), index(array)});
  }

  Count random_count() {
    const Value end = random_.one_in(2) ? size() : number(random_.between(2, 6));
    if (random_.one_in(8)) return {end, number(0), -1};
    const bool is_triangular = !counters_.empty() && random_.one_in(10);
    return {is_triangular ? counters_.back() : number(random_.one_in(5) ? 1 : 0), end,
            random_.one_in(8) ? 2 : 1};
  }

  void write_loops(Value sum) {
    Count count = random_count();
    for (int left = random_.one_in(3) ? 2 : 1; left > 0; --left) {
      write_loop(count, sum);
      if (random_.one_in(6)) count = random_count();
    }
  }

  void write_loop(const Count& count, Value sum) {
    const Value counter = cfg_.new_variable(kInt);
    cfg_.assign(at_, counter, count.start);
    const BlockId header = cfg_.add_block();
    const BlockId body = cfg_.add_block();
    const BlockId exit = cfg_.add_block();
    cfg_[at_].jumps = {{header}};
    cfg_[header].operands = {
        cfg_.compare(header, counter, count.end, count.step > 0 ? Compare("slt") : "sgt")};
    cfg_[header].jumps = {{body}, {exit}};
    at_ = body;
    counters_.push_back(counter);
    write_body(sum);
    counters_.pop_back();
    cfg_.assign(at_, counter, emit(Op::add, counter, number(count.step)));
    cfg_[at_].jumps = {{header}};
    at_ = exit;
  }

  /// `sum` is no value where nothing is being added up.
  void write_body(Value sum) {
    if (is_perfect_) {
      return counters_.size() == 1 ? write_loop(random_count(), Value())
                                   : write_store(expression());
    }
    if (counters_.size() == kMaxNesting || random_.below(4) < counters_.size()) {
      const Value value = expression();
      if (sum && (counters_.size() > 1 || random_.one_in(3)))
        return cfg_.assign(at_, sum, emit(Op::add, sum, value));
      return write_store(value);
    }
    if (random_.one_in(2)) return write_loops(random_.one_in(6) ? sum : Value());
    const Value own = cfg_.new_variable(kInt);
    cfg_.assign(at_, own, random_.one_in(2) ? number(0) : expression());
    write_loops(own);
    write_store(own);
    if (sum && random_.one_in(3))
      cfg_.assign(at_, sum, emit(Op::sub, emit(Op::mul, sum, number(5)), own));
  }

  Random& random_;
  const Type narrow_;
  const bool is_perfect_;  // it starts as two loops with nothing between, which can change places
  loops::Cfg cfg_;
  BlockId at_ = 0;
  std::vector<Value> counters_;
  Value strides_[3][kMaxNesting];
};

}  // namespace

RandomNest random_nest(uint64_t seed) {
  Random random(seed);
  RandomNest nest{NestWriter(random).run()};
  const auto contents = [&] {
    std::vector<int> values(2 * kMiddle);
    for (int& value : values) value = random.between(-128, 127);
    return fmt::format("[{}]", fmt::join(values, ","));
  };
  const std::string arrays =
      fmt::format("{}", fmt::join({contents(), contents(), contents()}, ","));
  for (const auto& [n, m] : {std::pair(6, 5), {4, 6}, {3, 0}, {0, 2}, {1, 3}}) {
    nest.runs.push_back({parse_arguments({"args", fmt::format("[{}, {}, {}]", arrays, n, m)})});
  }
  complete_runs(nest.graph, nest.runs);
  return nest;
}

}  // namespace graft::test
