// The terms that ask an analysis. Each gets an unknown answer, of which only its contract is known.
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/rules/term.h"
#include "prover/contracts/monitor.h"
#include "prover/proof/premises.h"
#include "support/text.h"

namespace graft::prover {
namespace {

using smt::Expr;
using smt::Fn;
using Step = Contract::Step;

std::vector<Type> types_of(std::span<const Item> items, std::span<const ItemId> ids) {
  std::vector<Type> types;
  for (const ItemId id : ids) types.push_back(items[id].type);
  return types;
}

}  // namespace

/// What the names of one contract are in one round.
class Premises::RoundWorld {
 public:
  RoundWorld(Premises& premises, const Question& question, const Signals& signals, int round,
             Expr ends)
      : returns(ends), premises_(premises), question_(question), signals_(signals), round_(round) {}

  Expr truth(bool value) const { return premises_.context_.truth(value); }
  static Expr less(Expr a, Expr b) {
    if (a.width() == b.width()) return apply(Fn::signed_less, a, b);
    return apply(Fn::signed_less, resize(a, 64), resize(b, 64));
  }
  static Expr add(Expr a, Expr b) { return apply(Fn::add, a, b); }
  static Expr bit_and(Expr a, Expr b) { return apply(Fn::bit_and, a, b); }

  Expr read(const Step& step) const {
    const ItemId first = question_.names[step.inputs.front()];
    const ItemId last = question_.names[step.inputs.back()];
    const InstanceOp* op = premises_.instance_.definition(last);
    switch (step.kind) {
      case Step::Kind::bits:
        return premises_.items_[first].type.is_none() ? as_bit(truth(true)) : signals_(first).value;
      case Step::Kind::valid:
        return signals_(first).valid;
      case Step::Kind::stepped:
        return premises_.unknowns_.flag(fmt::format("stepped{}@{}", first, round_));
      case Step::Kind::continued:
        return premises_.unknowns_.flag(fmt::format("continued{}@{}", first, round_));
      case Step::Kind::acts_without:
        return acts_without(first, last);
      case Step::Kind::alike:
        return alike(first, last);
      case Step::Kind::is_prev:
        return op != nullptr ? truth(op->op == Op::prev) : premises_.flag("is_prev", first);
      default:
        if (op != nullptr && std::ranges::count(op->operands, first) != 0) return truth(true);
        return premises_.flag(fmt::format("feeds{}.", last), first);
    }
  }

  const Expr returns;

 private:
  Expr alike(ItemId a, ItemId b) const {
    const auto equal = [&](ItemId x, ItemId y) {
      const Item& one = premises_.items_[x];
      const Item& other = premises_.items_[y];
      if (one.kind == Item::Kind::keyword) return truth(one.word == other.word);
      return one.type == other.type ? same(signals_(x).value, signals_(y).value) : truth(false);
    };
    const InstanceOp* one = premises_.instance_.definition(a);
    const InstanceOp* other = premises_.instance_.definition(b);
    if (one == nullptr || other == nullptr) {
      const InstanceOp* known = one != nullptr ? one : other;
      const bool pure = known != nullptr && premises_.instance_.info(*known).is_pure();
      return pure ? equal(a, b) : truth(true);
    }
    if (one->op != other->op || one->operands.size() != other->operands.size()) return truth(false);
    Expr all = truth(true);
    for (size_t i = 0; i < one->operands.size(); ++i) {
      all = all && equal(one->operands[i], other->operands[i]);
    }
    return all;
  }

  Expr acts_without(ItemId user, ItemId operand) const {
    const InstanceOp* op = premises_.instance_.definition(user);
    if (op == nullptr || (premises_.instance_.info(*op).lenient && op->op != Op::grant_predicate)) {
      return signals_(user).valid;
    }
    const auto own = std::ranges::find(op->operands, operand);
    Expr others = truth(true);
    for (auto other = op->operands.begin(); other != op->operands.end(); ++other) {
      if (other == own) continue;
      const Signal signal = signals_(*other);
      const bool decides = op->op == Op::grant_predicate && other != op->operands.begin();
      others = others && signal.valid && (decides ? nonzero(signal.value) : truth(true));
    }
    return others;
  }

