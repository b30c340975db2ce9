// The pages are HTML files of this folder with {{name}} for what differs.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace graft::view {

using TemplateFields = std::map<std::string_view, std::string>;

/// Replaces each {{name}} by that field, or else by the file of that name. What it puts in is not
/// looked at again.
std::string fill_template(std::string_view file, const TemplateFields& fields);

/// One entry of a page's heading.
std::string fact(std::string_view name, std::string_view value);

}  // namespace graft::view
