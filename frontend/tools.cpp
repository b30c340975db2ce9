#include "frontend/tools.h"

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
#include <filesystem>
#include <memory>

#include "support/error.h"

namespace graft::frontend {
namespace {

constexpr int kOldestVersion = 14;
constexpr int kNewestVersion = 40;
constexpr size_t kShownErrorBytes = 4000;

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

class Socket {
 public:
  explicit Socket(int file) : file_(file) {}
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { close(file_); }

 private:
  int file_;
};

}  // namespace

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

std::optional<std::string> find_newest_tool(const std::string& name) {
  for (int version = kNewestVersion; version >= kOldestVersion; --version) {
    if (auto path = find_on_path(fmt::format("{}-{}", name, version))) return path;
  }
  return find_on_path(name);
}

std::string require_tool(const Source& source, const std::string& name, int preferred,
                         std::string_view package) {
  if (const auto path = find_tool(name, preferred)) return *path;
  throw Error(fmt::format("{}: reading this needs {}, which is not on PATH; install the package {}",
                          source.name, name, package));
}

std::string output_of(ToolResult result, const Source& source, std::string_view tool) {
  if (result.succeeded) return std::move(result.output);
  std::string errors = result.errors.substr(0, kShownErrorBytes);
  errors.erase(errors.find_last_not_of('\n') + 1);
  constexpr std::string_view kStdin = "<stdin>";
  for (size_t at = 0; (at = errors.find(kStdin, at)) != std::string::npos;
       at += source.name.size()) {
    errors.replace(at, kStdin.size(), source.name);
  }
  throw Error(fmt::format("{}: {} rejects it:\n{}", source.name, tool, errors));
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

ToolResult run_tool(const Command& command, std::string_view input,
                    const std::function<void(int)>& serve) {
  const std::array<File, 3> streams = {scratch_file(input), scratch_file(), scratch_file()};
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  std::array<int, 2> ends{};
  std::array<std::optional<Socket>, 2> sockets;
  if (serve) {
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw Error(fmt::format("cannot run {}: {}", command[0], std::strerror(errno)));
    }
    sockets[0].emplace(ends[0]);
    sockets[1].emplace(ends[1]);
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t i = 0; i < streams.size(); ++i) {
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), static_cast<int>(i));
  }
  if (serve) posix_spawn_file_actions_adddup2(&actions, ends[1], 3);
  pid_t child = 0;
  const int fault = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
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

}  // namespace graft::frontend