  Premises& premises_;
  const Question& question_;
  const Signals& signals_;
  const int round_;
};

/// A `let` makes its variable the answer, also for the contracts that ask the term before it.
void Premises::name_answers() {
  for (const Condition& condition : instance_.rule->conditions) {
    const Expression& call = condition.expression;
    if (condition.kind != Condition::Kind::binds || call.term == nullptr) continue;
    std::vector<ItemId> arguments;
    for (const Expression& input : call.inputs) {
      const bool named = input.kind == Expression::Kind::variable;
      arguments.push_back(named ? instance_.named(input.variable) : kNoVariable);
    }
    const Item::Kind kind = items_[condition.variable].kind;
    if (kind != Item::Kind::computed && kind != Item::Kind::keyword) {
      named_answers_.try_emplace({call.term->name, arguments}, condition.variable);
    }
  }
}

ItemId Premises::item_for_answer(const Contract& contract, const std::vector<ItemId>& arguments) {
  const Type type = contract.answer_type(types_of(items_, arguments));
  const auto named = named_answers_.find({contract.name, arguments});
  if (named != named_answers_.end() &&
      (type.is_none() || compatible(type, items_[named->second].type))) {
    return named->second;
  }
  const std::string names = join_texts(arguments, [&](ItemId id) { return items_[id].name; });
  const bool number = contract.answer == Contract::Answer::number;
  items_.push_back({number ? Item::Kind::immediate : Item::Kind::input,
                    fmt::format("{}({})", contract.name, names),
                    number && type.is_none() ? Type::integer(64) : type});
  return static_cast<ItemId>(items_.size() - 1);
}

Premises::Question Premises::ask(const Contract& contract, const std::vector<ItemId>& arguments) {
  for (const Question& known : questions_) {
    if (known.contract == &contract &&
        std::equal(arguments.begin(), arguments.end(), known.names.begin())) {
      return known;
    }
  }
  Question question{&contract, arguments, context_.truth(false)};
  if (!contract.takes(types_of(items_, arguments))) return question;
  question.answered = free_flag();
  const bool gives =
      contract.answer != Contract::Answer::truth && contract.answer != Contract::Answer::list;
  const ItemId given = gives ? item_for_answer(contract, arguments) : kNoVariable;
  question.names.push_back(given);
  for (const Contract::Name& name : std::span(contract.names).subspan(contract.arity + 1)) {
    std::vector<ItemId> passed;
    for (const size_t index : name.arguments) passed.push_back(question.names[index]);
    const Question other = ask(*contract_of(name.term), passed);
    question.answered = question.answered && other.answered;
    if (other.answered.is_false()) return question;
    question.names.push_back(other.names[passed.size()]);
  }
  if (contract.answer == Contract::Answer::number ||
      contract.answer == Contract::Answer::constant) {
    const Item& item = items_[given];
    const Signal fixed = as_constant(given, item.type);
    facts_.push_back([=, answered = question.answered](const Signals& signal) {
      return implies(answered, agree(signal(given), fixed));
    });
    if (contract.answer == Contract::Answer::number && given < instance_.items.size()) {
      fixed_ = fixed_ && flag("number", given);
    }
    if (item.kind == Item::Kind::input || given >= instance_.items.size()) {
      answers_.push_back({fixed.value, item.type, item.name, question.answered});
    }
  }
  return questions_.emplace_back(question);
}

Premises::Quantity Premises::answer(const Contract& contract, std::span<const Quantity> arguments) {
  std::vector<ItemId> items;
  Expr found = context_.truth(true);
  for (const Quantity& argument : arguments) {
    // The engine asks an analysis only about values of the graph.
    if (argument.item == kNoVariable) return opaque();
    items.push_back(argument.item);
    if (argument.found.exists()) found = found && argument.found;
  }
  const Question question = ask(contract, items);
  found = found && question.answered;
  if (contract.answer == Contract::Answer::truth) return boolean(found);
  if (contract.answer == Contract::Answer::list) return opaque();
  Quantity given = found.is_false() ? undefined() : of_item(question.names[contract.arity]);
  if (contract.answer == Contract::Answer::number && !found.is_false()) {
    const bool typed = contract.names[contract.arity].like != Contract::kNone;
    given = {.truth = nonzero(given.value),
             .is_number = found,
             .value = given.value,
             .type = typed ? given.type : Type(),
             .is_float = given.is_float,
             .item = typed ? given.item : kNoVariable};
  }
  given.defined = context_.truth(true);
  given.found = found;
  given.truth = found && given.truth;
  given.is_number = found && given.is_number;
  return given;
}

std::vector<Type> Premises::register_types() const {
  std::vector<Type> types;
  for (const Question& question : questions_) {
    for (const Step& step : question.contract->steps) {
      if (step.kind != Step::Kind::last) continue;
      if (step.like == Contract::kNone) {
        types.emplace_back();
        continue;
      }
      const Type type = items_[question.names[step.like]].type;
      types.push_back(type.is_none() ? Type::boolean() : type);
    }
  }
  return types;
}

bool Premises::looks_to_the_end() const {
  return std::ranges::any_of(questions_, [](const Question& question) {
    return std::ranges::count(question.contract->steps, Step::Kind::returns, &Step::kind) != 0;
  });
}

std::vector<Expr> Premises::answered() const {
  std::vector<Expr> all;
  for (const Question& question : questions_) {
    if (!question.contract->facts.empty()) all.push_back(question.answered);
  }
  return all;
}

std::set<std::string> Premises::contracts() const {
  std::set<std::string> names;
  for (const Question& question : questions_) {
    if (!question.contract->facts.empty()) names.insert(question.contract->name);
  }
  return names;
}

Expr Premises::contracts_in_round(int round, const Signals& signals, std::span<Register> registers,
                                  Expr ends) {
  Expr all = context_.truth(true);
  for (const Question& question : questions_) {
    const Contract& contract = *question.contract;
    std::vector<Expr> memory;
    for (const Step& step : contract.steps) {
      if (step.kind == Step::Kind::last) memory.push_back(registers[memory.size()].value);
    }
    RoundWorld world(*this, question, signals, round, ends);
    const std::vector<Expr> values = follow_round(contract, world, std::span(memory));
    for (size_t i = 0; i < memory.size(); ++i) registers[i].value = memory[i];
    registers = registers.subspan(memory.size());
    for (const Contract::Fact& fact : contract.facts) {
      const Expr applies = fact.otherwise ? !question.answered : question.answered;
      all = all && implies(applies, values[fact.step]);
    }
  }
  return all;
}

}  // namespace graft::prover
