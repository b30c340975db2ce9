// All of graft's parallel work starts here. A single job starts no thread.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace graft {

/// Whether work that may prove needless can run beside other work. No result may depend on this.
bool has_several_threads();

/// Calls `work` with each number below `jobs`, in parallel. If any throw, this throws what the
/// first of them does.
void for_each_job(size_t jobs, const std::function<void(size_t)>& work);

/// Small enough to share out a graph of 100,000 ops, and large enough that a kernel is one run.
inline constexpr size_t kRunLength = 8192;

constexpr size_t run_count(size_t items) { return (items + kRunLength - 1) / kRunLength; }

using RunWork = std::function<void(size_t run, uint32_t begin, uint32_t end)>;

/// Cuts the items into runs, whose bounds do not depend on the number of threads, and calls `work`
/// for each, in parallel.
void for_each_run(size_t items, const RunWork& work);

/// Calls `make(job, text)` in parallel, and hands the texts to `take` in order, one at a time.
/// `text` may still hold that of an earlier job.
void make_texts_in_order(size_t jobs, const std::function<void(size_t, std::string&)>& make,
                         const std::function<void(std::string_view)>& take);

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
