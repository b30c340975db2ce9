#include "support/source.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <set>
#include <span>

#include "support/error.h"
#include "support/huge_pages.h"
#include "support/parallel.h"

namespace graft {
namespace {

constexpr size_t kShownColumns = 60;  // on each side of the caret

struct CloseFile {
  void operator()(std::FILE* file) const {
    if (file != stdin) std::fclose(file);
  }
};

struct FilesRead {
  std::mutex mutex;
  std::set<std::pair<dev_t, ino_t>> identities;
};

FilesRead& files_read() {
  static FilesRead files;
  return files;
}

void remember(const struct stat& file) {
  const std::lock_guard lock(files_read().mutex);
  files_read().identities.emplace(file.st_dev, file.st_ino);
}

void require_text(Source& source, bool has_nul) {
  if (source.text.starts_with("\xFF\xFE") || source.text.starts_with("\xFE\xFF")) {
    throw Error(fmt::format("{}: the file is UTF-16; save it as UTF-8", source.name));
  }
  if (source.text.starts_with("\xEF\xBB\xBF")) source.text.erase(0, 3);
  if (has_nul) {
    throw Error(fmt::format("{}:{}: a NUL byte; this is a binary file, not text", source.name,
                            source.line_of(source.text.find('\0'))));
  }
}

}  // namespace

uint32_t Source::line_of(size_t offset) const {
  const std::string_view before = std::string_view(text).substr(0, offset);
  uint32_t line = 1;
  for (size_t at = 0; (at = before.find('\n', at)) != std::string_view::npos; ++at) ++line;
  return line;
}

std::string Source::describe(size_t offset, std::string_view message) const {
  offset = std::min(offset, text.size());
  const size_t start = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  const size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
  const size_t from = std::max(start, offset - std::min(offset, kShownColumns));
  std::string shown = text.substr(from, std::min(end, offset + kShownColumns) - from);
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return fmt::format("{}:{}:{}: {}\n  {}\n  {}^", name, line_of(offset), offset - start + 1,
                     message, shown, std::string(offset - from, ' '));
}

void Source::fail(size_t offset, std::string_view message) const {
  throw Error(describe(offset, message));
}

Source read_source(const std::string& path, size_t max_bytes) {
  Source source{path == "-" ? "<stdin>" : path, {}};
  const auto unreadable = [&] {
    return Error(fmt::format("{}: cannot read it: {}", source.name, std::strerror(errno)));
  };
  const auto check_size = [&](size_t bytes) {
    if (bytes <= max_bytes) return;
    throw Error(fmt::format("{}: larger than the limit of {} MiB", source.name, max_bytes >> 20));
  };
  const std::unique_ptr<std::FILE, CloseFile> file(path == "-" ? stdin
                                                               : std::fopen(path.c_str(), "rb"));
  if (!file) throw unreadable();
  struct stat status {};
  if (fstat(fileno(file.get()), &status) == 0 && S_ISREG(status.st_mode)) {
    check_size(static_cast<size_t>(status.st_size));
    remember(status);
    source.text.reserve(static_cast<size_t>(status.st_size));
    prefer_huge_pages(source.text.data(), source.text.capacity());
  }
  bool has_nul = false;
  const auto read = [&] {
    char block[1 << 16];
    while (const size_t count = has_nul ? 0 : std::fread(block, 1, sizeof block, file.get())) {
      source.text.append(block, count);
      check_size(source.text.size());
      has_nul = std::memchr(block, '\0', count) != nullptr;
    }
    if (std::ferror(file.get()) != 0) throw unreadable();
  };
  // Getting fresh pages takes as long as filling them, so a second thread helps with that.
  const std::span room(source.text.data(), source.text.capacity());
  for_each_job(room.size() > kHugePage ? 2 : 1,
               [&](size_t job) { job == 0 ? read() : fault_in(room.data(), room.size()); });
  require_text(source, has_nul);
  return source;
}

std::optional<std::string> read_bytes(const std::string& path) {
  std::error_code no_file;
  const uintmax_t size = std::filesystem::file_size(path, no_file);
  if (no_file || size > kMaxSourceBytes) return std::nullopt;
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) return std::nullopt;
  return bytes;
}

void note_read(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) remember(status);
}

void forget_reads() {
  const std::lock_guard lock(files_read().mutex);
  files_read().identities.clear();
}

bool was_read(const std::string& path) {
  struct stat status {};
  const std::lock_guard lock(files_read().mutex);
  return stat(path.c_str(), &status) == 0 &&
         files_read().identities.contains({status.st_dev, status.st_ino});
}

}  // namespace graft
