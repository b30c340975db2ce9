#include "bench/suite/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstring>

#include "support/error.h"
#include "support/source.h"

namespace graft::bench {

WorkFolder::WorkFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "graft-bench-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error("cannot make " + pattern);
  folder_ = pattern;
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Finished WorkFolder::run(const Words& words) const {
  std::vector<char*> arguments;
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  const std::string out = path("stdout");
  const std::string err = path("stderr");
  // Truncating them would count as the program's time.
  std::filesystem::remove(out);
  std::filesystem::remove(err);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);

  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw Error(fmt::format("cannot start {}: {}", words[0], std::strerror(failure)));
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  Finished finished{elapsed.count(), static_cast<double>(usage.ru_maxrss) / 1024,
                    read_source(out).text, read_source(err).text};
  if (status != 0) throw Error(fmt::format("{} failed:\n{}", fmt::join(words, " "), finished.err));
  return finished;
}

}  // namespace graft::bench
