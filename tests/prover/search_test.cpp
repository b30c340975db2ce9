#include "prover/proof/search.h"

#include <doctest/doctest.h>

namespace graft::prover {
namespace {

TEST_CASE("trying all values finds the only one that is wrong, and otherwise is a proof") {
  using enum smt::Answer::Kind;
  const smt::Context context;
  smt::Unknowns unknowns(context);
  const smt::Expr x = unknowns.value("x", Type::integer(16));
  const smt::Expr y = unknowns.value("y", Type::integer(9));
  const smt::Expr wide = unknowns.value("wide", Type::integer(64));
  const smt::Expr flag = unknowns.flag("flag");
  const smt::Expr needle = same(x, number_like(x, -12345)) && same(y, number_like(y, -2));

  uint64_t budget = uint64_t{1} << 32;
  const smt::Answer answer = try_all_values(unknowns, !flag && needle, budget);
  REQUIRE(answer.kind == found);
  CHECK(answer.model.word(x) == -12345);
  CHECK(answer.model.word(y) == -2);
  const smt::Expr is_even = !nonzero(resize(x, 1));
  CHECK(try_all_values(unknowns, flag && needle && is_even, budget).kind == impossible);
  CHECK(try_all_values(unknowns, same(wide, number_like(wide, 5)), budget).kind == gave_up);
  budget = 1 << 24;
  CHECK(try_all_values(unknowns, needle && is_even, budget).kind == gave_up);
}

}  // namespace
}  // namespace graft::prover
