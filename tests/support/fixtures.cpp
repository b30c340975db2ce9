#include "tests/support/fixtures.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "support/error.h"
#include "support/output.h"
#include "support/source.h"

namespace graft::test {

std::string source_path(std::string_view relative) {
  return std::string(GRAFT_SOURCE_DIR "/").append(relative);
}

std::string data_path(std::string_view relative) {
  return source_path("tests/data/").append(relative);
}

std::vector<std::string> case_files(std::string_view suffix) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data_path("cases"))) {
    if (entry.path().native().ends_with(suffix)) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::string runs_beside(const std::string& path) {
  return std::filesystem::path(path).replace_filename("runs.json");
}

void check_golden(const std::string& path, const std::string& text) {
  if (std::getenv("GRAFT_UPDATE") != nullptr) write_file_atomically(path, text);
  CHECK_MESSAGE(read_source(path).text == text, path,
                " is out of date; GRAFT_UPDATE=1 rewrites it");
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace graft::test
