#include "dialect/body_plan.h"

#include <algorithm>
#include <span>
#include <utility>

#include "dialect/dialect.h"
#include "dialect/mapping_text.h"
#include "dialect/output.h"
#include "dialect/statement.h"

namespace graft::mlir {
namespace {

/// Writes `{a, b}`, or nothing if it gets no entry.
class Dictionary {
 public:
  Dictionary(Output& out, std::string_view open) : out_(out), open_(open) {}

  Output& entry() { return out_ << (std::exchange(is_empty_, false) ? open_ : ", "); }
  void close(std::string_view text) {
    if (!is_empty_) out_ << text;
  }

 private:
  Output& out_;
  std::string_view open_;
  bool is_empty_ = true;
};

class NodeWriter {
 public:
  NodeWriter(const BodyPlan& plan, std::string_view indent, std::string& text)
      : plan_(plan), graph_(plan.graph), indent_(indent), out_(text) {}

  void run(NodeId begin, NodeId end) {
    auto move = std::ranges::lower_bound(plan_.ctrl_movs, begin, {}, &BodyPlan::CtrlMov::after);
    for (id_ = begin; id_ < end; ++id_) {
      write_node();
      for (; move != plan_.ctrl_movs.end() && move->after == id_; ++move) write_ctrl_mov(*move);
    }
    if (end == graph_.size() && graph_.form != Form::control_flow) {
      start_line() << "neura.yield";
      write_move_attributes(nullptr, plan_.header.yield.attributes);
      end_line(plan_.header.yield);
    }
    out_.finish();
  }

 private:
  /// An operand that is written as one, and not folded.
  struct Wire {
    std::string_view prefix;
    size_t number;
    const std::string* type;
    uint32_t place;
  };

  Output& start_line() { return out_ << indent_ << "  "; }

  void end_line(const KeptText& kept, uint32_t line = 0) {
    const std::string_view location =
        kept.location.empty() ? plan_.header.op_locations.of(line) : kept.location;
    if (!location.empty()) out_ << " " << location;
    out_ << "\n";
  }

  /// A node that became another op has lost its attributes.
  const KeptText& kept_of(NodeId id) const {
    const KeptText& kept = graph_.kept[graph_[id].kept];
    return kept.op == graph_[id].op ? kept : graph_.kept[0];
  }

  void write_node() {
    const Node& node = graph_[id_];
    if (node.op == Op::block) return write_label();
    if (node.op == Op::prev && plan_.mapping == nullptr) write_reserve(id_, plan_.numbers[id_]);
    if (is_wiring(node.op) || plan_.is_on_every_tile(id_)) return;
    collect_wires();
    if (plan_.mapping != nullptr) write_moves();
    start_line();
    results_ = plan_.printed_results(id_);
    for (size_t i = 0; i < results_; ++i) out_ << (i == 0 ? "%" : ", %") << plan_.numbers[id_] + i;
    if (results_ > 0) out_ << " = ";
    if (!write_custom(node.op)) write_generic(node.op);
    end_line(graph_.kept[node.kept], node.line);
  }

  void collect_wires() {
    wires_.clear();
    const auto operands = graph_.operands(id_);
    for (uint32_t place = 0; place < operands.size(); ++place) {
      const Value value = operands[place];
      if (value.is_wire()) {
        const Node& source = graph_[value.node()];
        wires_.push_back({source.op == Op::block ? "^bb" : "%", plan_.numbers[value.node()],
                          &plan_.wire_text(source.type), place});
      } else if (is_direct_argument(graph_, id_, value)) {
        const Immediate& argument = graph_.immediate(value);
        wires_.push_back({kArgumentPrefix, argument.bits, &plan_.plain_text(argument.type), place});
      }
    }
  }

