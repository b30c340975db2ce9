#include "support/output.h"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "support/error.h"
#include "support/source.h"
#include "tests/support/fixtures.h"

using namespace graft;
using namespace graft::test;
namespace fs = std::filesystem;

namespace {

/// A folder that holds the file `out`, with the text "old".
struct Folder {
  Folder() {
    fs::create_directories(path);
    write_file_atomically(out, "old");
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }

  std::string text() const { return read_source(out).text; }
  auto files() const { return std::distance(fs::directory_iterator(path), {}); }

  const fs::path path = fs::temp_directory_path() / ("graft-output-" + std::to_string(getpid()));
  const std::string out = path / "out";
};

}  // namespace

TEST_CASE_FIXTURE(Folder, "a failed write leaves the old file and nothing else") {
  const auto fail = [](const auto& sink) {
    sink("half");
    throw Error("stop");
  };
  CHECK(error_of([&] { write_file_atomically(out, fail); }) == "stop");
  CHECK(text() == "old");
  CHECK(files() == 1);
}

// ThreadSanitizer runs no signal handler in the child of a process that has threads.
#ifndef __SANITIZE_THREAD__
TEST_CASE_FIXTURE(Folder, "an interrupted write leaves the old file and nothing else") {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGTERM, SIG_DFL);
    write_file_atomically(out, [](const auto& sink) {
      sink("half");
      std::raise(SIGTERM);
    });
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WTERMSIG(status) == SIGTERM);
  CHECK(text() == "old");
  CHECK(files() == 1);
}
#endif

TEST_CASE_FIXTURE(Folder, "a replaced file keeps its permissions and the links to it") {
  fs::permissions(out, fs::perms::owner_all);
  fs::create_symlink("out", path / "link");
  write_file_atomically(path / "link", "new");
  CHECK(text() == "new");
  CHECK(fs::is_symlink(path / "link"));
  CHECK(fs::status(out).permissions() == fs::perms::owner_all);
}

TEST_CASE_FIXTURE(Folder, "devices are written in place, and faults are named") {
  write_file_atomically("/dev/null", "text");
  CHECK(fs::is_character_file("/dev/null"));
  CHECK(error_of([] { write_file_atomically("/dev/full", "text"); }) ==
        "/dev/full: cannot write it: No space left on device");
  CHECK(contains(error_of([&] { write_file_atomically(path, "text"); }), "Is a directory"));
  CHECK(contains(error_of([&] { write_file_atomically(path / "no" / "out", "text"); }),
                 "no/out: cannot write it: No such file or directory"));
}
