#include "prover/instance.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "engine/rules/term.h"
#include "prover/contracts/contract.h"
#include "support/odometer.h"

namespace graft::prover {
namespace {

constexpr size_t kAttemptsPerInstance = 16;

bool has(const std::vector<ItemId>& items, ItemId item) {
  return std::ranges::find(items, item) != items.end();
}

/// Whether a `let` of this expression names a value of the graph, and not one that it computes.
bool finds_a_value(const Expression& expression) {
  if (expression.term == nullptr) return false;
  const bool analysed = expression.term->reach >= Term::Reach::twins;
  const Contract* contract = contract_of(expression.term->name);
  if (contract == nullptr) return analysed;
  if (contract->answer == Contract::Answer::number) {
    return analysed && contract->names[contract->arity].like != Contract::kNone;
  }
  return contract->answer != Contract::Answer::truth;
}

/// Makes the instance that the current choices stand for.
class Builder {
 public:
  Builder(const Rule& rule, std::shared_ptr<const OpTable> ops, Odometer& choices, Flow flow)
      : instance{&rule, std::move(ops), flow}, rule_(rule), choices_(choices) {}

  bool build() {
    for (const Variable& variable : rule_.variables) {
      const bool immediate = variable.kind == Variable::Kind::immediate;
      instance.items.push_back({.name = immediate ? "#" + variable.name : variable.name,
                                .is_wire = variable.kind == Variable::Kind::wire});
    }
    for (const OpForm& form : rule_.pattern) {
      if (!match(form)) return false;
    }
    for (const Condition& condition : rule_.conditions) {
      if (condition.kind == Condition::Kind::binds && !bind(condition)) return false;
    }
    for (const OpForm& form : rule_.made) {
      if (!make(form)) return false;
    }
    for (const Replacement& replacement : rule_.replacements) {
      instance.replacements.emplace_back(replacement.old_value, item_for(replacement.new_value));
    }
    return choose_words() && choose_order() && (instance.flow != Flow::tokens || choose_wires());
  }

  Instance instance;
  bool bounded_lists = false;

 private:
  ItemId add(Item item) {
    instance.items.push_back(std::move(item));
    return static_cast<ItemId>(instance.items.size() - 1);
  }

  ItemId item_for(const Operand& operand) {
    if (operand.kind == Operand::Kind::variable) return operand.variable;
    const bool literal = operand.computed.kind == Expression::Kind::literal;
    return add({.kind = literal ? Item::Kind::literal : Item::Kind::computed,
                .expression = &operand.computed});
  }

  Op op_for(const OpForm& form) {
    const VariableId first = form.same_op_as != kNoVariable ? form.same_op_as : form.results[0];
    if (!chosen_.contains(first)) chosen_[first] = form.ops[choices_.pick(form.ops.size())];
    return chosen_[first];
  }

  void use(ItemId id) {
    Item& item = instance.items[id];
    if (item.kind != Item::Kind::unused) return;
    item.kind = rule_.variables[id].kind == Variable::Kind::immediate ? Item::Kind::immediate
                                                                      : Item::Kind::input;
  }

  /// How many operands the lists of the form share.
  std::optional<size_t> choose_spare(const OpInfo& info, size_t single, size_t lists) {
    if (lists == 0) return info.takes(single) ? std::optional<size_t>(0) : std::nullopt;
    const size_t fewest = std::max<size_t>({single, info.min_operands(), 1});
    if (!info.takes(fewest)) return std::nullopt;
    bounded_lists |= info.variadic;
    return fewest - single +
           (info.variadic ? choices_.pick(spare_operands(rule_, *instance.ops) + 1) : 0);
  }

