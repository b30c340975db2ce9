// Keeps what the prover has found, in memory and in the cache folder. An entry counts only for the
// same key, the same build of graft and the same Z3, and only while it is whole. The cache saves
// time and nothing else, so one that cannot be used is no error. Any thread may use it.
#pragma once

#include <functional>
#include <string>
#include "engine/rules/rule.h"

#include "prover/check.h"
#include "prover/proof/prove.h"

namespace graft::prover {

/// `key` must hold all that the result depends on. A later entry of the same `slot` replaces an
/// earlier one, which keeps the folder small.
Proof cached(const std::string& slot, const std::string& key, const std::function<Proof()>& make);
CheckReport cached(const std::string& slot, const std::string& key,
                   const std::function<CheckReport()>& make);

/// All that a proof of the rule depends on, as one line: its ops with their bodies, its tables and
/// conditions. Its name, place and comments are left out, and so is all that graft's build fixes.
std::string fingerprint(const Rule& rule, const OpTable& ops);

/// All that a check of these depends on, with the names and texts that its messages quote.
std::string fingerprint(std::span<const Phase> phases,
                        std::span<const std::shared_ptr<const Example>> examples,
                        const OpTable& ops);

}  // namespace graft::prover
