// Classes that are asked of the ops' descriptions, such as `@pure`.
#pragma once

#include <string>
#include <vector>

#include "engine/rules/rule.h"

namespace graft {

/// In the order of the bits of OpForm::properties.
std::vector<std::string> property_names();

/// The ops that the form names, and all of one result that have one of its properties.
std::vector<Op> members_of(const OpForm& form, const OpTable& ops);

/// For each step of a body, whether it waits for every operand of the op.
std::vector<bool> steps_that_wait_for_all(const OpInfo& info);

}  // namespace graft