  void write_label() {
    if (plan_.numbers[id_] == 0) return;
    out_ << indent_ << "^bb" << plan_.numbers[id_];
    Dictionary arguments(out_, "(");
    for (NodeId id = id_ + 1; id < graph_.size(); ++id) {
      if (graph_[id].op == Op::dead) continue;
      if (graph_[id].op != Op::block_argument) break;
      arguments.entry() << "%" << plan_.numbers[id] << ": " << plan_.wire_text(graph_[id].type);
    }
    arguments.close(")");
    out_ << ":\n";
  }

  void write_move_attributes(const Route* route, std::string_view kept) {
    Dictionary attributes(out_, " {");
    if (plan_.mapping != nullptr) attributes.entry() << "dfg_id = " << lines_++ << " : i32";
    if (route != nullptr) attributes.entry() << hops_text(route->hops, plan_.mapping->ii);
    if (!kept.empty()) attributes.entry() << kept;
    attributes.close("}");
  }

  void write_reserve(NodeId prev, size_t number) {
    start_line() << "%" << number << " = neura.reserve";
    write_move_attributes(nullptr, kept_of(prev).attributes);
    out_ << " : " << plan_.wire_text(graph_[prev].type);
    end_line(graph_.kept[graph_[prev].kept], graph_[prev].line);
  }

  void write_ctrl_mov(const BodyPlan::CtrlMov& move) {
    const NodeId feed = graph_.operand(move.prev, move.feed).node();
    start_line() << "neura.ctrl_mov " << plan_.source_name(feed) << " -> %" << move.reserve;
    const KeptText& kept = graph_.kept[kept_of(move.prev).feeds];
    write_move_attributes(move.route, kept.attributes);
    out_ << " : " << plan_.wire_text(graph_[feed].type) << " "
         << plan_.wire_text(graph_[move.prev].type);
    end_line(kept);
  }

  /// Gives each wire a data_mov or a reserve of its own.
  void write_moves() {
    const auto operands = graph_.operands(id_);
    size_t number = plan_.numbers[id_];
    for (const Value operand : operands) number -= operand.is_wire() ? 1 : 0;
    for (Wire& wire : wires_) {
      const Value value = operands[wire.place];
      if (!value.is_wire()) continue;
      if (graph_.op(value) == Op::prev) {
        write_reserve(value.node(), number);
      } else {
        start_line() << "%" << number << " = \"neura.data_mov\"(" << plan_.source_name(value.node())
                     << ")";
        write_move_attributes(&plan_.route(id_, wire.place, 0), {});
        out_ << " : (" << *wire.type << ") -> " << *wire.type << "\n";
      }
      wire.number = number++;
    }
  }

  void write_names(std::span<const Wire> wires) {
    for (const Wire& wire : wires) {
      if (&wire != wires.data()) out_ << ", ";
      out_ << wire.prefix << wire.number;
    }
  }

  void write_types(std::span<const Wire> wires) {
    for (const Wire& wire : wires) {
      if (&wire != wires.data()) out_ << ", ";
      out_ << *wire.type;
    }
  }

  void write_typed(std::span<const Wire> wires) {
    if (wires.empty()) return;
    write_names(wires);
    out_ << " : ";
    write_types(wires);
  }

  void write_result_types() {
    if (results_ != 1) out_ << "(";
    for (NodeId i = 0; i < results_; ++i) {
      if (i > 0) out_ << ", ";
      out_ << plan_.wire_text(graph_[id_ + i].type);
    }
    if (results_ != 1) out_ << ")";
  }

  bool is_folded(size_t place) const {
    const Value value = graph_.operand(id_, place);
    return value.is_immediate() && !is_direct_argument(graph_, id_, value);
  }
  const std::string& folded_text(size_t place) const {
    return plan_.immediates[graph_.operand(id_, place).pool_index()];
  }

  /// The operands from this one on are indices, which Neura numbers; 0 if the op has none.
  static size_t first_index(Op op) {
    if (op == Op::store_indexed) return 2;
    return op == Op::gep || op == Op::gep_typed || op == Op::load_indexed ? 1 : 0;
  }

