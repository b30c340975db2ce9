#include "tests/cli/shell.h"

#include <doctest/doctest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/source.h"

namespace graft::test {

bool Reply::failed(int wanted, std::string_view cause) const {
  if (code == wanted && contains(err, cause)) return true;
  MESSAGE("exit ", code, ": ", err);
  return false;
}

std::string Reply::json(const std::string& key) const {
  const size_t found = out.find('"' + key + "\": ");
  if (found == std::string::npos) return "missing from " + out + err;
  const size_t start = found + key.size() + 4;
  return out.substr(start, out.find_first_of(",}", start) - start);
}

Shell::Shell() : folder_(std::filesystem::temp_directory_path() / "graft-test-XXXXXX") {
  REQUIRE(mkdtemp(folder_.data()) != nullptr);
  std::filesystem::create_directory(folder_ + "/work");
}

Shell::~Shell() { std::filesystem::remove_all(folder_); }

void Shell::write(const std::string& name, std::string_view text) const {
  std::ofstream(folder_ + "/work/" + name, std::ios::binary) << text;
}

Reply Shell::operator()(const std::string& commands) const {
  setenv("TEST_FOLDER", folder_.c_str(), 1);
  setenv("XDG_CACHE_HOME", GRAFT_BINARY_DIR "/cache", 1);
  setenv("BUILD", GRAFT_BINARY_DIR, 1);
  setenv("ROOT", source_path("").c_str(), 1);
  // Links give the data paths without spaces, wherever the checkout is.
  write("../script",
        "set -o pipefail; cd \"$TEST_FOLDER/work\"; PATH=$BUILD:$PATH\n"
        "ln -sfn \"$ROOT\" ../root; ROOT=../root; DATA=$ROOT/tests/data\n"
        "export CASES=$DATA/cases FORMS=$DATA/forms ARCH=$DATA/arch RULES=$DATA/rules\n" +
            commands);
  const int status = std::system(
      R"(bash "$TEST_FOLDER/script" </dev/null >"$TEST_FOLDER/out" 2>"$TEST_FOLDER/err")");
  return {WEXITSTATUS(status), read_source(folder_ + "/out").text,
          read_source(folder_ + "/err").text};
}

}  // namespace graft::test
