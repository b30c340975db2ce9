#pragma once

#include <span>
#include <string>
#include <string_view>

namespace graft {

/// "; did you mean 'X'?" for the known name nearest to `name`, or "" if there is none.
std::string did_you_mean(std::string_view name, std::span<const std::string> known);

}  // namespace graft
