#include "prover/verdict_cache.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <cassert>
#include <iomanip>
#include <map>
#include <mutex>
#include <sstream>

#include "prover/smt/smt.h"
#include "support/cache.h"
#include "support/error.h"

namespace graft::prover {
namespace {

namespace fs = std::filesystem;

/// Writes the fields of a result to a stream, or reads them back.
struct Archive {
  std::stringstream stream;
  bool reads = false;

  template <typename... Fields>
  void all(Fields&... fields) {
    (one(fields), ...);
  }

  void one(std::string& text) {
    reads ? void(stream >> quoted(text)) : void(stream << quoted(text));
  }
  template <typename Number>
  requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void one(Number& number) {
    auto wide = static_cast<uint64_t>(number);
    reads ? void(stream >> wide) : void(stream << wide << ' ');
    number = static_cast<Number>(wide);
  }
  template <typename Item>
  void one(std::vector<Item>& items) {
    size_t count = items.size();
    one(count);
    items.resize(count);
    for (Item& item : items) one(item);
  }
  void one(Finding& x) { all(x.kind, x.message); }
  void one(Judgement& x) { all(x.rule, x.place, x.verdict, x.note); }
  void one(CheckReport& x) {
    all(x.rules, x.examples, x.failed_examples, x.faults, x.warnings, x.removed, x.overlaps);
  }
  void one(Proof& x) { all(x.result, x.note, x.evidence); }
};

/// The file that holds this code: the program, or a shared library.
std::string name_of_build() {
  static const char anchor = 0;
  Dl_info info;
  link_map* object = nullptr;
  dladdr1(&anchor, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const fs::path file =
      object != nullptr && *object->l_name != 0 ? object->l_name : "/proc/self/exe";
  return fmt::format("{} {} {} {}", fs::canonical(file).string(), fs::file_size(file),
                     fs::last_write_time(file).time_since_epoch().count(), smt::solver_version());
}

/// An entry has the build, the key and then the result.
std::string text_on_disk(const std::string& slot, const std::string& key,
                         const std::function<std::string()>& make) {
  std::optional<CacheEntry> entry;
  std::string head;
  try {
    static const std::string build = name_of_build();
    head = fmt::format("{}\n{} {}\n", build, key.size(), key);
    entry.emplace("proofs", slot);
  } catch (const std::runtime_error&) {
    return make();
  }
  const std::string stored = entry->read().value_or("");
  if (stored.starts_with(head)) return stored.substr(head.size());
  std::string made = make();
  try {
    entry->write(head + made);
  } catch (const Error&) {
    return made;
  }
  return made;
}

template <typename Result>
Result cached_result(const std::string& slot, const std::string& key,
                     const std::function<Result()>& make) {
  static std::mutex mutex;
  static std::map<std::string, std::pair<std::string, Result>> known;
  if (const std::lock_guard lock(mutex); known[slot].first == key) return known[slot].second;
  // The lock is not held meanwhile, since `make` may take up other jobs that come here.
  Archive archive{.reads = true};
  archive.stream.str(text_on_disk(slot, key, [&] {
    Result made = make();
    Archive writer;
    writer.one(made);
    return writer.stream.str();
  }));
  Result result;
  archive.one(result);
  assert(!archive.stream.fail());
  const std::lock_guard lock(mutex);
  known[slot] = {key, result};
  return result;
}

}  // namespace

Proof cached(const std::string& slot, const std::string& key, const std::function<Proof()>& make) {
  return cached_result(slot, key, make);
}

CheckReport cached(const std::string& slot, const std::string& key,
                   const std::function<CheckReport()>& make) {
  return cached_result(slot, key, make);
}

}  // namespace graft::prover
