// Sets of ops grow one neighbour at a time, so each is connected. A set is convex if no wire leaves
// it and comes back within the round, and only then can one op, which fires once, take its place.
// Growth goes on through sets that are not convex, as a further op may close the gap.
//
// Larger sets are too many for that. Of those only the cones count: all the arithmetic between one
// result and a cut of few values, which is how logic is covered with lookup tables.
#include "explore/shapes.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "engine/analysis/users.h"
#include "engine/graph/expand.h"

namespace graft::explore {
namespace {

/// Of each size. Only graphs with a value of very many users reach it.
constexpr size_t kMostSets = 20'000;
constexpr size_t kMostCuts = 48;  // that are kept for one node

using Members = std::vector<NodeId>;  // sorted

bool holds(const Members& members, NodeId id) { return std::ranges::binary_search(members, id); }

Members joined(Members members, NodeId id) {
  if (!holds(members, id)) members.insert(std::ranges::lower_bound(members, id), id);
  return members;
}

bool can_be_part(const Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  const OpInfo& info = graph.info(id);
  return is_phi(op) || op == Op::grant_predicate || op == Op::grant_once ||
         op == Op::loop_control || (info.is_strict() && info.results == 1);
}

bool is_literal(const Immediate& given) {
  return given.kind == Immediate::Kind::keyword ||
         (given.kind == Immediate::Kind::integer && given.type.is_integer()) ||
         (given.kind == Immediate::Kind::floating && std::isfinite(given.floating()));
}

/// Copies the members from the results upwards, so that alike parts give equal shapes.
class Extractor {
 public:
  Extractor(const Graph& graph, const Members& members)
      : graph_(graph), members_(members), shape_{Graph(graph.ops)} {}

  Shape run(std::vector<NodeId> results) {
    std::ranges::stable_sort(results, {}, [&](NodeId id) { return graph_[id].op; });
    for (const NodeId id : results) shape_.results.push_back(copy(Value::wire(id)).node());
    while (!reserves_.empty()) {
      const NodeId reserve = reserves_.back();
      reserves_.pop_back();
      const std::vector<Value> feeds = copy_operands(reserve);
      shape_.graph.set_operands(copies_.at(Value::wire(reserve)).node(), feeds);
    }
    return std::move(shape_);
  }

 private:
  bool is_member(Value value) const { return value.is_wire() && holds(members_, value.node()); }

  std::optional<Immediate> literal(Value value) const {
    const Value constant = graph_.constant_behind(value);
    if (!constant || !is_literal(graph_.immediate(constant))) return std::nullopt;
    return graph_.immediate(constant);
  }

  std::vector<Value> copy_operands(NodeId id) {
    std::vector<Value> operands(graph_.operands(id).begin(), graph_.operands(id).end());
    const auto rank = [&](Value value) {
      return std::pair(is_member(value) ? 0
                       : literal(value) ? 2
                                        : 1,
                       is_member(value) ? graph_.op(value) : Op::dead);
    };
    if (graph_.info(id).commutes && operands.size() > 1 && rank(operands[1]) < rank(operands[0])) {
      std::swap(operands[0], operands[1]);
    }
    for (size_t i = 0; i < operands.size(); ++i) {
      // A unit that counts serves any loop of its direction and step.
      const bool is_loop_input = graph_[id].op == Op::loop_control && i != 1 && i != 4;
      operands[i] =
          is_loop_input ? shape_.graph.add_argument(graph_.type(operands[i])) : copy(operands[i]);
    }
    return operands;
  }

  Value copy(Value value) {
    Graph& made = shape_.graph;
    if (const auto given = literal(value)) return made.intern(*given);
    if (const auto known = copies_.find(value); known != copies_.end()) return known->second;
    if (!is_member(value)) return copies_[value] = made.add_argument(graph_.type(value));
    const Node& node = graph_[value.node()];
    if (node.op == Op::result) return Value::wire(copy(graph_.operand(value.node(), 0)).node() + 1);
    std::vector<Value> operands;
    if (node.op == Op::prev) {
      reserves_.push_back(value.node());
    } else {
      operands = copy_operands(value.node());
    }
    const Value copied = copies_[value] = made.add(node.op, node.type, operands);
    if (node.op == Op::loop_control) made.add(Op::result, Type::boolean(), {copied});
    return copied;
  }

