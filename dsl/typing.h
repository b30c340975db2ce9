#pragma once

#include "engine/rules/rule.h"

namespace graft {

/// Fills in what the ops say of each variable's type. Throws if they contradict each other.
void infer_types(Rule& rule, const OpTable& ops);

}  // namespace graft
