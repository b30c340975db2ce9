// All of graft's parallel work starts here. A single job starts no thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace graft {

/// Calls `work` with each number below `jobs`, in parallel.
void for_each_job(size_t jobs, const std::function<void(size_t)>& work);

/// Small enough to share out a graph of 100,000 ops, and large enough that a kernel is one run.
inline constexpr size_t kRunLength = 8192;

constexpr size_t run_count(size_t items) { return (items + kRunLength - 1) / kRunLength; }

using RunWork = std::function<void(size_t run, uint32_t begin, uint32_t end)>;

/// Cuts the items into runs, whose bounds do not depend on the number of threads, and calls `work`
/// for each, in parallel.
void for_each_run(size_t items, const RunWork& work);
/// The same on the calling thread alone, in order.
void for_each_run_serially(size_t items, const RunWork& work);

/// Calls `make(job, text)` in parallel, and hands the texts to `take` in order, one at a time.
/// `text` may still hold that of an earlier job.
void make_texts_in_order(size_t jobs, const std::function<void(size_t, std::string&)>& make,
                         const std::function<void(std::string_view)>& take);

}  // namespace graft
