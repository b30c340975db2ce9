#include "frontend/tools.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "engine/support/error.h"

namespace graft::frontend {
namespace {

constexpr int kOldestVersion = 14;
constexpr int kNewestVersion = 40;

std::optional<std::string> find_on_path(const std::string& name) {
  const char* variable = std::getenv("PATH");
  std::string_view rest = variable != nullptr ? variable : "/usr/local/bin:/usr/bin:/bin";
  while (!rest.empty()) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::error_code missing;
    if (!folder.empty() && is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return {};
}

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Nameless files stand in for pipes: they cannot fill up, and nothing is left behind.
File scratch_file(std::string_view text = {}) {
  File file(std::tmpfile());
  if (!file ||
      (!text.empty() && std::fwrite(text.data(), 1, text.size(), file.get()) != text.size()) ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    throw Error(fmt::format("cannot write a temporary file: {}", std::strerror(errno)));
  }
  return file;
}

std::string contents(const File& file) {
  std::string text;
  std::array<char, 1 << 14> block{};
  while (true) {
    const ssize_t count =
        pread(fileno(file.get()), block.data(), block.size(), static_cast<off_t>(text.size()));
    if (count <= 0) return text;
    text.append(block.data(), static_cast<size_t>(count));
  }
}

}  // namespace

std::optional<std::string> find_tool(const std::string& name, int preferred) {
  const auto versioned = [&](int version) {
    return find_on_path(fmt::format("{}-{}", name, version));
  };
  std::optional<std::string> path = versioned(preferred);
  if (!path) path = find_on_path(name);
  for (int version = kOldestVersion; !path && version <= kNewestVersion; ++version) {
    path = versioned(version);
  }
  return path;
}

ToolResult run_tool(const std::vector<std::string>& command, std::string_view input) {
  const std::array<File, 3> streams = {scratch_file(input), scratch_file(), scratch_file()};
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t i = 0; i < streams.size(); ++i) {
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), static_cast<int>(i));
  }
  pid_t child = 0;
  const int fault = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) throw Error(fmt::format("cannot run {}: {}", command[0], std::strerror(fault)));

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw Error(fmt::format("lost {}: {}", command[0], std::strerror(errno)));
  }
  ToolResult result{status == 0, contents(streams[1]), contents(streams[2])};
  if (WIFSIGNALED(status)) result.errors += fmt::format("stopped by signal {}", WTERMSIG(status));
  return result;
}

}  // namespace graft::frontend
