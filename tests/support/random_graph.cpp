#include "tests/support/random_graph.h"

#include "engine/graph/graph.h"
#include "engine/rewrite/editor.h"
#include "flow/cfg.h"
#include "interp/run.h"
#include "support/random.h"

namespace graft::test {
namespace {

constexpr Type kInt = Type::integer(32);
constexpr Type kBool = Type::boolean();
constexpr int kElements = 8;

class GraphMaker {
 public:
  explicit GraphMaker(uint64_t seed) : random_(seed) {
    graph_.arguments = {Type::pointer(), kInt};
    graph_.result = kInt;
  }

  RandomProgram run() {
    const Value round = header(kInt, add(Op::grant_once, kInt, {number(0)}));
    feed(open_.back(), add(Op::add, kInt, {round, number(1)}));
    open_.pop_back();
    compare(round);
    for (int steps = random_.between(2, 14); steps > 0; --steps) step();
    for (const Value prev : open_) {
      for (int feeds = random_.one_in(12) ? random_.between(0, 2) : 1; feeds > 0; --feeds) {
        feed(prev, pick(graph_.type(prev)));
      }
    }
    if (random_.one_in(8)) graph_.add(Op::return_value, {}, {gate(pick(kInt), pick(kBool))});
    const Value last =
        random_.one_in(4)
            ? pick(kBool)
            : add(Op::icmp, kBool, {round, number(random_.between(0, 9)), graph_.keyword("sge")});
    graph_.add(Op::return_value, {}, {gate(pick(kInt), last)});
    std::vector<int64_t> elements(kElements);
    for (int64_t& element : elements) element = random_.between(-9, 9);
    return {graph_, {{Argument::integers(elements), Argument::integer(random_.between(0, 5))}}};
  }

 private:
  std::vector<Value>& values(Type type) { return type == kBool ? conditions_ : numbers_; }
  Value number(int64_t value) { return graph_.integer(kInt, value); }
  Value gate(Value v, Value c) { return add(Op::grant_predicate, graph_.type(v), {v, c}); }

  Value add(Op op, Type type, std::initializer_list<Value> operands) {
    return values(type).emplace_back(graph_.add(op, type, operands));
  }

  Value pick(Type type) {
    const std::vector<Value>& all = values(type);
    const size_t recent = random_.one_in(2) ? std::min<size_t>(all.size(), 3) : all.size();
    return all[all.size() - 1 - random_.below(recent)];
  }

  Value immediate(Type type) {
    if (type == kBool) return graph_.boolean(!random_.one_in(4));
    return random_.one_in(4) ? graph_.argument(1) : number(random_.between(-2, 6));
  }
  Value any(Type type) { return random_.one_in(3) ? immediate(type) : pick(type); }

