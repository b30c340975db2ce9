#include "interp/pointee.h"

#include <algorithm>
#include <map>
#include <optional>

#include "engine/analysis/alias_sets.h"
#include "interp/word.h"
#include "support/error.h"

namespace graft {
namespace {

enum Evidence : uint8_t {
  kInteger = 1,
  kComputed = 2,  // as an integer, so it is no float that is being copied
  kFloat = 4,
  kZeroExtended = 8,
  kSignExtended = 16,
};

using EvidenceByWidth = std::map<unsigned, uint8_t>;

constexpr size_t kNoArray = SIZE_MAX;

bool is_arithmetic(Op op) {
  return (op >= Op::add && op <= Op::not_) || op == Op::icmp || op == Op::sext || op == Op::zext ||
         op == Op::mul_add;
}

/// What each value's producer and direct users show of it.
std::vector<uint8_t> value_evidence(const Graph& graph) {
  std::vector<uint8_t> evidence(graph.size());
  const Symbol extui("extui");
  const Symbol uitofp("uitofp");
  const Symbol bitcast("bitcast");
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    uint8_t shown = is_arithmetic(op) ? kComputed : 0;
    if (op == Op::zext || op == Op::udiv || op == Op::urem) shown |= kZeroExtended;
    if (op == Op::sext) shown |= kSignExtended;
    if (op == Op::cast) {
      const Symbol kind = graph.immediate(graph.operand(id, 1)).keyword();
      if (kind != bitcast) shown = kComputed;
      if (kind == extui || kind == uitofp) shown |= kZeroExtended;
    }
    evidence[id] |= shown & kComputed;
    for (const Value value : graph.operands(id)) {
      if (value.is_wire()) evidence[value.node()] |= shown;
    }
  }
  return evidence;
}

ElementUse conclude(const EvidenceByWidth& by_width) {
  ElementUse use;
  for (const auto& [width, evidence] : by_width) {
    const bool floats = (evidence & kFloat) != 0;
    const bool computed = (evidence & kComputed) != 0;
    if (width == 1 && by_width.size() > 1) continue;
    use.types.push_back(floats && !computed ? Type::floating(width) : Type::integer(width));
    use.may_hold_floats |= (width == 32 || width == 64) && (floats || !computed);
    use.zero_extended |= (evidence & kZeroExtended) != 0;
    use.sign_extended |= (evidence & kSignExtended) != 0;
  }
  return use;
}

class Inference {
 public:
  Inference(const Graph& graph, std::span<const NodeId> allocas)
      : graph_(graph),
        arrays_(graph, Aliasing{}),
        roots_(graph.size(), kNoArray),
        sets_(graph.arguments.size() + graph.globals.size()) {
    for (uint32_t i = 0; i < graph.immediates().size(); ++i) {
      const Value value = Value::immediate(i);
      if (root(value) != kNoArray) sets_[root(value)] = arrays_.behind(value);
    }
    for (const NodeId id : allocas) {
      roots_[id] = sets_.size();
      sets_.push_back(arrays_.behind(Value::wire(id)));
    }
    sure_.resize(sets_.size());
    possible_.resize(sets_.size());
  }

  void run() {
    const std::vector<uint8_t> evidence = value_evidence(graph_);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Op op = graph_[id].op;
      if (op == Op::constant || op == Op::gep || op == Op::gep_typed ||
          (op >= Op::grant_predicate && op <= Op::grant_always)) {
        roots_[id] = root(graph_.operand(id, 0));
      }
      if (!Access::is_one(op)) continue;
      const Value data = is_load(op) ? Value::wire(id) : graph_.operand(id, 0);
      const Type type = graph_.type(data);
      const uint8_t shown =
          type.is_float() ? kFloat : kInteger | (data.is_wire() ? evidence[data.node()] : 0);
      note(Access(graph_, id).base(), type.width(), shown);
      if (is_store(op)) written_ |= arrays_.touched_by(id);
      if (is_store(op) && type.is_address()) get_addresses_ |= arrays_.touched_by(id);
    }
  }

  ElementUse use(size_t array) const {
    ElementUse use = conclude(!sure_[array].empty()      ? sure_[array]
                              : possible_[array].empty() ? anywhere_
                                                         : possible_[array]);
    use.is_written = (sets_[array] & written_) != 0;
    use.gets_addresses = (sets_[array] & get_addresses_) != 0;
    return use;
  }

 private:
  /// The array behind an address that was made from one array alone.
  size_t root(Value address) const {
    if (address.is_wire()) return roots_[address.node()];
    const Immediate& immediate = graph_.immediate(address);
    if (immediate.kind == Immediate::Kind::global) return graph_.arguments.size() + immediate.bits;
    return immediate.kind == Immediate::Kind::argument ? immediate.bits : kNoArray;
  }

  void note(Value address, unsigned width, uint8_t shown) {
    const ArraySet set = arrays_.behind(address);
    if (root(address) != kNoArray) {
      sure_[root(address)][width] |= shown;
    } else if (set == kAnyArray) {
      anywhere_[width] |= shown;
    } else {
      auto& evidence = std::has_single_bit(set) && sets_.size() <= 64 ? sure_ : possible_;
      for (size_t array = 0; array < sets_.size(); ++array) {
        if ((sets_[array] & set) != 0) evidence[array][width] |= shown;
      }
    }
  }

  const Graph& graph_;
  AliasSets arrays_;
  std::vector<size_t> roots_;
  std::vector<ArraySet> sets_;
  std::vector<EvidenceByWidth> sure_;
  std::vector<EvidenceByWidth> possible_;  // from addresses that can point into several arrays
  EvidenceByWidth anywhere_;               // from addresses that came out of memory
  ArraySet written_ = 0;
  ArraySet get_addresses_ = 0;
};

Pointee declared_pointee(const Graph& graph, size_t argument) {
  try {
    return Pointee::parse(graph.pointees[argument]);
  } catch (const Error& error) {
    graph.fail(kNoNode, error.what());
  }
}

}  // namespace

std::vector<ElementUse> infer_elements(const Graph& graph, std::span<const NodeId> allocas) {
  std::vector<Type> declared = graph.arguments;
  declared.resize(declared.size() + graph.globals.size(), Type::pointer());
  for (const NodeId id : allocas) declared.push_back(graph[id].type);

  std::vector<ElementUse> uses(declared.size());
  std::optional<Inference> inference;
  for (size_t array = 0; array < uses.size(); ++array) {
    if (!declared[array].is_address()) continue;
    if (!inference) inference.emplace(graph, allocas).run();
    uses[array] = inference->use(array);
    const size_t global = array - graph.arguments.size();
    if (array < std::min(graph.arguments.size(), graph.pointees.size())) {
      uses[array].pointee = declared_pointee(graph, array);
    }
    Type element =
        global < graph.globals.size() ? graph.globals[global].element : declared[array].element();
    if (element.is_none()) element = uses[array].pointee.number_type();
    if (element.is_none()) continue;
    // A _BitInt is declared as the bytes that hold it.
    const std::vector<Type>& seen = uses[array].types;
    if (element.is_integer() && seen.size() == 1 && seen[0].is_integer() &&
        seen[0].width() < element.width() && stride_of(seen[0]) == stride_of(element)) {
      element = seen[0];
    }
    uses[array].types = {element};
    uses[array].may_hold_floats = false;
  }
  return uses;
}

}  // namespace graft
