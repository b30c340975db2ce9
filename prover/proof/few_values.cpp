#include "prover/proof/few_values.h"

namespace graft::prover {
namespace {

using smt::Expr;

enum Family : size_t { kPowers, kMasks, kCounts, kFamilies };

/// With fewer bits the families are much alike, and the question is easy as it is.
constexpr unsigned kFewestBits = 8;

std::vector<Expr> members(size_t family, Expr like) {
  std::vector<Expr> values;
  for (unsigned n = 0; n <= like.width(); ++n) {
    const uint64_t power = n < 64 ? uint64_t{1} << n : 0;
    const uint64_t value = family == kPowers ? power : family == kMasks ? power - 1 : n;
    values.push_back(number_like(like, static_cast<int64_t>(value)));
  }
  return values;
}

}  // namespace

bool FewValues::rule_out(const Comparison& comparison, const ComparedRound& round, Expr wrong,
                         const IsImpossible& is_impossible) {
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
    const smt::Context& context = comparison.unknowns.context;
    Expr any = context.truth(false);
    for (const Expr value : values) {
      const std::pair known(unknown, value);
      any = any || simplify(context.model({&known, 1}).evaluate(wrong, false), true);
    }
    if (is_impossible(any)) return true;
    break;
  }
  exhausted_ = true;
  return false;
}

}  // namespace graft::prover