  bool match(const OpForm& form) {
    InstanceOp op{op_for(form), {}, form.results, &form};
    size_t lists = form.lists();
    auto spare = choose_spare(instance.info(op), form.operands.size() - lists, lists);
    if (!spare) return false;
    for (const Operand& operand : form.operands) {
      if (operand.kind != Operand::Kind::list) {
        op.operands.push_back(item_for(operand));
        use(op.operands.back());
        continue;
      }
      const size_t length = --lists == 0 ? *spare : choices_.pick(*spare + 1);
      *spare -= length;
      for (size_t i = 0; i < length; ++i) {
        const std::string& name = rule_.variables[operand.variable].name;
        op.operands.push_back(add({Item::Kind::input, fmt::format("{}[{}]", name, i)}));
        lists_[operand.variable].push_back(op.operands.back());
      }
    }
    for (const ItemId id : op.operands) instance.items[id].matched = true;
    for (const ItemId id : op.results) {
      instance.items[id].kind = Item::Kind::result;
      instance.items[id].matched = true;
    }
    instance.matched.push_back(std::move(op));
    return true;
  }

  bool bind(const Condition& condition) {
    Item& item = instance.items[condition.variable];
    if (rule_.variables[condition.variable].kind == Variable::Kind::list) return false;
    if (finds_a_value(condition.expression)) {
      use(condition.variable);
      item.matched = true;
      if (item.kind != Item::Kind::result) item.expression = &condition.expression;
    } else if (item.kind == Item::Kind::unused) {
      item.kind = Item::Kind::computed;
      item.expression = &condition.expression;
    }
    return true;
  }

  bool make(const OpForm& form) {
    InstanceOp op{op_for(form), {}, form.results, &form};
    for (const Operand& operand : form.operands) {
      if (operand.kind != Operand::Kind::list) {
        op.operands.push_back(item_for(operand));
        continue;
      }
      const std::vector<ItemId>& list = lists_[operand.variable];
      op.operands.insert(op.operands.end(), list.begin(), list.end());
    }
    for (const ItemId id : op.results) instance.items[id].kind = Item::Kind::result;
    instance.made.push_back(std::move(op));
    return instance.info(instance.made.back()).takes(instance.made.back().operands.size());
  }

  /// False if one item would be both a word and a value.
  bool choose_words() {
    std::vector<ItemId> values;
    for (const InstanceOp& op : instance.all_ops()) {
      for (size_t i = 0; i < op.operands.size(); ++i) {
        const ItemId id = op.operands[i];
        Item& item = instance.items[id];
        if (instance.info(op).slot(i).sort != Sort::attribute) {
          values.push_back(id);
          if (item.kind == Item::Kind::keyword) return false;
        } else if (has(values, id) || !choose_word(item, instance.info(op).slot(i).words)) {
          return false;
        }
      }
    }
    return true;
  }

  bool choose_word(Item& item, Op op) {
    if (item.kind == Item::Kind::keyword) return true;
    std::optional<Symbol> word;
    if (item.kind == Item::Kind::literal || item.kind == Item::Kind::computed) {
      word = instance.word_of(*item.expression);
    } else if (item.kind != Item::Kind::result && item.matched && !item.is_wire) {
      const std::vector<std::string_view> words = words_for(op, rule_);
      word = Symbol(words[choices_.pick(words.size())]);
    }
    item.kind = Item::Kind::keyword;
    item.word = word.value_or(Symbol());
    // To stop here spares all choices of the later words.
    return word && std::ranges::none_of(rule_.conditions, [&](const Condition& condition) {
             return condition.kind == Condition::Kind::holds &&
                    fails_by_words(condition.expression);
           });
  }

  /// Whether the words alone make the condition false, as most choices of them do.
  bool fails_by_words(const Expression& condition) const {
    using enum Expression::Kind;
    const auto fails = [&](const Expression& side) { return fails_by_words(side); };
    if (condition.kind == logical_and) return std::ranges::any_of(condition.inputs, fails);
    if (condition.kind == logical_or) return std::ranges::all_of(condition.inputs, fails);
    if (condition.kind != equal && condition.kind != not_equal) return false;
    const std::optional<Symbol> left = instance.word_of(condition.inputs[0]);
    const std::optional<Symbol> right = instance.word_of(condition.inputs[1]);
    return left && right && (left == right) != (condition.kind == equal);
  }

