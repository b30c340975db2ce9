#include "interp/bank_layout.h"

namespace graft {

std::vector<int> choose_first_banks(const Activity& activity, size_t arrays,
                                    const Scratchpad& scratchpad) {
  const int banks = scratchpad.banks;
  std::vector<bool> is_asked(arrays);
  for (const auto& pattern : activity.requests) {
    for (const BankRequest& request : pattern.first) {
      if (request.array < arrays) is_asked[request.array] = true;
    }
  }
  // Where two banks are equally busy, mending one gains no cycle, so all waits count second.
  const auto cost_of = [&](std::span<const int> first_banks) {
    std::pair<uint64_t, uint64_t> cost;
    for (const auto& [requests, cycles] : activity.requests) {
      const BankWaits waits = waits_of(requests, first_banks, banks);
      cost.first += cycles * waits.longest;
      cost.second += cycles * waits.total;
    }
    return cost;
  };
  std::vector<int> best(arrays);
  auto lowest = cost_of(best);
  constexpr size_t kMostLooks = 4'000'000;  // at a pattern
  size_t looks = 0;
  for (bool gained = true; gained;) {
    gained = false;
    for (size_t array = 0; array < arrays; ++array) {
      std::vector<int> tried = best;
      for (int bank = 0; is_asked[array] && bank < banks && lowest.first > 0; ++bank) {
        if ((looks += activity.requests.size()) > kMostLooks) return best;
        tried[array] = bank;
        const auto cost = cost_of(tried);
        if (cost >= lowest ||
            words_to_hold(activity.array_words, tried, banks) > scratchpad.words())
          continue;
        lowest = cost;
        best = tried;
        gained = true;
      }
    }
  }
  return best;
}

}  // namespace graft