  const Graph& graph_;
  const Members& members_;
  Shape shape_;
  std::map<Value, Value> copies_;
  std::vector<NodeId> reserves_;  // whose feeds are still to be copied
};

class ShapeFinder {
 public:
  explicit ShapeFinder(const Graph& graph)
      : graph_(graph), users_(graph), neighbours_(graph.size()) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      for (const NodeId user : users_.of(id)) {
        connect(id, user);
        for (const NodeId other : users_.of(id)) {
          if (has_same_operands(user, other)) connect(user, other);
        }
      }
    }
  }

  std::vector<Shape> run(size_t most_ops) {
    std::set<Members> sets;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (can_be_part(graph_, id)) sets.insert({id});
    }
    for (size_t size = 2; size <= most_ops; ++size) {
      sets = grown(sets);
      for (Members members : sets) {
        if (!complete_stream(members) || !is_convex(members)) continue;
        add_shape(members);
        if (const Members all = with_state(members); all != members) add_shape(all);
      }
    }
    return std::move(shapes_);
  }

  std::vector<Shape> cones(size_t least_ops) {
    // For each node, the ops of the largest cone behind each cut.
    std::vector<std::map<std::set<Value>, Members>> behind(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!can_be_part(graph_, id) || !graph_.info(id).is_pure()) continue;
      behind[id] = {{{}, {id}}};
      for (const Value operand : graph_.operands(id)) {
        if (graph_.constant_behind(operand) && !graph_.is_argument(graph_.constant_behind(operand)))
          continue;
        auto ways = operand.is_wire() ? behind[operand.node()] : decltype(behind)::value_type();
        ways[{operand}] = {};
        for (const auto& [cut, members] : std::exchange(behind[id], {})) {
          for (auto [further, more] : ways) {
            std::set<Value> both = cut;
            both.insert(further.begin(), further.end());
            for (const NodeId member : members) more = joined(std::move(more), member);
            if (both.size() > ShapeLimits::kInputs || more.size() > ShapeLimits::kMostInCone)
              continue;
            if (Members& known = behind[id][both]; known.size() < more.size()) known = more;
          }
        }
      }
      for (const auto& [cut, members] : behind[id]) {
        if (members.size() >= std::max(least_ops, 2 * cut.size())) add_shape(members, 1);
      }
      for (size_t widest = ShapeLimits::kInputs; behind[id].size() > kMostCuts; --widest)
        std::erase_if(behind[id], [&](const auto& entry) { return entry.first.size() == widest; });
    }
    return std::move(shapes_);
  }

 private:
  void connect(NodeId a, NodeId b) {
    if (a == b || !can_be_part(graph_, a) || !can_be_part(graph_, b)) return;
    neighbours_[a].insert(b);
    neighbours_[b].insert(a);
  }

  /// As a sum and a difference have, which then share their routes.
  bool has_same_operands(NodeId a, NodeId b) const {
    const auto own = graph_.operands(a);
    return own.size() > 1 && std::ranges::all_of(own, &Value::is_wire) &&
           std::ranges::is_permutation(own, graph_.operands(b));
  }

  std::set<Members> grown(const std::set<Members>& sets) const {
    const auto accesses = [&](NodeId id) { return graph_.info(id).accesses_memory(); };
    std::set<Members> larger;
    for (const Members& members : sets) {
      const bool has_access = std::ranges::any_of(members, accesses);  // a tile has one port
      for (const NodeId member : members) {
        for (const NodeId next : neighbours_[member]) {
          if (holds(members, next) || (has_access && accesses(next))) continue;
          if (larger.size() < kMostSets) larger.insert(joined(members, next));
        }
      }
    }
    return larger;
  }

  /// A loop_control is a part only of a streaming load: one that takes its index, and gives it no
  /// operand. Adds its second result.
  bool complete_stream(Members& members) const {
    const auto counts = [&](NodeId id) { return graph_[id].op == Op::loop_control; };
    const auto counter = std::ranges::find_if(members, counts);
    if (counter == members.end()) return true;
    const NodeId loop = *counter;
    const auto streams = [&](NodeId id) { return is_load(graph_[id].op) && holds(members, id); };
    const auto is_inside = [&](Value value) {
      return value.is_wire() && holds(members, value.node());
    };
    if (std::ranges::count_if(members, counts) > 1 ||
        std::ranges::none_of(users_.of(loop), streams) ||
        std::ranges::any_of(graph_.operands(loop), is_inside)) {
      return false;
    }
    members = joined(std::move(members), loop + 1);
    return true;
  }

  bool is_convex(const Members& members) const {
    std::set<NodeId> downstream;  // outside the set; ids rise along wires
    for (NodeId id = members.front(); id <= members.back(); ++id) {
      if (!holds(members, id) && !downstream.contains(id)) continue;
      for (const NodeId user : users_.of(id)) {
        if (graph_[user].op == Op::prev) continue;
        assert(user > id);
        if (!holds(members, user)) downstream.insert(user);
        if (holds(members, user) && downstream.contains(id)) return false;
      }
    }
    return true;
  }

  /// Adds each reserve that the set feeds, and that only it reads.
  Members with_state(const Members& members) const {
    const auto is_inside = [&](NodeId id) { return holds(members, id); };
    Members all = members;
    for (const NodeId member : members) {
      for (const NodeId user : users_.of(member)) {
        const bool is_state = graph_[user].op == Op::prev && !users_.of(user).empty() &&
                              std::ranges::all_of(users_.of(user), is_inside);
        if (is_state && !holds(all, user)) all = joined(all, user);
      }
    }
    return all;
  }

  void add_shape(const Members& members, size_t most_results = ShapeLimits::kResults) {
    const auto is_outside = [&](NodeId id) { return !holds(members, id); };
    std::vector<NodeId> results;
    bool stores = false;
    for (const NodeId id : members) {
      stores |= graph_.info(id).writes;
      if (graph_.info(id).writes || std::ranges::any_of(users_.of(id), is_outside))
        results.push_back(id);
    }
    if (results.empty() || results.size() > (stores ? 1 : most_results)) return;
    Shape shape = Extractor(graph_, members).run(results);
    if (shape.graph.arguments.size() <= ShapeLimits::kInputs) shapes_.push_back(std::move(shape));
  }

  const Graph& graph_;
  const Users users_;
  std::vector<std::set<NodeId>> neighbours_;
  std::vector<Shape> shapes_;
};

