// What each stage costs, known as well as it has been worth finding out. The plans for one program
// have most of their stages in common, and a stage that stands twice is built once.
#pragma once

#include <map>

#include "arch/array.h"
#include "driver/candidates.h"
#include "flow/cut.h"

namespace graft {

/// What a stage is likely to cost once it is fused and mapped.
struct StageEstimate {
  double ii = 1;      // with its stalls
  double length = 1;  // from the start of a round to its return
};

/// From its ops, ports, banks and recurrences alone, so it takes microseconds. It is known to
/// have no more than `most_ops` once it is fused.
StageEstimate estimate_stage(const loops::StageCode& code, const Array& array, double most_ops);

/// How many tiles can run the op.
int tiles_for(const Array& array, const OpInfo& op);

class StageLibrary {
 public:
  /// Each is dearer to reach than the one before, and as a rule gives a higher cost.
  enum class Knowledge : uint8_t { counted, bounded, mapped };

  struct Entry {
    Graph source;
    Knowledge knowledge = Knowledge::counted;
    bool is_too_large = false;
    bool is_refused = false;  // the array cannot run it for another cause
    int ii = 1;
    int counted_ii = 1;    // that its ops alone need, at a guess
    int length = 1;        // the cycles from the start of a round to its return
    StageEstimate likely;  // before it is mapped, the two above are as a rule too low
    RoundEnds ends = RoundEnds::at_back_edges;
    std::vector<Candidate> candidates;  // the one in use first
    MapResult mapped;

    bool fails() const { return is_too_large || is_refused; }
  };

  StageLibrary(const Rulebook& rules, const Array& array, const CompileOptions& options);

  Entry& find(const loops::StageCode& code);
  /// Finds out the next thing, for this use. A stage that seldom runs gets less effort.
  void refine(Entry& entry, const loops::StageCode& code, bool is_hot);
  /// Of one call, without the switch, as the estimate has it.
  static double likely_cycles(const Entry& entry, const loops::StageCode& code);
  /// The same by what is known.
  static double cycles(const Entry& entry, const loops::StageCode& code);

  static double cycles_without_stalls(const Entry& entry, const loops::StageCode& code);
  /// A measure of the time spent, which is the same on every run.
  size_t mapped_ops() const { return mapped_ops_; }
  std::vector<std::string> notes;

 private:
  /// No count of ops foresees what those save, so their rules are tried. No end if none fires.
  double ops_with_users_units(const Graph& source) const;
  void count(Entry& entry, const loops::StageCode& code) const;
  void bound(Entry& entry, const loops::StageCode& code);
  void map(Entry& entry, const loops::StageCode& code, bool is_hot);

  const Rulebook& rules_;
  const Array& array_;
  CompileOptions options_;
  std::map<std::vector<uint64_t>, Entry> entries_;
  size_t mapped_ops_ = 0;
};

}  // namespace graft
