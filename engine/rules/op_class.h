// Classes that are asked of the ops' descriptions, such as `@pure`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/rules/rule.h"

namespace graft {

/// The bit of OpForm::properties that has this name.
std::optional<uint8_t> find_property(std::string_view name);
std::vector<std::string> property_names();

/// Adds to `members` the ops of one result that have one of these properties.
void add_members(const OpTable& ops, uint8_t properties, std::vector<Op>& members);

/// The ops that the form stands for, with those that were declared after its rule.
std::vector<Op> members_of(const OpForm& form, const OpTable& ops);

/// For each step of a body, whether it waits for every operand of the op.
std::vector<bool> steps_that_wait_for_all(const OpInfo& info);

}  // namespace graft