bool is_number(const Graph& graph, Value value) {
  return value.is_immediate() && graph.immediate(value).is_number();
}

}  // namespace

std::vector<Shape> find_shapes(const Graph& graph, const ShapeLimits& limits) {
  assert(graph.form == Form::predicate && limits.ops <= ShapeLimits::kMostOps);
  return ShapeFinder(graph).run(limits.ops);
}

std::vector<Shape> find_cones(const Graph& graph, const ShapeLimits& limits) {
  return ShapeFinder(expand_defined_ops(graph).graph).cones(limits.ops + 1);
}

std::vector<Immediate> numbers_of(const Shape& shape) {
  std::vector<Immediate> numbers;
  for (NodeId id = 0; id < shape.graph.size(); ++id) {
    for (const Value value : shape.graph.operands(id)) {
      if (is_number(shape.graph, value)) numbers.push_back(shape.graph.immediate(value));
    }
  }
  return numbers;
}

Shape with_inputs_for(Shape shape, const std::vector<bool>& chosen) {
  Graph& graph = shape.graph;
  size_t place = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (Value& value : graph.operands(id)) {
      if (!is_number(graph, value) || !chosen[place++]) continue;
      value = graph.add_argument(graph.type(value));
    }
  }
  assert(place == chosen.size());
  return shape;
}

}  // namespace graft::explore