  void write_properties(Op op) {
    Dictionary properties(out_, " <{");
    const auto property = [&](std::string_view name, size_t place) {
      if (is_folded(place)) properties.entry() << name << " = " << folded_text(place);
    };
    const std::vector<Slot>& slots = graph_.info(id_).slots;
    if (!value_attribute(op).empty()) property(value_attribute(op), 0);
    std::vector<std::pair<std::string_view, size_t>> named;
    for (size_t i = 0; i < slots.size() && op != Op::gep_typed; ++i) {
      if (!slots[i].attribute.empty()) named.emplace_back(slots[i].attribute, i);
    }
    std::ranges::sort(named);  // as MLIR prints a dictionary
    for (const auto& [name, place] : named) property(name, place);
    if (const size_t first = first_index(op); first > 0) {
      Output& out = properties.entry() << "operandSegmentSizes = array<i32: ";
      size_t indices = wires_.size();
      for (size_t place = 0; place < first; ++place) {
        out << (is_folded(place) ? "0, " : "1, ");
        indices -= is_folded(place) ? 0 : 1;
      }
      out << indices << ">";
    }
    if (op == Op::unknown && !kept_of(id_).properties.empty()) {
      properties.entry() << kept_of(id_).properties;
    }
    properties.close("}>");
  }

  void write_attributes() {
    const Node& node = graph_[id_];
    if (wires_.size() == node.operand_count && node.kept == 0 && node.latency == 0 &&
        plan_.mapping == nullptr)
      return;
    Dictionary attributes(out_, " {");
    if (plan_.mapping != nullptr) attributes.entry() << "dfg_id = " << lines_++ << " : i32";
    if (node.op == Op::gep_typed) {
      attributes.entry() << "elem_type = "
                         << graph_.immediate(graph_.operand(id_, 2)).keyword().text();
    }
    const int scheduled = plan_.mapping != nullptr ? plan_.mapping->placements[id_].latency : 1;
    if (scheduled > 1 || node.latency != 0) {
      const int latency = std::clamp<int>(scheduled, graph_.stated_latency(id_), Node::kMaxLatency);
      attributes.entry() << "latency = " << static_cast<size_t>(latency) << " : i32";
    }
    const bool folds = value_attribute(node.op).empty();
    if (folds && node.operand_count > 0) write_folded(attributes, 0);
    if (plan_.mapping != nullptr) {
      attributes.entry() << placement_text(plan_.mapping->placements[id_], plan_.mapping->ii);
    }
    for (size_t place = 1; folds && place < node.operand_count; ++place) {
      write_folded(attributes, place);
    }
    if (!kept_of(id_).attributes.empty()) attributes.entry() << kept_of(id_).attributes;
    attributes.close("}");
  }

  void write_folded(Dictionary& attributes, size_t place) {
    if (!is_folded(place) || !graph_.info(id_).slot(place).attribute.empty()) return;
    // Neura numbers an index, but its code generator reads only lhs_value and rhs_value.
    const bool is_encoded = plan_.mapping != nullptr &&
                            graph_[id_].operand_count == (graph_[id_].op == Op::gep_typed ? 3 : 2);
    if (place > 1 || (place == 1 && first_index(graph_[id_].op) == 1 && !is_encoded)) {
      attributes.entry() << "operand_" << place << "_value = ";
    } else {
      attributes.entry() << (place == 0 ? "lhs_value = " : "rhs_value = ");
    }
    out_ << folded_text(place);
  }

  void write_generic(Op op) {
    out_ << "\"" << (op == Op::unknown ? kept_of(id_).name : graph_.info(id_).spelling) << "\"(";
    write_names(wires_);
    out_ << ")";
    write_properties(op);
    write_attributes();
    out_ << " : (";
    write_types(wires_);
    out_ << ") -> ";
    write_result_types();
  }

