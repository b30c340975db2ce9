#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace graft::test {

/// The path of a file given relative to the top of the source tree.
std::string source_path(std::string_view relative);

/// The path of a file below tests/data.
std::string data_path(std::string_view relative);

/// The files of the test kernels whose names end in `suffix`, sorted.
std::vector<std::string> case_files(std::string_view suffix);

/// The runs.json that lies beside a kernel's file.
std::string runs_beside(const std::string& path);

/// Checks that the file has this text. With GRAFT_UPDATE=1 in the environment, writes it there.
void check_golden(const std::string& path, const std::string& text);

/// The message of the graft::Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace graft::test
