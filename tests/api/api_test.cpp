#include <doctest/doctest.h>
#include <graft/graft.h>

#include "tests/support/fixtures.h"

namespace graft::api {
namespace {

using test::contains;
using test::data_path;
using Integers = std::vector<int64_t>;

int64_t fir_of(const Kernel& kernel) {
  return std::get<int64_t>(kernel.run({Integers(32, 2), Integers(32, -3)}).returned.value());
}

TEST_CASE("a kernel keeps its result through rewriting, mapping and text") {
  const Kernel given = Kernel::load(data_path("cases/fir/rotated.predicate.mlir"),
                                    Rules::load({"constants", "arithmetic"}));
  Kernel kernel = given;
  CHECK(kernel.rewrite() > 0);
  CHECK(kernel.op_count() < given.op_count());
  const MapReport report = kernel.map();
  CHECK(report.ii >= report.lower_bound);
  CHECK(report.checked_runs > 0);
  CHECK(given.form() == Form::predicate);
  CHECK(Kernel::parse(kernel.text()).form() == Form::mapped);
  CHECK(fir_of(given) == -192);
  CHECK(fir_of(Kernel::parse(kernel.text())) == -192);
}

TEST_CASE("compile takes control flow, and a run gives the arrays back") {
  Kernel kernel = Kernel::load(data_path("cases/reverse/rotated.cfg.mlir"));
  CHECK(kernel.compile({.arch_file = data_path("arch/king_4x4.yaml")}).ii > 0);
  const RunResult result = kernel.run({Integers{1, 2, 3}, 3});
  CHECK(!result.returned);
  CHECK(std::get<Integers>(result.arguments[0]) == Integers{3, 2, 1});
}

TEST_CASE("map takes control flow too") {
  Kernel kernel = Kernel::load(data_path("cases/fir/rotated.cfg.mlir"));
  kernel.map();
  CHECK(kernel.form() == Form::mapped);
  CHECK(fir_of(kernel) == -192);
}

TEST_CASE("a call that fails throws the program's message and changes nothing") {
  Kernel kernel = Kernel::load(data_path("forms/histogram.steering.mlir"));
  const std::string before = kernel.text();
  CHECK(contains(test::error_of([&] { kernel.map(); }), "modulo mapping needs predicate form"));
  CHECK(contains(test::error_of([&] { kernel.run({1}); }), "takes 2 arguments, but got 1"));
  CHECK(kernel.text() == before);
}

}  // namespace
}  // namespace graft::api
