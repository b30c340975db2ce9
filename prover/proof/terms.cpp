// What the terms of engine/rules promise, as formulas.
#include <fmt/core.h>

#include <algorithm>

#include "engine/rules/term.h"
#include "prover/proof/premises.h"

namespace graft::prover {
namespace {

using smt::Expr;

Expr is_true(const Signal& signal) { return signal.valid && nonzero(signal.value); }

/// These are about the shape of the graph, and promise nothing about its values.
bool is_structural(std::string_view name) {
  return name == "folds_into" || name == "on_one_cycle" || name == "depth" ||
         name == "feeds_join" || name == "twin";
}

}  // namespace

Premises::Quantity Premises::term(const Expression& expression) {
  const std::string_view name = expression.term->name;
  if (is_structural(name)) return opaque();
  std::vector<Quantity> arguments;
  Expr defined = context_.truth(true);
  for (const Expression& input : expression.inputs) {
    arguments.push_back(evaluate(input));
    if (arguments.back().found.exists()) arguments.back().opaque = true;
    defined = defined && arguments.back().defined;
  }
  const bool opaque_input = std::any_of(arguments.begin(), arguments.end(),
                                        [](const Quantity& of) { return of.opaque || of.word; });
  if (auto local = opaque_input ? std::nullopt : local_term(name, arguments)) {
    local->defined = local->defined && defined;
    return *local;
  }
  approximate_ = true;
  const ItemId a = arguments.empty() ? kNoVariable : arguments.front().item;
  const ItemId b = arguments.empty() ? kNoVariable : arguments.back().item;
  const bool named = a != kNoVariable && b != kNoVariable;
  if (named && name == "origin") return origin(a);
  const Fact fact = named ? clock_fact(name, a, b) : nullptr;
  if (!fact) {
    unmodelled_ = true;
    return opaque();
  }
  const Expr holds = free_flag();
  facts_.push_back([=](const Signals& signals) { return implies(holds, fact(signals)); });
  return boolean(holds);
}

std::optional<Premises::Quantity> Premises::local_term(std::string_view name,
                                                       std::span<const Quantity> of) {
  if (of.empty()) return std::nullopt;
  const Type type = of.back().type;
  const ItemId id = of[0].item;
  if (name == "width") return number(context_.number(Immediate::of_integer({}, type.width())), {});
  if (name == "is_integer") return boolean(context_.truth(type.is_integer()));
  if (name == "is_number") return boolean(of[0].is_number);
  if (name == "smallest" || name == "largest") {
    if (!type.is_integer()) return undefined();
    const uint64_t top = uint64_t{1} << (type.width() - 1);
    const auto bound = static_cast<int64_t>(name == "smallest" ? top : top - 1);
    return number(context_.number(Immediate::of_integer(type, bound)), type);
  }
  if (name == "resized") {
    if (!of[0].value.exists() || of[0].is_float || !type.is_integer()) return undefined();
    Quantity resized = number(resize(of[0].value, type.width()), type);
    resized.defined = of[0].is_number;
    return resized;
  }
  if (name == "is_wire")
    return boolean(id == kNoVariable ? context_.truth(false) : !is_immediate(id));
  if (id == kNoVariable) return std::nullopt;
  if (name == "uses") return number(uses(id), {});
  if (name == "runs_once") return boolean(runs_once(id));
  if (name != "cannot_fault") return std::nullopt;
  const InstanceOp* op = instance_.definition(id);
  if (op == nullptr) return boolean(free_flag());
  const OpInfo& info = instance_.info(*op);
  if (!info.faults || info.accesses_memory() || !info.body.empty()) {
    return boolean(context_.truth(!info.faults));
  }
  const ItemId divisor = op->operands[1];
  const Expr safe = free_flag() && is_constant(divisor);
  facts_.push_back([=](const Signals& signal) { return implies(safe, is_true(signal(divisor))); });
  return boolean(safe);
}

/// What holds in every round if the term is true; null for a term that is not modelled.
Premises::Fact Premises::clock_fact(std::string_view name, ItemId a, ItemId b) {
  const auto is_boolean = [&](ItemId id) { return instance_.items[id].type.is_boolean(); };
  if (name == "always") return [=](const Signals& of) { return of(a).valid; };
  if (name == "never") return [=](const Signals& of) { return !of(a).valid; };
  if (name == "only_first" || name == "just_first") {
    needs_first_round_ = true;
    const auto relation = name == "only_first" ? smt::implies : smt::same;
    return [=](const Signals& of) { return relation(of(a).valid, of(kFirstRound).valid); };
  }
  if (name == "true_only_if" && is_boolean(a) && is_boolean(b)) {
    return [=](const Signals& of) { return implies(is_true(of(a)), is_true(of(b))); };
  }
  if (name == "only_when")
    return [=](const Signals& of) { return implies(of(a).valid, of(b).valid); };
  if (name == "same_clock")
    return [=](const Signals& of) { return same(of(a).valid, of(b).valid); };
  if (name == "apart") return [=](const Signals& of) { return !(of(a).valid && of(b).valid); };
  if (name == "only_if" && is_boolean(b)) {
    return [=](const Signals& of) { return implies(of(a).valid, is_true(of(b))); };
  }
  if (name == "opposite" && is_boolean(a) && is_boolean(b)) {
    return [=](const Signals& of) {
      return agree(of(a), {as_bit(!nonzero(of(b).value)), of(b).valid});
    };
  }
  const InstanceOp* user = instance_.definition(a);
  if (name != "redundant" || user == nullptr) return nullptr;
  if (instance_.info(*user).lenient && user->op != Op::grant_predicate) return nullptr;
  const auto own =
      std::find(user->operands.begin(), user->operands.end(), b) - user->operands.begin();
  return [=, this](const Signals& of) {
    Expr others = context_.truth(true);
    for (size_t i = 0; i < user->operands.size(); ++i) {
      const ItemId operand = user->operands[i];
      if (i == static_cast<size_t>(own)) continue;
      const bool gate = user->op == Op::grant_predicate && i == 1;
      others = others && (gate ? is_true(of(operand)) : of(operand).valid);
    }
    return implies(others, of(b).valid);
  };
}

/// What holds in every round of a value that a term found; null for a term that is not modelled.
Premises::Fact Premises::finding(std::string_view name, ItemId found, ItemId of) {
  if (name == "guard" && instance_.items[found].type.is_boolean()) {
    approximate_ = true;
    return [=](const Signals& signal) { return same(is_true(signal(found)), signal(of).valid); };
  }
  if (name == "twin") return twins(found, of);
  if (name != "source" || instance_.items[found].type != instance_.items[of].type) return nullptr;
  approximate_ = true;
  return [=](const Signals& signal) {
    return implies(signal(of).valid, agree(signal(found), signal(of)));
  };
}

Premises::Fact Premises::twins(ItemId found, ItemId of) {
  const InstanceOp* op = instance_.definition(of);
  const InstanceOp* twin = instance_.definition(found);
  const auto same_type = [&](ItemId a, ItemId b) {
    return instance_.items[a].type == instance_.items[b].type;
  };
  // Memory may change between two loads, unless the pattern has both and the engine sees to that.
  const bool reads = op == nullptr || instance_.info(*op).reads;
  std::vector<std::pair<ItemId, ItemId>> equal;
  if (!reads) equal.emplace_back(found, of);
  if (reads && op != nullptr && twin != nullptr && !instance_.info(*op).commutes) {
    fixed_ = fixed_ &&
             context_.truth(op->op == twin->op && op->operands.size() == twin->operands.size());
    for (size_t i = 0; i < std::min(op->operands.size(), twin->operands.size()); ++i) {
      equal.emplace_back(op->operands[i], twin->operands[i]);
    }
  }
  const bool typed_alike =
      same_type(found, of) && std::all_of(equal.begin(), equal.end(), [&](auto pair) {
        return same_type(pair.first, pair.second);
      });
  fixed_ = fixed_ && context_.truth(typed_alike);
  if (!typed_alike) equal.clear();
  return [=](const Signals& signal) {
    Expr all = same(signal(found).valid, signal(of).valid);
    for (const auto& [a, b] : equal) all = all && agree(signal(a), signal(b));
    return all;
  };
}

Premises::Quantity Premises::origin(ItemId item) {
  const Type type = instance_.items[item].type;
  const Expr value = unknowns_.value(fmt::format("origin{}", item), type);
  const Expr found = flag("has_origin", item);
  facts_.push_back([=](const Signals& of) {
    return implies(found && of(item).valid, same(of(item).value, value));
  });
  Quantity quantity = number(value, type);
  quantity.is_number = found && flag("origin_is_number", item);
  quantity.truth = found && (!quantity.is_number || quantity.truth);
  quantity.found = found;
  return quantity;
}

}  // namespace graft::prover