  /// False if Neura has no custom form for the op, or none that can hold these operands.
  bool write_custom(Op op) {
    switch (op) {
      case Op::phi_start:
      case Op::grant_predicate:
      case Op::sext:
      case Op::zext:
      case Op::true_steer:
      case Op::false_steer:
      case Op::merge:
      case Op::carry:
      case Op::invariant:
        if (wires_.size() != graph_[id_].operand_count) return false;
        start_custom();
        write_names(wires_);
        write_signature(wires_);
        return true;
      case Op::return_value:
      case Op::return_void:
        start_custom();
        write_typed(wires_);
        write_attributes();
        return true;
      case Op::br:
      case Op::cond_br:
        write_branch(op);
        return true;
      case Op::load_indexed:
      case Op::store_indexed:
        return write_indexed(op);
      case Op::fmax:
      case Op::fmin:
        write_extreme();
        return true;
      case Op::alloca_:
        start_custom();
        write_typed(wires_);
        write_attributes();
        out_ << " -> ";
        write_result_types();
        return true;
      default:
        return op == Op::unknown && write_kept_custom();
    }
  }

  void start_custom() { out_ << graph_.info(id_).spelling << " "; }

  void write_signature(std::span<const Wire> wires) {
    write_attributes();
    out_ << " : ";
    write_types(wires);
    out_ << " -> ";
    write_result_types();
  }

  void write_branch(Op op) {
    start_custom();
    std::span<const Wire> rest = wires_;
    if (op == Op::cond_br) {
      write_typed(rest.first(1));
      out_ << " then ";
      rest = rest.subspan(1);
    }
    while (!rest.empty()) {
      size_t end = 1;
      while (end < rest.size() && rest[end].prefix != "^bb") ++end;
      write_typed(rest.subspan(1, end - 1));
      out_ << (end > 1 ? " to ^bb" : "to ^bb") << rest[0].number;
      rest = rest.subspan(end);
      if (!rest.empty()) out_ << " else ";
    }
    write_attributes();
  }

  bool write_indexed(Op op) {
    const size_t first = first_index(op);
    const bool is_store = op == Op::store_indexed;
    if (wires_.back().place < first || (is_store && (is_folded(0) || results_ > 0))) return false;
    start_custom();
    std::span<const Wire> rest = wires_;
    if (is_store) {
      write_names(rest.first(1));
      out_ << " to ";
      rest = rest.subspan(1);
    }
    const auto base = rest.first(is_folded(first - 1) ? 0 : 1);
    write_names(base);
    out_ << "[";
    write_typed(rest.subspan(base.size()));
    out_ << "] ";
    write_types(base);
    write_attributes();
    out_ << " : " << (is_store ? *wires_[0].type : plan_.wire_text(graph_[id_].type));
    return true;
  }

  void write_extreme() {
    const std::span<const Wire> wires = wires_;
    out_ << graph_.info(id_).spelling << "<" << folded_text(2) << "> (";
    write_names(wires.first(1));
    if (wires.size() > 1) out_ << ", ";
    write_typed(wires.subspan(1));
    out_ << ")";
    write_signature(wires.first(1));
  }

  bool write_kept_custom() {
    std::string_view text = kept_of(id_).custom;
    if (text.empty()) return false;
    for (const Wire& wire : wires_) {
      const size_t mark = text.find(kOperandMark);
      out_ << text.substr(0, mark) << wire.prefix << wire.number;
      text = text.substr(mark + 1);
    }
    out_ << text;
    return true;
  }

  const BodyPlan& plan_;
  const Graph& graph_;
  std::string_view indent_;
  Output out_;
  size_t lines_ = 0;

  NodeId id_ = 0;
  size_t results_ = 0;
  std::vector<Wire> wires_;
};

}  // namespace

void write_nodes(const BodyPlan& plan, NodeId begin, NodeId end, std::string_view indent,
                 std::string& text) {
  NodeWriter(plan, indent, text).run(begin, end);
}

}  // namespace graft::mlir
