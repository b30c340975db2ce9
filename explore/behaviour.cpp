// The shape runs for some rounds with its inputs in every order, and the least hash of its results
// counts. Numbers are small, so that compares meet equal values and all widths agree. Memory is a
// fixed function of the address.
#include "explore/shapes.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "engine/graph/expand.h"
#include "engine/graph/number_domain.h"
#include "support/random.h"

namespace graft::explore {
namespace {

constexpr uint64_t kSampledRounds = 160;

using Sample = std::optional<Word>;  // nothing if it is invalid

Word number_for(uint64_t seed, Type type) {
  Random random(seed);
  if (type.is_boolean()) return random.one_in(2) ? kTrue : 0;
  const int number = random.one_in(4) ? random.between(-100, 100) : random.between(-2, 3);
  return type.is_float() ? float_word(number * 0.3, type.width()) : wrap(number, type.width());
}

class Evaluator {
 public:
  explicit Evaluator(const Shape& shape) : parts_(expand_defined_ops(shape.graph)) {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      operations_.push_back(is_wiring(graph_[id].op) ? Operation() : operation_of(graph_, id));
    }
    for (const NodeId result : shape.results) {
      const auto last = std::find(parts_.origin.rbegin(), parts_.origin.rend(), result);
      results_.push_back(static_cast<NodeId>(parts_.origin.rend() - last - 1));
    }
  }

  /// A hash for each result. `order` says which input gets each of the seeded streams.
  std::vector<uint64_t> run(const std::vector<size_t>& order) {
    std::vector<uint64_t> hashes(results_.size());
    now_.assign(graph_.size(), std::nullopt);
    held_ = now_;
    inputs_.resize(order.size());
    for (uint64_t round = 0; round < kSampledRounds; ++round) {
      // State is at its most telling soon after the start.
      if (round % 8 == 0) std::ranges::fill(held_, std::nullopt);
      for (size_t stream = 0; stream < order.size(); ++stream) {
        const uint64_t seed = round * order.size() + stream;
        inputs_[order[stream]] =
            mix_bits(~seed) % 5 == 0 ? Sample() : number_for(seed, graph_.arguments[order[stream]]);
      }
      for (NodeId id = 0; id < graph_.size(); ++id) now_[id] = evaluate(id);
      for (NodeId id = 0; id < graph_.size(); ++id) {
        if (graph_[id].op == Op::prev) held_[id] = join(id);
      }
      for (size_t r = 0; r < results_.size(); ++r) {
        const Sample result = now_[results_[r]];
        hashes[r] = mix_bits(hashes[r] + 1) + (result ? 2 * static_cast<uint64_t>(*result) + 1 : 0);
      }
    }
    return hashes;
  }

 private:
  Sample sample(Value value) const {
    if (value.is_wire()) return now_[value.node()];
    const Immediate& given = graph_.immediate(value);
    return given.kind == Immediate::Kind::argument ? inputs_[given.bits] : bits_of(given);
  }

  /// Two valid inputs are an error, for which any value will do that ignores their order.
  Sample join(NodeId id) const {
    Sample joined;
    for (const Value value : graph_.operands(id)) {
      if (const Sample input = sample(value)) joined = joined.value_or(0) ^ *input;
    }
    return joined;
  }

  Sample evaluate(NodeId id) {
    const Op op = graph_[id].op;
    if (op == Op::prev) return held_[id];
    if (is_phi(op)) return join(id);
    std::vector<Word> in;
    for (const Value value : graph_.operands(id)) {
      const Sample input = sample(value);
      if (!input) return std::nullopt;
      in.push_back(*input);
    }
    if (op == Op::grant_predicate) return in[1] != 0 ? in[0] : Sample();
    if (op == Op::grant_once) return held_[id] ? Sample() : held_[id] = in[0];
    // Any function will do for a counter that tells its start, its end and its step apart.
    if (op == Op::loop_control) return in[0] + 3 * in[2] + 5 * in[3] + 7 * in[4];
    if (divides(op) && in[1] == 0) return 0;
    if (NumberDomain numbers; operations_[id].is_primitive()) {
      return compute(numbers, operations_[id], in.data());
    }
    uint64_t address = 0;
    for (size_t i = is_store(op) ? 1 : 0; i < in.size(); ++i)
      address += static_cast<uint64_t>(in[i]);
    if (is_load(op)) return number_for(address, graph_[id].type);
    return static_cast<Word>(is_store(op) ? mix_bits(address) + static_cast<uint64_t>(in[0])
                                          : address);
  }

  const Expansion parts_;
  const Graph& graph_ = parts_.graph;
  std::vector<Operation> operations_;
  std::vector<NodeId> results_;
  std::vector<Sample> inputs_;
  std::vector<Sample> now_;
  std::vector<Sample> held_;  // of each reserve and grant_once
};

/// Ops that state their types are one unit only if those are equal.
uint64_t stated_types(const Graph& graph) {
  uint64_t sum = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph.info(id).result == Sort::given) sum += mix_bits(graph[id].type.bits());
  }
  return sum;
}

}  // namespace

Behaviour behaviour_of(const Shape& shape) {
  Evaluator evaluator(shape);
  std::optional<Behaviour> least;
  Behaviour tried{.inputs = std::vector<size_t>(shape.graph.arguments.size()),
                  .results = std::vector<size_t>(shape.results.size())};
  std::iota(tried.inputs.begin(), tried.inputs.end(), 0);
  do {
    const std::vector<uint64_t> hashes = evaluator.run(tried.inputs);
    std::iota(tried.results.begin(), tried.results.end(), 0);
    std::ranges::stable_sort(tried.results, {}, [&](size_t r) { return hashes[r]; });
    tried.fingerprint = stated_types(shape.graph) + tried.inputs.size();
    for (const size_t r : tried.results)
      tried.fingerprint = mix_bits(tried.fingerprint) + hashes[r];
    if (!least || tried.fingerprint < least->fingerprint) least = tried;
  } while (std::ranges::next_permutation(tried.inputs).found);
  return *least;
}

}  // namespace graft::explore
