#include <graft/testing.h>

#include "tests/support/fixtures.h"

namespace graft::api {
namespace {

using test::contains;
using test::data_path;

TEST_CASE("a user's suite can assert that rules are sound and leave nothing forbidden") {
  GRAFT_CHECK_RULES(data_path("rules/sub_mul.rules"), "upgrade");
  GRAFT_CHECK_PROVED(data_path("rules/sub_mul.rules"));
  GRAFT_CHECK_NOTHING_FORBIDDEN(data_path("cases/fir/rotated.predicate.mlir"), "constants",
                                "arithmetic");
}

TEST_CASE("a user's suite can assert that no graph keeps a forbidden op") {
  GRAFT_CHECK_COMPLETE(data_path("rules/sub_mul.rules"));
  CHECK(contains(completeness_faults({"upgrade"}).at(0), "forbids return, but is incomplete"));
}

TEST_CASE("each fault is one failed assertion" * doctest::expected_failures(2)) {
  GRAFT_CHECK_RULES(data_path("rules/bad_validity.rules"), data_path("rules/bad_typo.rules"));
}

TEST_CASE("faults come with the program's messages") {
  CHECK(contains(rule_faults({data_path("rules/bad_overflow.rules")}).at(0), "wraps around"));
  CHECK(contains(rule_faults({"upgrade"}, Assurance::proved).at(0), "is only tested"));
  const std::string kernel = data_path("cases/product_escapes/rotated.predicate.mlir");
  CHECK(contains(rewrite_faults(kernel, {test::source_path("tests/api/no_products.rules")}).at(0),
                 "mul is left after phase"));
}

}  // namespace
}  // namespace graft::api