  Value compare(Value left) {
    static constexpr const char* kTests[] = {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ugt"};
    return add(Op::icmp, kBool, {left, any(kInt), graph_.keyword(kTests[random_.below(8)])});
  }

  Value header(Type type, Value first) {
    open_.push_back(graph_.add(Op::prev, type, {}));
    return add(Op::phi_start, type, {first, open_.back()});
  }

  void feed(Value prev, Value value) {
    const auto old = graph_.operands(prev.node());
    std::vector<Value> feeds(old.begin(), old.end());
    feeds.push_back(value);
    graph_.set_operands(prev.node(), feeds);
  }

  Value index() {
    return random_.one_in(4) ? number(random_.below(kElements))
                             : add(Op::and_, kInt, {pick(kInt), number(kElements - 1)});
  }

  void counted_loop() {
    const Value i = header(kInt, add(Op::grant_once, kInt, {any(kInt)}));
    const Value step = number(random_.between(-1, 2));
    const Value go = compare(random_.one_in(2) ? i : add(Op::add, kInt, {i, step}));
    feed(open_.back(), add(Op::add, kInt, {gate(i, go), step}));
    open_.pop_back();
  }

  void loop_control() {
    const Value parent = random_.one_in(2) ? graph_.boolean(true) : pick(kBool);
    const Value kind = graph_.keyword(random_.one_in(3) ? "decrement" : "increment");
    const Value made = add(Op::loop_control, kInt,
                           {parent, kind, any(kInt), any(kInt), number(random_.between(1, 2))});
    graph_[made.node()].runs_once = graph_.constant_behind(parent) ? 1 : 0;
    add(Op::result, kBool, {made});
  }

  void diamond(Type type) {
    const Value condition = pick(kBool);
    const Value then = gate(any(type), condition);
    add(Op::phi, type, {then, gate(any(type), add(Op::not_, kBool, {condition}))});
  }

  void step() {
    static constexpr Op kArithmetic[] = {Op::add, Op::sub, Op::mul, Op::or_};
    const Type type = random_.one_in(4) ? kBool : kInt;
    switch (random_.below(16)) {
      case 0:
        add(Op::grant_once, type, {any(type)});
        break;
      case 1:
        add(random_.one_in(2) ? Op::constant : Op::grant_always, type, {immediate(type)});
        break;
      case 2:
      case 3:
        gate(any(type), random_.one_in(9) ? immediate(kBool) : pick(kBool));
        break;
      case 4:
        header(type, add(Op::grant_once, type, {immediate(type)}));
        break;
      case 5:
        open_.push_back(add(Op::prev, type, {}));
        break;
      case 6:
        diamond(type);
        break;
      case 7:
        add(Op::phi, type, {pick(type), pick(type)});
        break;
      case 8:
        compare(pick(kInt));
        break;
      case 9:
        add(Op::load_indexed, kInt, {graph_.argument(0), index()});
        break;
      case 10:
      case 11:
        graph_.add(Op::store_indexed, kBool, {any(kInt), graph_.argument(0), index()});
        break;
      case 12:
        loop_control();
        break;
      case 13:
        counted_loop();
        break;
      default:
        add(kArithmetic[random_.below(4)], kInt, {pick(kInt), any(kInt)});
    }
  }

  Random random_;
  Graph graph_;
  std::vector<Value> numbers_;
  std::vector<Value> conditions_;
  std::vector<Value> open_;  // the `prev` nodes that have no feed yet
};

}  // namespace

std::optional<RandomProgram> random_predicate_graph(uint64_t seed) {
  RandomProgram program = GraphMaker(seed).run();
  try {
    run(program.graph, nullptr, program.inputs[0], {.step_limit = 3000});
  } catch (const RunError&) {
    return std::nullopt;
  }
  return program;
}

RandomProgram scrambled_program(uint64_t seed) {
  RandomProgram program = random_program(seed);
  if (seed % 2 == 0) return program;
  Graph& graph = program.graph;
  Random random(seed);
  std::vector<std::vector<NodeId>> blocks;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::block) blocks.emplace_back();
    blocks.back().push_back(id);
  }
  if (blocks.size() == 1) return program;

  std::vector<Value> jump;
  for (const NodeId id : blocks[1 + random.below(blocks.size() - 1)]) {
    if (graph[id].op == Op::block) jump.push_back(Value::wire(id));
    if (graph[id].op == Op::block_argument) jump.push_back(loops::any_value(graph, graph[id].type));
  }
  blocks.push_back(
      {graph.add(Op::block, {}, {}).node(),
       graph.add(Op::store, kBool, {graph.integer(kInt, 99), graph.argument(0)}).node(),
       graph.add(Op::br, {}, jump).node()});

  for (size_t i = blocks.size() - 1; i > 1; --i) std::swap(blocks[i], blocks[1 + random.below(i)]);
  std::vector<NodeId> order;
  for (const auto& block : blocks) order.insert(order.end(), block.begin(), block.end());
  reorder(graph, order);
  legalize(graph);
  return program;
}

}  // namespace graft::test