  /// A pattern does not say which of two independent accesses comes first in the program.
  bool choose_order() {
    const auto writes = [&](const InstanceOp& op) { return instance.info(op).writes; };
    const bool order_matters = std::ranges::any_of(instance.all_ops(), writes);
    std::vector<InstanceOp> waiting = std::exchange(instance.matched, {});
    const auto is_ready = [&](const InstanceOp& op) {
      return op.op == Op::prev || std::ranges::none_of(waiting, [&](const auto& other) {
               return std::ranges::any_of(other.results,
                                          [&](ItemId result) { return has(op.operands, result); });
             });
    };
    while (!waiting.empty()) {
      std::vector<std::vector<InstanceOp>::iterator> ready;
      for (auto op = waiting.begin(); op != waiting.end(); ++op) {
        if (!is_ready(*op)) continue;
        const bool access = order_matters && instance.info(*op).accesses_memory();
        if (!access) ready.clear();
        ready.push_back(op);
        if (!access) break;
      }
      if (ready.empty()) return false;
      const auto next = ready[choices_.pick(ready.size())];
      instance.matched.push_back(std::move(*next));
      waiting.erase(next);
    }
    return true;
  }

  /// An immediate is always there, so among tokens it is no special case of a wire. An op needs a
  /// wire to fire more than once, and a loop one to decide.
  bool choose_wires() {
    for (Item& item : instance.items) {
      if (item.kind != Item::Kind::input || item.is_wire) continue;
      item.is_wire = item.expression != nullptr || choices_.pick(2) == 0;
      if (!item.is_wire) item.kind = Item::Kind::immediate;
    }
    const auto is_wire = [&](ItemId id) {
      return instance.items[id].is_wire || instance.items[id].kind == Item::Kind::result;
    };
    return std::ranges::all_of(instance.matched, [&](const InstanceOp& op) {
      const auto& in = op.operands;
      if (op.op == Op::initial) return !is_wire(in[0]);
      if (op.op == Op::carry || op.op == Op::invariant) return is_wire(in[0]) && is_wire(in[1]);
      return std::ranges::any_of(in, is_wire);
    });
  }

