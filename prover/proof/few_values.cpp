#include "prover/proof/few_values.h"

namespace graft::prover {
namespace {

using smt::Expr;

enum Family : size_t { kPowers, kMasks, kCounts, kPastPowers, kHighMasks, kFamilies };

/// With fewer bits the families are much alike, and the question is easy as it is.
constexpr unsigned kFewestBits = 8;

std::vector<Expr> members(size_t family, Expr like) {
  std::vector<Expr> values;
  for (unsigned n = 0; n <= like.width(); ++n) {
    const uint64_t power = n < 64 ? uint64_t{1} << n : 0;
    const std::array<uint64_t, kFamilies> value{power, power - 1, n, power + 1, 0 - power};
    values.push_back(number_like(like, static_cast<int64_t>(value[family])));
  }
  return values;
}

/// Several cases share a question, as each question costs some time however easy it is.
bool rule_out_each(const smt::Context& context, Expr unknown, std::span<const Expr> values,
                   Expr wrong, const IsImpossible& is_impossible) {
  constexpr size_t kCasesPerQuestion = 6;
  Expr any;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::pair known(unknown, values[i]);
    const Expr one = simplify(context.model({&known, 1}).evaluate(wrong, false), true);
    any = i % kCasesPerQuestion == 0 ? one : any || one;
    const bool full = (i + 1) % kCasesPerQuestion == 0 || i + 1 == values.size();
    if (full && !is_impossible(any)) return false;
  }
  return true;
}

}  // namespace

bool rule_out_each_count(const Comparison& comparison, Expr wrong,
                         const IsImpossible& is_impossible) {
  if (comparison.shift_counts().size() != 1) return false;
  const Expr count = comparison.shift_counts()[0];  // which is below its width
  const smt::Context& context = comparison.unknowns.context;
  const Expr named = context.unknown("count", Type::integer(count.width()));
  wrong = same(count, named) && substitute(wrong, count, named);
  return rule_out_each(context, named, members(kCounts, count), wrong, is_impossible);
}

bool FewValues::rule_out(const Comparison& comparison, const ComparedRound& round, Expr wrong,
                         const IsImpossible& is_impossible) {
  const smt::Context& context = comparison.unknowns.context;
  for (; candidate_ < round.arguments.size() * kFamilies; ++candidate_) {
    const size_t argument = candidate_ / kFamilies;
    const Item& item = comparison.instance.items[comparison.sides.arguments[argument]];
    if (item.kind != Item::Kind::immediate || !item.type.is_integer()) continue;
    if (item.type.width() < kFewestBits) return false;
    const Expr unknown = round.arguments[argument].value;
    const std::vector<Expr> values = members(candidate_ % kFamilies, unknown);
    Expr another = comparison.assumed();
    for (const Expr value : values) another = another && !same(unknown, value);
    if (!is_impossible(another)) continue;
    if (rule_out_each(context, unknown, values, wrong, is_impossible)) return true;
    candidate_ = SIZE_MAX;
    break;
  }
  return false;
}

}  // namespace graft::prover
