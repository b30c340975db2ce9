#include "support/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <utility>

#include "support/error.h"
#include "support/source.h"
#include "support/text.h"

namespace graft {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLinks = 40;
constexpr std::array kFatalSignals = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};

std::mutex one_at_a_time;
std::atomic<const char*> unfinished_path = nullptr;

void remove_and_die(int signal) {
  if (const char* path = unfinished_path.load()) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Removes a file if a signal ends the process. Leaves alone the signals that the program handles.
class SignalCleanup {
 public:
  explicit SignalCleanup(const std::string& path) {
    unfinished_path = path.c_str();
    for (size_t i = 0; i < kFatalSignals.size(); ++i) {
      struct sigaction before {};
      sigaction(kFatalSignals[i], nullptr, &before);
      taken_[i] = before.sa_handler == SIG_DFL;
      // Without its signal, a file size limit is an error that `write` reports.
      if (taken_[i])
        std::signal(kFatalSignals[i], kFatalSignals[i] == SIGXFSZ ? SIG_IGN : remove_and_die);
    }
  }
  SignalCleanup(const SignalCleanup&) = delete;
  SignalCleanup& operator=(const SignalCleanup&) = delete;
  ~SignalCleanup() {
    for (size_t i = 0; i < kFatalSignals.size(); ++i) {
      if (taken_[i]) std::signal(kFatalSignals[i], SIG_DFL);
    }
    unfinished_path = nullptr;
  }

 private:
  std::array<bool, kFatalSignals.size()> taken_{};
};

[[noreturn]] void cannot_write(const std::string& name) {
  throw Error(fmt::format("{}: cannot write it: {}", name, std::strerror(errno)));
}

void write_all(int descriptor, std::string_view text, const std::string& name) {
  while (!text.empty()) {
    const ssize_t count = write(descriptor, text.data(), text.size());
    if (count < 0 && errno != EINTR) cannot_write(name);
    if (count > 0) text.remove_prefix(static_cast<size_t>(count));
  }
}

class OpenFile {
 public:
  OpenFile(const std::string& path, int flags, std::string name)
      : descriptor_(open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666)),
        name_(std::move(name)) {
    if (descriptor_ < 0) cannot_write(name_);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  int descriptor() const { return descriptor_; }
  void append(std::string_view text) const { write_all(descriptor_, text, name_); }
  /// Some file systems report a full disk only here.
  void finish() {
    if (close(std::exchange(descriptor_, -1)) != 0) cannot_write(name_);
  }

 private:
  int descriptor_;
  std::string name_;
};

/// The file that a path leads to, even if that does not exist yet.
fs::path behind_links(const std::string& path) {
  fs::path target = path;
  for (int links = 0; links < kMaxLinks; ++links) {
    std::error_code no_link;
    const fs::path next = fs::read_symlink(target, no_link);
    if (no_link) return target;
    target = target.parent_path() / next;
  }
  errno = ELOOP;
  cannot_write(path);
}

bool is_stdout(const struct stat& file) {
  struct stat out {};
  return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file.st_dev && out.st_ino == file.st_ino;
}

constexpr const char* kListName = ".graft-files";

std::string list_entry(const std::string& name, std::string_view text) {
  return fmt::format("{} {}\n", text_hash(text), name);
}

}  // namespace

void write_file_atomically(
    const std::string& path,
    const std::function<void(const std::function<void(std::string_view)>& sink)>& produce) {
  struct stat existing {};
  const bool exists = path != "-" && stat(path.c_str(), &existing) == 0;
  if (path == "-" || (exists && is_stdout(existing))) {
    std::fflush(stdout);
    return produce([](std::string_view text) { write_all(STDOUT_FILENO, text, "<stdout>"); });
  }
  if (exists && !S_ISREG(existing.st_mode)) {
    OpenFile device(path, 0, path);
    produce([&](std::string_view text) { device.append(text); });
    return device.finish();
  }
  if (exists && access(path.c_str(), W_OK) != 0) cannot_write(path);

  const std::lock_guard lock(one_at_a_time);
  const fs::path target = behind_links(path);
  const std::string temporary = target.parent_path() / fmt::format(".graft-{}.tmp", getpid());
  const SignalCleanup cleanup(temporary);
  unlink(temporary.c_str());  // left by a killed process of the same id
  OpenFile file(temporary, O_CREAT | O_EXCL, path);
  try {
    if (exists) fchmod(file.descriptor(), existing.st_mode & 0777);
    produce([&](std::string_view text) { file.append(text); });
    file.finish();
    if (rename(temporary.c_str(), target.c_str()) != 0) cannot_write(path);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

void write_file_atomically(const std::string& path, std::string_view text) {
  write_file_atomically(path, [&](const auto& sink) { sink(text); });
}

void require_replaceable(const std::filesystem::path& folder, std::span<const TextFile> files) {
  std::error_code missing;
  if (exists(folder, missing) && !is_directory(folder, missing)) {
    throw Error(folder.string() + ": this is a file, and the output is a folder");
  }
  const std::string written = read_bytes(folder / kListName).value_or("");
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = folder / name;
    if (!exists(symlink_status(path, missing))) continue;
    if (was_read(path))
      throw Error(path.string() + ": this is an input, so it cannot be the output too");
    const std::optional<std::string> found = read_bytes(path);
    if (found && (*found == text || written.find(list_entry(name, *found)) != std::string::npos))
      continue;
    throw Error(path.string() +
                ": graft did not write this, or it was changed since, so nothing is "
                "written; move it away, or name another folder");
  }
}

void write_folder(const std::filesystem::path& folder, std::span<const TextFile> files) {
  require_replaceable(folder, files);
  std::string written = read_bytes(folder / kListName).value_or("");
  for (const auto& [name, text] : files) {
    const std::filesystem::path parent = (folder / name).parent_path();
    std::error_code fault;
    create_directories(parent, fault);
    if (fault)
      throw Error(fmt::format("cannot make the folder {}: {}", parent.string(), fault.message()));
    const std::string entry = list_entry(name, text);
    if (written.find(entry) == std::string::npos) written += entry;
  }
  // The list comes first and keeps its old entries, so that it holds whenever the writing stops.
  write_file_atomically(folder / kListName, written);
  for (const auto& [name, text] : files) write_file_atomically(folder / name, text);
}

}  // namespace graft
