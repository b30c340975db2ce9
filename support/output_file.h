#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace graft {

/// Calls `produce` with a sink for the text, and only then replaces the file: a failure or an
/// interrupt leaves it as it was. "-" is stdout. Devices and pipes are written in place, a symbolic
/// link is followed, and an existing file keeps its permissions. Throws an Error if it cannot
/// write.
void write_file_atomically(
    const std::string& path,
    const std::function<void(const std::function<void(std::string_view)>& sink)>& produce);

void write_file_atomically(const std::string& path, std::string_view text);

}  // namespace graft
