// All of graft's parallel work starts here. A single job starts no thread.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>

namespace graft {

/// Whether work that may prove needless can run beside other work. No result may depend on this.
bool has_several_threads();

/// Calls `work` with each number below `jobs`, in parallel. If any throw, this throws what the
/// first of them does.
void for_each_job(size_t jobs, const std::function<void(size_t)>& work);

/// Small enough to share out a graph of 100,000 ops, and large enough that a kernel is one run.
inline constexpr size_t kRunLength = 8192;

constexpr size_t run_count(size_t items, size_t length = kRunLength) {
  return (items + length - 1) / length;
}

using RunWork = std::function<void(size_t run, uint32_t begin, uint32_t end)>;

/// Cuts the items into runs, whose bounds do not depend on the number of threads, and calls `work`
/// for each, in parallel.
void for_each_run(size_t items, const RunWork& work, size_t length = kRunLength);

/// At most so many jobs lie between `prepare` and `take`. Each of them has a slot below this, which
/// names its buffer.
inline constexpr size_t kSlots = 8;

/// Calls `prepare` with each number below `jobs`, in parallel, and then `take`: in order, one at a
/// time, and only until it returns false.
void for_each_in_order(size_t jobs, const std::function<void(size_t job, size_t slot)>& prepare,
                       const std::function<bool(size_t job, size_t slot)>& take);

/// A value that the first thread to ask for it makes, while the others wait. Making it must start
/// no jobs: its thread could then take up one that waits for it.
template <typename T>
class Once {
 public:
  /// `make` fills the optional that it is given.
  template <typename Make>
  T& get(const Make& make) {
    if (!is_made_.load(std::memory_order_acquire)) {
      const std::lock_guard lock(mutex_);
      if (!value_) make(value_);
      is_made_.store(true, std::memory_order_release);
    }
    return *value_;
  }

 private:
  std::atomic<bool> is_made_ = false;
  std::mutex mutex_;
  std::optional<T> value_;
};

/// The numbers of one run that pass a test. In a graph such tests fall out at random, and a
/// mispredicted branch costs more than most of them, so this picks without one.
class Selection {
 public:
  template <typename Test>
  Selection(uint32_t begin, uint32_t end, const Test& passes) {
    size_t size = 0;
    for (uint32_t number = begin; number < end; ++number) {
      numbers_[size] = number;
      size += passes(number) ? 1 : 0;
    }
    size_ = size;
  }

  size_t size() const { return size_; }
  const uint32_t* begin() const { return numbers_.data(); }
  const uint32_t* end() const { return numbers_.data() + size_; }

 private:
  std::array<uint32_t, kRunLength> numbers_;
  size_t size_;
};

// Lets a host such as Python stop long work, where the program would just die of Ctrl-C.

/// No std::exception, so that nothing takes it for the failure of one candidate or one row.
struct Interrupted {};

/// While this is above zero, all work in the process is asked to stop.
inline std::atomic<int> interrupt_requests = 0;

/// Each loop that can run for long calls this.
inline void throw_if_interrupted() {
  if (interrupt_requests.load(std::memory_order_relaxed) > 0) throw Interrupted();
}

}  // namespace graft
