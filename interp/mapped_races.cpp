#include "interp/mapped_races.h"

#include <fmt/core.h>

#include <algorithm>

namespace graft {
namespace {

int bytes_of(const Instruction& access) { return (access.width + 7) / 8; }

}  // namespace

RaceDetector::RaceDetector(const Bytecode& program, const Mapping& mapping)
    : program_(program), order_(program.source, mapping) {
  for (const Placement& place : mapping.placements) {
    stages_ = std::max(stages_, place.time / mapping.ii + 1);
  }
  for (const Instruction& instruction : program.code) {
    if (!is_load(instruction.op) && !is_store(instruction.op)) continue;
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
