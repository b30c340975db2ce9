#pragma once

#include <string>
#include <vector>

#include "arch/mapper.h"

namespace graft {

/// One op of a recurrence, and the edge from it to the next; the last leads back to the first.
struct RecurrenceStep {
  enum class Edge : uint8_t { wire, memory, safe_return, busy };

  NodeId op = kNoNode;
  Edge edge = Edge::wire;
  int cycles = 0;
  int rounds = 0;        // how many rounds later the next op is
  bool assumed = false;  // a memory dependence between addresses that could not be compared
};

/// One reason why II cannot be lower.
struct IILimit {
  enum class Kind : uint8_t { recurrence, memory, unit, tiles, fan_out, placement };

  Kind kind = Kind::recurrence;
  int ii = 0;                         // what this limit alone demands
  int bound_without = 0;              // the lower bound with this limit taken away
  int ii_without = 0;                 // the II then reached; 0 if none was
  std::string summary;                // one sentence
  std::string remedy;                 // what `ii_without` supposes: "without this dependence"
  std::vector<RecurrenceStep> cycle;  // of a recurrence or a memory dependence
  std::vector<NodeId> ops;            // the ops concerned
};

std::string_view kind_name(IILimit::Kind kind);

/// Two accesses of one slot that can ask for one bank of a scratchpad.
struct Collision {
  NodeId first = kNoNode;
  NodeId second = kNoNode;
  double chance = 0;  // over the rounds, the arguments and the places of the arrays
};

/// The likeliest first. It needs no run, and so does not know what Graph::first_banks avoids.
std::vector<Collision> expected_collisions(const Graph& graph, const Mapping& mapping,
                                           const Array& array);

struct IIExplanation {
  int ii = 0;  // 0 if there is no mapping; `failure` then says why
  int lower_bound = 0;
  bool optimal = false;
  IIBound bound;
  std::vector<IILimit> limits;                     // the tightest first
  std::vector<std::pair<NodeId, NodeId>> assumed;  // the pairs of accesses with such a dependence
  double stalls = 0;                               // to expect in each round
  std::vector<Collision> collisions;
  std::string failure;
  std::string text;  // all of it, for people
};

/// Maps the graph, and says what limits its II.
IIExplanation explain_ii(const Graph& graph, const Array& array, const MapOptions& options = {});

/// The limits of `explain_ii` that need no search, tightest first. Their `ii_without` is 0.
std::vector<IILimit> ii_limits(const Graph& graph, const Array& array);

/// The cycle with the most cycles for each round; empty if the graph has none. Needs no array.
std::vector<RecurrenceStep> critical_recurrence(const Graph& graph,
                                                const Latencies& latencies = {});

}  // namespace graft
