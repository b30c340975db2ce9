#pragma once

#include <string>

#include "engine/rules/rule.h"

namespace graft::prover {

/// All that a proof of the rule depends on, as one line: its ops with their bodies, its tables and
/// conditions. Its name, place and comments are left out, and so is all that graft's build fixes.
std::string fingerprint(const Rule& rule, const OpTable& ops);

/// All that a check of these depends on, with the names and texts that its messages quote.
std::string fingerprint(std::span<const Phase> phases,
                        std::span<const std::shared_ptr<const Example>> examples,
                        const OpTable& ops);

}  // namespace graft::prover
