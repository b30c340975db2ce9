#include "arch/search/bank_model.h"

#include <algorithm>
#include <cassert>
#include <set>
#include <utility>

#include "engine/analysis/counters.h"
#include "support/random.h"

namespace graft::search {
namespace {

/// The addresses of one loop's accesses, at sampled values of their symbols.
class AddressSampler {
 public:
  AddressSampler(Analyses& analyses, std::span<const ClosedForm> addresses) {
    for (const ClosedForm& address : addresses) {
      for (const auto& term : address.sum.terms()) {
        if (term.first.size() > 1) row_lengths_.insert(term.first.begin(), term.first.end());
      }
      for (const Value symbol : address.symbols()) {
        if (analyses.origins().is_fixed(symbol)) continue;
        const auto counting = CountingOp::of(analyses.graph, symbol);
        const auto induction = Induction::of(analyses, symbol);
        steps_[symbol] = counting    ? counting->step
                         : induction ? induction->step
                                     : std::optional<int64_t>();
      }
    }
    // The innermost counter comes last in the program. The others seldom move.
    bool is_innermost = true;
    for (auto entry = steps_.rbegin(); entry != steps_.rend(); ++entry) {
      if (entry->second && !std::exchange(is_innermost, false)) entry->second = 0;
    }
  }

  bool varies() const { return !steps_.empty(); }

  uint64_t element(const Polynomial& address, int sample, int round) const {
    uint64_t sum = 0;
    for (const auto& [monomial, factor] : address.terms()) {
      auto product = static_cast<uint64_t>(factor);
      for (const uint32_t symbol : monomial) product *= value(symbol, sample, round);
      sum += product;
    }
    return sum;
  }

 private:
  uint64_t value(uint32_t symbol, int sample, int round) const {
    constexpr int kRoundSize = 32;
    constexpr int kSpareBits = 48;  // so that products stay far from wrapping
    const uint64_t drawn = mix_bits(uint64_t{symbol} * BankModel::kSamples + sample + 1);
    const auto moving = steps_.find(value_of_symbol(symbol));
    // Programs like round sizes, and those put a whole column into one bank.
    const bool is_round = sample % 2 == 0 && row_lengths_.contains(symbol);
    if (moving == steps_.end()) return (drawn >> kSpareBits) * (is_round ? kRoundSize : 1);
    const std::optional<int64_t> step = moving->second;
    if (!step) return mix_bits(drawn + round) >> kSpareBits;
    return (drawn >> kSpareBits) + static_cast<uint64_t>(*step) * round;
  }

  std::set<uint32_t> row_lengths_;                 // the symbols that multiply others
  std::map<Value, std::optional<int64_t>> steps_;  // nothing for what changes without a rule
};

}  // namespace

BankModel::BankModel(const TaskGraph& work, const Array& array)
    : row_of_(work.size()), rivals_(work.size()) {
  const std::optional<Scratchpad>& scratchpad = array.scratchpad();
  if (!scratchpad) return;
  banks_ = scratchpad->banks;
  const Graph& graph = *work.graph;
  Analyses analyses(graph);
  Clocks& clocks = analyses.clocks();
  // An access is of another's loop if it acts only where that does, or the other way round.
  for (int task = 0; task < work.size(); ++task) {
    if (!Access::is_one(work.tasks[task].op)) continue;
    const auto loop = std::ranges::find_if(loops_, [&](const std::vector<int>& tasks) {
      const Formula own = clocks.valid(work.tasks[task].node);
      const Formula first = clocks.valid(work.tasks[tasks[0]].node);
      return clocks.implies(own, first) || clocks.implies(first, own);
    });
    (loop == loops_.end() ? loops_.emplace_back() : *loop).push_back(task);
  }
  for (std::vector<int>& tasks : loops_) {
    std::vector<ClosedForm> addresses;
    for (const int task : tasks) {
      const NodeId id = work.tasks[task].node;
      addresses.push_back(analyses.addresses()
                              .address(Access(graph, id))
                              .value_or(ClosedForm{symbol_of(Value::wire(id))}));
    }
    const AddressSampler sampler(analyses, addresses);
    if (!sampler.varies()) tasks.clear();
    for (size_t i = 0; i < tasks.size(); ++i) {
      const Task& task = work.tasks[tasks[i]];
      const uint64_t bytes = (accessed_type(graph, task.node).width() + 7) / 8;
      row_of_[tasks[i]] = rows_.size();
      AccessRow& row = rows_.emplace_back(AccessRow{tasks[i], is_store(task.op)});
      for (int place = 0; place < kRounds * kSamples; ++place) {
        const uint64_t element =
            sampler.element(addresses[i].sum, place % kSamples, place / kSamples);
        row.words.push_back(element * bytes / Scratchpad::kWordBytes);
      }
      std::ranges::remove_copy(tasks, std::back_inserter(rivals_[tasks[i]]), tasks[i]);
    }
  }
  count_collisions();
}

void BankModel::count_collisions() {
  collisions_.resize(rows_.size() * rows_.size() * kRounds);
  std::vector<std::vector<uint16_t>> banks;
  for (const AccessRow& row : rows_) {
    std::ranges::transform(row.words, std::back_inserter(banks.emplace_back()),
                           [&](uint64_t each) { return static_cast<uint16_t>(each % banks_); });
  }
  for (size_t a = 0; a < rows_.size(); ++a) {
    for (const int rival : rivals_[rows_[a].task]) {
      const size_t b = row_of_[rival];
      const bool may_share = !rows_[a].stores && !rows_[b].stores;
      for (int place = 0; place < kRounds * kSamples; ++place) {
        const int own = column(0) * kSamples + place % kSamples;
        if (banks[a][own] != banks[b][place]) continue;
        if (may_share && rows_[a].words[own] == rows_[b].words[place]) continue;
        ++collisions_[(a * rows_.size() + b) * kRounds + place / kSamples];
      }
    }
  }
}

double BankModel::stalls(std::span<const int> times, int ii) const {
  assert(times.size() == rivals_.size());
  int most = 0;
  for (const std::vector<int>& tasks : loops_) {
    std::vector<std::vector<int>> slots(ii);
    for (const int task : tasks) slots[times[task] % ii].push_back(task);
    int total = 0;
    for (int place = 0; place < ii * kSamples; ++place) {
      const std::vector<int>& slot = slots[place / kSamples];
      std::vector<uint64_t> loaded;
      std::vector<int> turns(banks_);
      for (const int task : slot) {
        const AccessRow& row = rows_[row_of_[task]];
        const uint64_t wanted = word(row, (times[slot[0]] - times[task]) / ii, place % kSamples);
        if (!row.stores && std::ranges::count(loaded, wanted) != 0) continue;
        if (!row.stores) loaded.push_back(wanted);
        ++turns[wanted % banks_];
      }
      total += std::max(std::ranges::max(turns) - 1, 0);
    }
    most = std::max(most, total);
  }
  return static_cast<double>(most) / kSamples;
}

}  // namespace graft::search
