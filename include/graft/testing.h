// Assertions about rule files, for your own doctest suite. Link graft::graft.
//
//   TEST_CASE("our fusions are right") {
//     GRAFT_CHECK_RULES("fusions.rules");
//     GRAFT_CHECK_NOTHING_FORBIDDEN("kernel.mlir", "fusions.rules");
//   }
//
// Each fault is one failed assertion, with the message that the program would print.
#pragma once

#include <doctest/doctest.h>

#include "graft/rule_checks.h"

/// The files or shipped sets pass `graft check --require tested`.
#define GRAFT_CHECK_RULES(...) \
  GRAFT_CHECK_NO_FAULTS(::graft::api::rule_faults({__VA_ARGS__}, ::graft::api::Assurance::tested))

/// They pass `graft check --require proved`.
#define GRAFT_CHECK_PROVED(...) \
  GRAFT_CHECK_NO_FAULTS(::graft::api::rule_faults({__VA_ARGS__}, ::graft::api::Assurance::proved))

/// They pass `graft check --complete --require tested`: no graph keeps an op that they forbid.
#define GRAFT_CHECK_COMPLETE(...) \
  GRAFT_CHECK_NO_FAULTS(::graft::api::completeness_faults({__VA_ARGS__}))

/// On each kernel of the file the rules reach a fixpoint, and leave no op that they forbid.
#define GRAFT_CHECK_NOTHING_FORBIDDEN(kernel_file, ...) \
  GRAFT_CHECK_NO_FAULTS(::graft::api::rewrite_faults(kernel_file, {__VA_ARGS__}))

#define GRAFT_CHECK_NO_FAULTS(...)                                                       \
  do {                                                                                   \
    const std::vector<std::string> graft_faults = __VA_ARGS__;                           \
    for (const std::string& graft_fault : graft_faults) DOCTEST_FAIL_CHECK(graft_fault); \
    if (graft_faults.empty()) DOCTEST_CHECK(graft_faults.empty());                       \
  } while (false)
