#include "interp/mapped_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

namespace graft {
namespace {

int bank_of(const BankRequest& request, std::span<const int> first_banks, int banks) {
  assert(request.bank >= 0 && request.bank < banks);
  return (request.bank + first_bank(first_banks, request.array)) % banks;
}

int bytes_of(const Instruction& access) { return (access.width + 7) / 8; }

}  // namespace

BankWaits waits_of(std::span<const BankRequest> requests, std::span<const int> first_banks,
                   int banks) {
  BankWaits waits;
  for (size_t i = 1; i < requests.size(); ++i) {
    const int bank = bank_of(requests[i], first_banks, banks);
    const uint64_t earlier = std::ranges::count_if(
        requests.first(i),
        [&](const BankRequest& other) { return bank_of(other, first_banks, banks) == bank; });
    waits = {std::max(waits.longest, earlier), waits.total + earlier};
  }
  return waits;
}

int64_t words_to_hold(std::span<const int64_t> array_words, std::span<const int> first_banks,
                      int banks) {
  int64_t end = 0;
  for (size_t array = 0; array < array_words.size(); ++array) {
    if (array_words[array] == 0) continue;
    const int64_t gap = (bank_of({array}, first_banks, banks) + banks - end % banks) % banks;
    end += gap + array_words[array];
  }
  return end;
}

BankArbiter::BankArbiter(Machine& function)
    : function_(function.program.source), activity_(function.options.activity) {
  const std::optional<Scratchpad>& scratchpad = function.options.latencies.scratchpad;
  if (!scratchpad) return;
  const Graph& graph = function.program.source;
  banks_ = scratchpad->banks;
  first_banks_ = graph.first_banks;
  if (!first_banks_.empty() && std::ranges::max(first_banks_) >= banks_) {
    graph.fail(kNoNode, fmt::format("graft.first_banks names bank {}, but the scratchpad has {}",
                                    std::ranges::max(first_banks_), banks_));
  }
  std::vector<int64_t> sizes;
  for (size_t array = 0; array < function.memory.array_count(); ++array) {
    const auto bytes = std::ssize(function.memory.bytes(array));
    sizes.push_back((bytes + Scratchpad::kWordBytes - 1) / Scratchpad::kWordBytes);
  }
  if (const int64_t words = words_to_hold(sizes, first_banks_, banks_);
      words > scratchpad->words()) {
    graph.fail(kNoNode, fmt::format("the arrays of {} take {} bytes, but the scratchpad holds {}; "
                                    "raise its `kib`",
                                    graph.name, words * Scratchpad::kWordBytes,
                                    scratchpad->words() * Scratchpad::kWordBytes));
  }
  if (activity_ != nullptr) activity_->array_words = std::move(sizes);
}

void BankArbiter::request(Word address, unsigned width, bool stores) {
  assert(has_banks());
  const int64_t first = offset_of(address);
  if (first < 0) return;  // the access itself will report it
  const int64_t bytes = std::min<int64_t>(stride_of(Type::integer(width)), Scratchpad::kWordBytes);
  if (first % bytes != 0) {
    function_.fail(
        kNoNode, fmt::format("{} accesses {} bytes at byte {} of an array, and a scratchpad serves "
                             "only aligned accesses",
                             function_.name, bytes, first));
  }
  const int64_t last = first + (width + 7) / 8 - 1;
  for (int64_t word = first / Scratchpad::kWordBytes; word <= last / Scratchpad::kWordBytes;
       ++word) {
    const std::pair place(array_of(address), word);
    if (!stores && std::ranges::count(loaded_, place) != 0) continue;
    if (!stores) loaded_.push_back(place);
    requests_.push_back({place.first, static_cast<int>(word % banks_)});
  }
}

uint64_t BankArbiter::end_cycle() {
  const uint64_t stalls = waits_of(requests_, first_banks_, banks_).longest;
  if (activity_ != nullptr && requests_.size() > 1) {
    const int first = requests_[0].bank;
    for (BankRequest& request : requests_) request.bank = (request.bank + banks_ - first) % banks_;
    ++activity_->requests[requests_];
  }
  requests_.clear();
  loaded_.clear();
  return stalls;
}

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

RaceDetector::RaceDetector(const Bytecode& program, const Mapping& mapping)
    : program_(program), order_(program.source, mapping) {
  for (const Placement& place : mapping.placements) {
    stages_ = std::max(stages_, place.time / mapping.ii + 1);
  }
  for (const Instruction& instruction : program.code) {
    if (!Access::is_one(instruction.op)) continue;
    granule_ = std::min(granule_, std::max(1, bytes_of(instruction)));
    has_stores_ |= is_store(instruction.op);
  }
}

const std::vector<int>& RaceDetector::first_rounds_after(Firing firing) {
  const int before = static_cast<int>(std::min<int64_t>(firing.round, stages_));
  const auto [entry, fresh] = reached_.try_emplace({placed(firing.id), before});
  if (fresh)
    entry->second = order_.first_rounds_after(placed(firing.id), -before, StallOrder::kNever);
  return entry->second;
}

void RaceDetector::require_order(Firing earlier, Firing later) {
  if (earlier.id == kNoNode || placed(earlier.id) == placed(later.id)) return;
  const int first = first_rounds_after(earlier)[placed(later.id)];
  if (first != StallOrder::kNever && first <= later.round - earlier.round) return;
  throw program_.error(
      RunError::Kind::race, later.id,
      fmt::format("in round {} it touches the element that {} did in round {}, and could do so "
                  "first if tiles stall (the array has `lock_step: false`): the two share no tile, "
                  "and no chain of wires and shared tiles joins them",
                  later.round + 1, program_.describe(earlier.id), earlier.round + 1));
}

void RaceDetector::access(NodeId id, int64_t round, Word address) {
  if (!has_stores_) return;
  const Firing now{id, round};
  for (int byte = 0; byte < bytes_of(program_.code[id]); byte += granule_) {
    Element& element = elements_[address + byte];
    require_order(element.store, now);
    if (is_store(program_.code[id].op)) {
      for (const Firing load : element.loads) require_order(load, now);
      element.store = now;
      element.loads.clear();
    } else {
      std::erase_if(element.loads, [&](Firing load) { return load.id == id; });
      element.loads.push_back(now);
    }
  }
}

std::vector<int> RaceDetector::overruns(NodeId exit, int64_t round) {
  const std::vector<int>& first = first_rounds_after({exit, round});
  std::vector<int> rounds(program_.size());
  for (NodeId id = 0; id < program_.size(); ++id) {
    rounds[id] = std::clamp(first[placed(id)] - 1, 0, kMostOverrun);
  }
  return rounds;
}

}  // namespace graft
