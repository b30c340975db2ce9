// Calls and intrinsics that have no rule of their own in patterns/llvm.rules.
#include <fmt/core.h>

#include <array>

#include "engine/graph/expand.h"
#include "frontend/choose.h"
#include "frontend/library.h"
#include "frontend/translator.h"
#include "support/text.h"

namespace graft::frontend {

void Translator::translate_declared_call() {
  const std::string name = source_name(now_->word);
  if (const std::optional<Op> op = op_of_function(*pool_.ops, now_->word)) {
    return translate_op_call(*op);
  }
  if (const std::string_view intrinsic = intrinsic_of_function(name); !intrinsic.empty()) {
    return translate_scalar(intrinsic);
  }
  // Every buffer of upstream MLIR has become a local array.
  if (name == "free" && is_upstream()) return;
  if (name == "__assert_fail") refuse("graft cannot compile assert; turn it off with -D NDEBUG");
  refuse(fmt::format("graft cannot compile the call to {}, which this file does not define", name));
}

/// An op's results are what the function returns, and then what it stores through further pointers.
void Translator::translate_op_call(Op op) {
  const OpInfo& info = (*pool_.ops)[op];
  const size_t inputs = info.slots.size();
  const std::string misfit = fmt::format(
      "the arguments and the result of this call do not suit the op {}, which has {} "
      "and {}",
      info.name, counted(inputs, "operand"), counted(info.results, "result"));
  if (now_->operands.size() < inputs || now_->operands.size() > inputs + info.results)
    refuse(misfit);
  const size_t stored = now_->operands.size() - inputs;
  const size_t returned = pool_.ops->gives_store(op) ? 0 : info.results - stored;
  if ((returned == 0) != now_->type.is_none()) refuse(misfit);

  Parts operands;
  std::vector<Type> types;
  for (size_t i = 0; i < inputs; ++i)
    types.push_back(pool_.type(operands.emplace_back(operand(i))));
  const std::vector<Type> stated(returned == 1 ? 1 : 0, now_->type);
  const std::vector<Type> result = result_types(*pool_.ops, op, types, stated);
  if (!suits(info, operands, result[0])) refuse(misfit);
  for (const Type type : result) {
    if (!is_supported(type)) refuse(misfit);
  }
  Parts results = {draft_.add(op, result[0], operands)};
  while (results.size() < result.size()) {
    results.push_back(draft_.add(Op::result, result[results.size()], {results[0]}));
  }
  for (size_t i = 0; i < stored; ++i) {
    const Value value = results[results.size() - stored + i];
    draft_.add(Op::store, Type::boolean(), {value, pointer_operand(inputs + i)});
  }
  if (returned == 0) return;
  results.resize(returned);
  // C has no operand of one bit, so a truth value is returned as any integer.
  if (returned == 1 && result[0].is_boolean() && now_->type.is_integer()) {
    results[0] = draft_.convert(results[0], now_->type);
  } else if (returned == 1 && result[0] != now_->type) {
    refuse(misfit);
  }
  define(now_->result, repacked(results, now_->type));
}

bool Translator::translate_math(std::string_view name) {
  // This is what newer clangs make of pow(2, n).
  if (name == "ldexp" && now_->type.is_float() && pool_.type(operand(1)).is_integer() &&
      operand(0) == pool_.intern(Immediate::of_float(now_->type, 1))) {
    const Value power = draft_.add(Op::cast, now_->type, {operand(1), pool_.keyword("sitofp")});
    define(now_->result, draft_.add(OpTable::shipped()->find("exp2").value(), now_->type, {power}));
    return true;
  }
  const bool gives_integer =
      name == "lround" || name == "llround" || name == "lrint" || name == "llrint";
  if (gives_integer) name = name.ends_with("round") ? "round" : "rint";
  if (name == "roundeven") name = "rint";
  const std::optional<Op> op = OpTable::shipped()->find(name == "frem" ? "fmod" : name);
  if (!op || !is_math((*pool_.ops)[*op]) || (name == "trunc" && !now_->type.is_float()))
    return false;
  require_supported(now_->type);
  if (!gives_integer) {
    translate_op_call(*op);
    return true;
  }
  const Type type = pool_.type(operand(0));
  if (!type.is_float() || !now_->type.is_integer()) refuse_operands();
  const Value whole = draft_.add(*op, type, {operand(0)});
  define(now_->result, draft_.add(Op::cast, now_->type, {whole, pool_.keyword("fptosi")}));
  return true;
}

/// "sadd.with.overflow" gives the wrapped sum, and whether it overflowed.
void Translator::translate_overflow(std::string_view name) {
  const std::string_view kind = name.substr(0, name.find('.'));
  const std::optional<Op> overflows = pool_.ops->find(fmt::format("llvm_{}_overflows", kind));
  const Parts operands = {operand(0), operand(1)};
  const Type type = pool_.type(operands[0]);
  if (!overflows || !type.is_integer() || type != pool_.type(operands[1])) refuse_operands();
  const Op wraps = pool_.ops->find(fmt::format("llvm_{}", kind.substr(1))).value();
  define(now_->result, Parts{draft_.add(wraps, type, operands),
                             draft_.add(*overflows, Type::boolean(), operands)});
}

/// Each class of floats is a range of bit patterns, so a set of classes is a few such ranges.
void Translator::translate_float_class() {
  const Type type = pool_.type(operand(0));
  if (!type.is_float() || (now_->numbers.empty() && !draft_.is_integer(operand(1)))) {
    refuse_operands();
  }
  const auto mask = static_cast<uint64_t>(
      now_->numbers.empty() ? pool_.immediate(operand(1)).integer() : now_->numbers[0]);
  const Type word = Type::integer(type.width());
  const uint64_t sign = uint64_t{1} << (type.width() - 1);
  const uint64_t normal = uint64_t{1} << (type.width() == 32 ? 23 : 52);
  const uint64_t infinity = sign - normal;
  // Zero, subnormal, normal, infinite, signalling NaN and quiet NaN: where the magnitudes of each
  // start, and LLVM's bits for the positive and the negative ones.
  const std::array<uint64_t, 7> starts = {
      0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign};
  constexpr std::array<int, 6> kPositive = {6, 7, 8, 9, 0, 1};
  constexpr std::array<int, 6> kNegative = {5, 4, 3, 2, 0, 1};
  const auto signs_of = [&](size_t kind) {
    return (mask >> kPositive[kind] & 1) | (mask >> kNegative[kind] & 1) << 1;
  };
  const auto number = [&](uint64_t bits) {
    return pool_.integer(word, static_cast<int64_t>(bits));
  };
  const Value bits = draft_.convert(operand(0), word);
  Value result;
  for (size_t first = 0, end = 0; first < kPositive.size(); first = end) {
    const uint64_t signs = signs_of(first);
    while (end < kPositive.size() && signs_of(end) == signs) ++end;
    if (signs == 0) continue;
    const Value tested = signs == 3 ? draft_.add(Op::and_, word, {bits, number(sign - 1)}) : bits;
    const Value offset =
        draft_.add(Op::sub, word, {tested, number(starts[first] | (signs == 2 ? sign : 0))});
    const Value inside =
        draft_.add(Op::icmp, Type::boolean(),
                   {offset, number(starts[end] - starts[first]), pool_.keyword("ult")});
    result = result ? draft_.add(Op::or_, Type::boolean(), {result, inside}) : inside;
  }
  define(now_->result, result ? result : pool_.boolean(false));
}

}  // namespace graft::frontend
