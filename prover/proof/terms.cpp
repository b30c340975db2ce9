// The answers of terms, as formulas. Those that look only at the match are worked out here.
#include <fmt/core.h>

#include <algorithm>

#include "engine/rules/term.h"
#include "prover/proof/premises.h"

namespace graft::prover {

using smt::Expr;

Premises::Quantity Premises::term(const Expression& expression) {
  const std::string_view name = expression.term->name;
  std::vector<Quantity> arguments;
  Expr defined = context_.truth(true);
  for (const Expression& input : expression.inputs) {
    arguments.push_back(evaluate(input));
    defined = defined && arguments.back().defined;
  }
  if (const BitFunction* function = find_bit_function(name)) {
    return bit_function(*function, arguments).defined_if(defined);
  }
  const bool plain = std::ranges::none_of(
      arguments, [](const Quantity& of) { return of.opaque || of.word || of.found.exists(); });
  std::optional<Quantity> given = plain ? local_term(name, arguments) : std::nullopt;
  const Contract* contract = contract_of(name);
  // What a local term says of another's answer is more than its contract has.
  approximate_ |= !given && (contract == nullptr || (!plain && contract->facts.empty()));
  if (!given) given = contract != nullptr ? answer(*contract, arguments) : opaque();
  return given->defined_if(defined);
}

Premises::Quantity Premises::bit_function(const BitFunction& function,
                                          std::span<const Quantity> of) {
  Type type;
  Expr numbers = context_.truth(true);
  for (const Quantity& argument : of) {
    approximate_ |= argument.opaque;
    if (argument.opaque) return opaque();
    if (!argument.value.exists() || argument.is_float) return undefined();
    if (type.is_none()) type = argument.type;
    numbers = numbers && argument.is_number;
  }
  std::vector<Expr> in;
  for (const Quantity& argument : of)
    in.push_back(resize(typed(argument, type).value, type.width()));
  using Gives = BitFunction::Gives;
  const Type gives = function.gives == Gives::truth    ? Type::boolean()
                     : function.gives == Gives::number ? type
                                                       : Type();
  const Expr value = arithmetic_.stands_in(type)
                         ? unknowns_.function(fmt::format("{}.{}", function.name, type.width()), in,
                                              Type::integer(gives.width()))
                         : graft::compute(arithmetic_, function, in.data(), type.width());
  Quantity given = number(value, gives);
  // Where an argument is nothing, so is the result.
  given.defined = numbers;
  for (const Quantity& argument : of) {
    if (!argument.found.exists()) continue;
    given.found = given.is_number = numbers;
    given.truth = numbers && given.truth;
    given.defined = context_.truth(true);
  }
  return given;
}

/// A stand-in has an unknown width, which is in order with those of the others.
Expr Premises::width_of(Type type) {
  const unsigned nominal = type.width();
  if (!arithmetic_.stands_in(type)) return context_.bits(nominal, 64);
  const Expr own = unknowns_.value(fmt::format("width{}", nominal), Type::integer(64));
  const auto below = [](Expr a, Expr b) { return apply(smt::Fn::signed_less, a, b); };
  fixed_ = fixed_ && below(number_like(own, 1), own) && below(own, number_like(own, 65));
  for (const auto& [other_nominal, other] : widths_) {
    if (other_nominal < nominal) fixed_ = fixed_ && below(other, own);
    if (other_nominal > nominal) fixed_ = fixed_ && below(own, other);
  }
  return widths_[nominal] = own;
}

std::optional<Premises::Quantity> Premises::local_term(std::string_view name,
                                                       std::span<const Quantity> of) {
  if (of.empty()) return std::nullopt;
  const Type type = of.back().type;
  const ItemId id = of[0].item;
  if (name == "width") return number(width_of(type), {});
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
    const Expr resized = arithmetic_.resize(of[0].value, of[0].value.width(), type.width(), true);
    return number(resized, type).defined_if(of[0].is_number);
  }
  if (name == "is_wire") return boolean(is_wire(id));
  if (id == kNoVariable) return std::nullopt;
  if (name == "index_step") {
    const auto dimension = of[1].value.exists() ? of[1].value.numeral() : std::nullopt;
    if (!dimension || !of[0].type.is_address()) return std::nullopt;
    const Expr step = unknowns_.value(fmt::format("step{}.{}", id, *dimension), Type::integer(64));
    facts_.push_back([=, this](const Signals& signal) {
      return implies(signal(id).valid,
                     same(step, memory_.index_step(signal(id).value, *dimension)));
    });
    Quantity given = number(step, {});
    given.found = given.is_number = free_flag();
    given.truth = given.found && given.truth;
    return given;
  }
  if (name == "uses") return number(uses(id), {});
  if (name == "runs_once") return boolean(runs_once(id));
  if (name != "cannot_fault" && name != "precedes") return std::nullopt;
  const InstanceOp* op = instance_.definition(id);
  if (op == nullptr) return boolean(free_flag());
  const OpInfo& info = instance_.info(*op);
  if (name == "precedes") {
    // Only where one of two accesses writes is there an instance for each order.
    const InstanceOp* later = instance_.definition(of[1].item);
    const bool known = later != nullptr && op->results[0] == id &&
                       later->results[0] == of[1].item && info.accesses_memory() &&
                       instance_.info(*later).accesses_memory() &&
                       (info.writes || instance_.info(*later).writes);
    return boolean(known ? context_.truth(op < later) : free_flag());
  }
  if (!info.faults || info.accesses_memory() || !info.body.empty()) {
    return boolean(context_.truth(!info.faults));
  }
  const ItemId divisor = op->operands[1];
  const Expr safe = free_flag() && is_constant(divisor);
  facts_.push_back([=](const Signals& signal) {
    return implies(safe, signal(divisor).valid && nonzero(signal(divisor).value));
  });
  return boolean(safe);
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
  const bool typed_alike = same_type(found, of) && std::ranges::all_of(equal, [&](auto pair) {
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

}  // namespace graft::prover
