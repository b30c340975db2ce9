// Wires and order dependences all run forwards in program order, counted across rounds. So a
// dependence can follow only from shorter ones, and one pass from the shortest to the longest keeps
// just those that are needed. Every option stays within the rounds of its tie's ends.
//
// A tie's first option is its own two ends on one tile, so no tie is without an option.
#include "arch/search/ties.h"

#include <algorithm>
#include <cassert>

namespace graft::search {
namespace {

constexpr size_t kNearLoad = 5;  // tasks on each side, where both ends have wires to choose from
constexpr size_t kNearStore = 12;

struct TieStep {
  int task = 0;
  int rounds = 0;
};
using Steps = std::vector<std::vector<TieStep>>;

/// The tasks within so many rounds of `start`, each with its fewest rounds; the nearest first.
std::vector<TieStep> reach(const Steps& steps, int start, int most_rounds) {
  std::vector<int> rounds(steps.size(), most_rounds + 1);
  rounds[start] = 0;
  std::vector<int> work{start};
  std::vector<TieStep> found{{start, 0}};
  for (size_t next = 0; next < work.size(); ++next) {
    for (const TieStep step : steps[work[next]]) {
      const int total = rounds[work[next]] + step.rounds;
      if (total >= rounds[step.task]) continue;
      if (rounds[step.task] > most_rounds) found.push_back({step.task, 0});
      rounds[step.task] = total;
      work.push_back(step.task);
    }
  }
  for (TieStep& step : found) step.rounds = rounds[step.task];
  return found;
}

Tie tie_of(const Dependence& edge, const Steps& users, const Steps& inputs) {
  std::vector<TieStep> after = reach(users, edge.from, edge.rounds);
  std::vector<TieStep> before = reach(inputs, edge.to, edge.rounds);
  before.resize(std::min(before.size(), after.size() == 1 ? kNearStore : kNearLoad));
  after.resize(std::min(after.size(), kNearLoad));
  Tie tie;
  for (const TieStep first : after) {
    for (const TieStep second : before) {
      if (first.task == second.task) continue;
      tie.options.push_back({first.task, second.task, edge.rounds - first.rounds - second.rounds});
      tie.tasks.insert(tie.tasks.end(), {first.task, second.task});
    }
  }
  assert(!tie.options.empty() && tie.options[0].first == edge.from &&
         tie.options[0].second == edge.to);
  std::ranges::sort(tie.tasks);
  tie.tasks.erase(std::unique(tie.tasks.begin(), tie.tasks.end()), tie.tasks.end());
  return tie;
}

}  // namespace

std::vector<Tie> find_ties(const TaskGraph& kernel, Draining draining) {
  Steps users(kernel.size());
  Steps inputs(kernel.size());
  std::vector<Dependence> orders;
  for (const Dependence& edge : kernel.dependences) {
    if (edge.is_wire()) {
      users[edge.from].push_back({edge.to, edge.rounds});
      inputs[edge.to].push_back({edge.from, edge.rounds});
    } else if (edge.kind != Dependence::Kind::safe_return ||
               is_return(kernel.tasks[edge.from].op) || draining == Draining::never) {
      orders.push_back(edge);
    }
  }
  std::ranges::stable_sort(orders, {}, [](const Dependence& edge) {
    return std::pair(edge.rounds, edge.to - edge.from);
  });
  Steps kept = users;
  std::vector<Tie> ties;
  for (const Dependence& edge : orders) {
    if (std::ranges::count(reach(kept, edge.from, edge.rounds), edge.to, &TieStep::task) != 0)
      continue;
    kept[edge.from].push_back({edge.to, edge.rounds});
    ties.push_back(tie_of(edge, users, inputs));
  }
  return ties;
}

}  // namespace graft::search
