#include "support/process.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace graft {
namespace {

constexpr int kOldestVersion = 14;
constexpr int kNewestVersion = 40;

std::optional<std::string> find_on_path(const std::string& name) {
  const char* variable = std::getenv("PATH");
  for (const std::string_view folder :
       split_at(variable != nullptr ? variable : "/usr/local/bin:/usr/bin:/bin", ":")) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::error_code missing;
    if (is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

struct CloseStream {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using NamelessFile = std::unique_ptr<std::FILE, CloseStream>;

/// Nameless files stand in for pipes: they cannot fill up, and nothing is left behind.
NamelessFile scratch_file(std::string_view text = {}) {
  NamelessFile file(std::tmpfile());
  if (!file ||
      (!text.empty() && std::fwrite(text.data(), 1, text.size(), file.get()) != text.size()) ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    throw Error(fmt::format("cannot write a temporary file: {}", std::strerror(errno)));
  }
  return file;
}

std::string contents(const NamelessFile& file) {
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

std::string required_tool(const std::string& name, std::string_view package) {
  if (const std::optional<std::string> path = find_tool(name)) return *path;
  throw Error(fmt::format("this needs {}, which is not on PATH; on Debian, run `apt install {}`",
                          name, package));
}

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

ToolResult run_tool(const CommandLine& command, std::string_view input,
                    const std::function<void(int)>& serve) {
  throw_if_interrupted();
  const std::array<NamelessFile, 3> streams = {scratch_file(input), scratch_file(), scratch_file()};
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  std::array<int, 2> ends{};
  std::array<NamelessFile, 2> sockets;  // only to close them
  if (serve) {
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw Error(fmt::format("cannot run {}: {}", command[0], std::strerror(errno)));
    }
    sockets = {NamelessFile(fdopen(ends[0], "r")), NamelessFile(fdopen(ends[1], "r"))};
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t i = 0; i < streams.size(); ++i) {
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), static_cast<int>(i));
  }
  if (serve) posix_spawn_file_actions_adddup2(&actions, ends[1], 3);
  pid_t child = 0;
  const int fault = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) throw Error(fmt::format("cannot run {}: {}", command[0], std::strerror(fault)));
  sockets[1].reset();
  if (serve) serve(ends[0]);
  sockets[0].reset();

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw Error(fmt::format("lost {}: {}", command[0], std::strerror(errno)));
  }
  ToolResult result{status == 0, contents(streams[1]), contents(streams[2])};
  if (WIFSIGNALED(status)) result.errors += fmt::format("stopped by signal {}", WTERMSIG(status));
  return result;
}

ScratchFolder::ScratchFolder() {
  std::error_code fault;
  std::string name = std::filesystem::temp_directory_path(fault) / "graft-XXXXXX";
  if (fault || mkdtemp(name.data()) == nullptr) {
    throw Error(fmt::format("cannot make a temporary folder: {}",
                            fault ? fault.message() : std::strerror(errno)));
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace graft