  const Rule& rule_;
  Odometer& choices_;
  std::map<VariableId, Op> chosen_;  // for a class, by the result of its first use
  std::map<VariableId, std::vector<ItemId>> lists_;
};

}  // namespace

int64_t Instance::inside_uses(ItemId item) const {
  int64_t count = 0;
  for (const InstanceOp& op : matched) count += std::ranges::count(op.operands, item);
  return count;
}

const InstanceOp* Instance::definition(ItemId item) const {
  const auto found =
      std::ranges::find_if(matched, [&](const InstanceOp& op) { return has(op.results, item); });
  return found != matched.end() ? &*found : nullptr;
}

ItemId Instance::named(VariableId variable) const {
  if (items[variable].matched || items[variable].kind == Item::Kind::computed) return variable;
  for (const auto& replacement : replacements) {
    if (items[replacement.first].name == items[variable].name) return replacement.first;
  }
  return variable;
}

bool Instance::is_replaced(const InstanceOp& op) const {
  return std::ranges::any_of(replacements,
                             [&](const auto& pair) { return has(op.results, pair.first); });
}

std::optional<Symbol> Instance::word_of(const Expression& expression) const {
  if (expression.kind == Expression::Kind::variable) {
    const Item& item = items[expression.variable];
    if (item.kind == Item::Kind::computed) return word_of(*item.expression);
    return item.kind == Item::Kind::keyword ? std::optional(item.word) : std::nullopt;
  }
  if (expression.kind == Expression::Kind::table) {
    const std::optional<Symbol> key = word_of(expression.inputs[0]);
    for (const auto& [from, to] : expression.table->entries) {
      if (from == key) return to;
    }
  }
  if (expression.literal.kind != Immediate::Kind::keyword) return std::nullopt;
  return expression.literal.keyword();
}

std::string Instance::type_text() const {
  std::vector<std::string> names;
  for (const Item& item : items) {
    if (item.type.is_none() || item.type.is_boolean() || item.type.is_address()) continue;
    const std::string name = item.type.text();
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  return names.empty() ? "i1" : fmt::format("{}", fmt::join(names, ", "));
}

size_t spare_operands(const Rule& rule, const OpTable& ops) {
  size_t spare = 2;
  for (const OpForm& form : rule.pattern) spare = std::max(spare, form.lists());
  for (const OpForm& form : rule.made) {
    const OpInfo& info = ops[form.ops[0]];
    if (form.lists() == 0 || form.same_op_as != kNoVariable || info.variadic) continue;
    spare = std::max(spare, info.slots.size() + form.lists() - form.operands.size());
  }
  return spare;
}

Instances shapes_of(const Rule& rule, std::shared_ptr<const OpTable> ops, size_t limit, Flow flow) {
  Instances shapes;
  Odometer choices;
  size_t attempts = 0;
  do {
    if (shapes.all.size() == limit || ++attempts > limit * kAttemptsPerInstance) {
      shapes.complete = false;
      break;
    }
    Builder builder(rule, ops, choices, flow);
    if (!builder.build()) continue;
    shapes.bounded_lists |= builder.bounded_lists;
    shapes.all.push_back(std::move(builder.instance));
  } while (choices.advance());
  return shapes;
}

Instances instances_of(const Rule& rule, const std::shared_ptr<const OpTable>& ops, size_t limit) {
  const Instances shapes = shapes_of(rule, ops, limit * kAttemptsPerInstance);
  Instances instances{{}, shapes.complete, shapes.bounded_lists};
  const auto keep = [&](const Instance& instance) {
    if (instances.all.size() == limit) return false;
    instances.all.push_back(instance);
    return true;
  };
  instances.complete &= std::ranges::all_of(
      shapes.all, [&](const auto& shape) { return for_each_typing(shape, Widths::common, keep); });
  return instances;
}

void append_ops(const Instance& instance, std::span<const InstanceOp> ops,
                std::span<const std::pair<ItemId, ItemId>> forwards, Graph& graph,
                std::vector<Value>& values) {
  for (ItemId id = 0; id < instance.items.size(); ++id) {
    const Item& item = instance.items[id];
    if (item.kind == Item::Kind::keyword)
      values[id] = graph.intern(Immediate::of_keyword(item.word));
    if (item.kind == Item::Kind::literal)
      values[id] = graph.intern(item.expression->literal.as(item.type));
  }
  NodeId next = graph.size();
  for (const InstanceOp& op : ops) {
    for (const ItemId result : op.results) values[result] = Value::wire(next++);
  }
  for (const auto& [from, to] : forwards) values[from] = values[to];
  std::vector<Value> operands;
  for (const InstanceOp& op : ops) {
    operands.clear();
    for (const ItemId id : op.operands) operands.push_back(values[id]);
    const Value first = graph.add(op.op, instance.items[op.results[0]].type, operands);
    for (size_t i = 1; i < op.results.size(); ++i) {
      graph.add(Op::result, instance.items[op.results[i]].type, {first});
    }
  }
}

bool has_formula(Op op, const OpTable& ops, Flow flow) {
  if (op >= Op::first_declared) {
    const bool means = ops.has_meaning(op) || !ops[op].body.empty();
    return means && (flow == Flow::rounds || !ops[op].lenient);
  }
  if (op >= Op::constant && op <= Op::store_indexed) return op != Op::alloca_;
  if (flow == Flow::control) return false;
  if (op == Op::prev || op == Op::order || op == Op::return_value || op == Op::return_void) {
    return true;
  }
  return flow == Flow::rounds ? op >= Op::phi && op <= Op::loop_control
                              : op >= Op::initial && op <= Op::invariant;
}

}  // namespace graft::prover
