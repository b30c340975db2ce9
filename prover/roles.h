// What a rule must keep depends on where it runs.
#pragma once

#include "prover/proof/prove.h"

namespace graft::prover {

enum class Role : uint8_t {
  rounds,         // it rewrites predicate or control-flow form
  values,         // only control-flow form, which has no validity
  tokens,         // steering form, or a graph that a conversion has made of steering ops
  converts,       // it is a part of that conversion, and right only together with the others
  gives_meaning,  // it says what an op means, so there is nothing to compare it with
};

/// For a rule of `phase`, which is one of `rules`.
Role role_of(const Rule& rule, const Phase& phase, const RuleSet& rules);

Proof prove_in_role(const Rule& rule, Role role, const std::shared_ptr<const OpTable>& ops,
                    double effort);

}  // namespace graft::prover
