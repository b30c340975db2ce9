// The low half of a sum, a product or a bitwise op follows from the low halves of its operands. Any
// other op is right only if the upper halves say nothing new. What is known of each value starts
// at its best and falls until nothing changes, so that it can hold all around a loop.
#include "arch/config/configuration.h"

#include <algorithm>
#include <utility>

#include "engine/graph/expand.h"

namespace graft::config {
namespace {

enum Fit : uint8_t {
  kSigned32 = 1,    // the upper half repeats the sign of the lower
  kUnsigned32 = 2,  // the upper half is zero
  kNear32 = 4,      // it is one of those but for steps by constants, as a counter and its end are
  kAllFits = 7,
};

bool is_long(Type type) { return type.is_number() && type.width() > 32; }

class HalfWords {
 public:
  explicit HalfWords(const Graph& graph)
      : graph_(graph), fits_(graph.size(), kAllFits), is_carried_(graph.size()) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      is_carried_[id] = graph[id].op == Op::prev || graph[id].op == Op::loop_control ||
                        std::ranges::any_of(graph.operands(id), [&](Value value) {
                          return is_long(graph.type(value)) && is_carried(value);
                        });
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (NodeId id = 0; id < graph.size(); ++id) {
        if (!is_long(graph[id].type)) continue;
        const unsigned fit = fits_[id] & derive(id);
        changed |= std::exchange(fits_[id], fit) != fit;
      }
    }
  }

  bool is_enough(NodeId id) const {
    const Op op = graph_[id].op;
    const auto operands = graph_.operands(id);
    const auto takes = [&](auto test) {
      return std::ranges::any_of(operands, [&](Value value) { return test(graph_.type(value)); });
    };
    const auto is_double = [](Type type) { return type.is_float() && is_long(type); };
    const bool gives_long = is_long(graph_[id].type);
    if (is_double(graph_[id].type) || takes(is_double)) return false;
    if (is_load(op)) return !gives_long;
    if (is_store(op)) return !is_long(graph_.type(operands[0]));
    if (!gives_long && !takes(is_long)) return true;
    const unsigned all = common(id);
    const bool counts = (all & kNear32) != 0 && std::ranges::any_of(operands, [&](Value value) {
                          return is_carried(value);
                        });
    switch (op) {
      case Op::shl:
        return is_short_shift(id);
      case Op::ashr:
        return is_short_shift(id) && (all & kSigned32) != 0;
      case Op::lshr:
        return is_short_shift(id) && (all & kUnsigned32) != 0;
      case Op::div:
      case Op::rem:
        return (all & kSigned32) != 0;
      case Op::udiv:
      case Op::urem:
        return (all & kUnsigned32) != 0;
      case Op::icmp:
        return counts || (all & kSigned32) != 0 ||
               ((all & kUnsigned32) != 0 && !word_of(id).starts_with('s'));
      case Op::not_:
      case Op::return_value:
        return counts || (all & kSigned32) != 0 || (all & kUnsigned32) != 0;
      case Op::loop_control:
        return (all & kNear32) != 0;
      case Op::cast:
        if (graph_.type(operands[0]).is_float()) return false;
        if (!graph_[id].type.is_float()) return true;
        return (all & (word_of(id) == "uitofp" ? kUnsigned32 : kSigned32)) != 0;
      default:
        return op < Op::first_declared;
    }
  }

 private:
  bool is_carried(Value value) const { return value.is_wire() && is_carried_[value.node()]; }

  std::string_view word_of(NodeId id) const {
    return graph_.immediate(graph_.operands(id).back()).keyword().text();
  }

  std::optional<int64_t> number(Value value) const {
    const Value constant = graph_.constant_behind(value);
    if (!constant || graph_.immediate(constant).kind != Immediate::Kind::integer) return {};
    return graph_.immediate(constant).integer();
  }

  /// A narrower tile takes the count modulo 32.
  bool is_short_shift(NodeId id) const {
    return static_cast<uint64_t>(number(graph_.operand(id, 1)).value_or(-1)) < 32;
  }

  unsigned fit_of(Value value) const {
    if (!is_long(graph_.type(value))) return kAllFits;
    if (value.is_wire()) return fits_[value.node()];
    const std::optional<int64_t> given = number(value);
    if (!given) return kSigned32 | kNear32;
    return (std::in_range<int32_t>(*given) ? kSigned32 | kNear32 : 0) |
           (std::in_range<uint32_t>(*given) ? kUnsigned32 | kNear32 : 0);
  }

  unsigned common(NodeId id) const {
    unsigned all = kAllFits;
    for (const Value value : graph_.operands(id)) all &= fit_of(value);
    return all;
  }

  unsigned derive(NodeId id) const {
    const Op op = graph_[id].op;
    const auto operands = graph_.operands(id);
    const bool widens = (op == Op::sext || op == Op::zext || op == Op::cast) &&
                        graph_.type(operands[0]).is_integer() && !is_long(graph_.type(operands[0]));
    if (widens) {
      if (op == Op::sext || (op == Op::cast && word_of(id) != "extui")) return kSigned32 | kNear32;
      return graph_.type(operands[0]).width() < 32 ? kAllFits : kUnsigned32 | kNear32;
    }
    switch (op) {
      case Op::add:
      case Op::sub:
        return number(operands[0]) || number(operands[1]) ? common(id) & kNear32 : 0;
      case Op::and_:
        if (fit_of(operands[0]) == kAllFits || fit_of(operands[1]) == kAllFits) return kAllFits;
        return ((fit_of(operands[0]) | fit_of(operands[1])) & kUnsigned32) != 0
                   ? common(id) | kUnsigned32 | kNear32
                   : common(id);
      case Op::loop_control:
        return kSigned32 | kNear32;
      case Op::mul:
      case Op::shl:
        return 0;
      default:
        return common(id);
    }
  }

  const Graph& graph_;
  std::vector<unsigned> fits_;
  std::vector<bool> is_carried_;  // it comes from a 64-bit value of an earlier round
};

}  // namespace

std::optional<NodeId> first_wide_op(const Graph& graph) {
  const Expansion expansion = expand_defined_ops(graph);
  const HalfWords halves(expansion.graph);
  for (NodeId id = 0; id < expansion.graph.size(); ++id) {
    if (!is_wiring(expansion.graph[id].op) && !halves.is_enough(id)) return expansion.origin[id];
  }
  return std::nullopt;
}

}  // namespace graft::config
