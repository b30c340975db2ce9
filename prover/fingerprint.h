#pragma once

#include <string>

#include "engine/rules/rule.h"

namespace graft::prover {

/// All that a proof of the rule depends on, as one line: its ops with their bodies, its tables and
/// conditions, and graft's own ops and contracts. Its name, place and comments are left out.
std::string fingerprint(const Rule& rule, const OpTable& ops);

}  // namespace graft::prover
