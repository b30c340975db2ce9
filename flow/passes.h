// The passes on control flow, by name, and the lowering that follows them.
// patterns/compile.pipeline gives their order, and docs/whole-programs.md says what each does.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/type.h"

namespace graft {

/// The integers that an array computes with.
struct Datapath {
  unsigned width = 64;
  bool divides = true;

  bool takes_everything() const { return width == 64 && divides; }
  bool is_too_narrow_for(Type type) const { return type.is_integer() && type.width() > width; }
};

namespace loops {
class Cfg;
}

/// One transformation of one loop.
struct LoopEvent {
  std::string_view pass;
  uint32_t line = 0;  // in the graph's file
  std::string what;   // such as "hoisted 4 loads"
};

using LoopTrace = std::function<void(const LoopEvent&)>;

/// What the array and the user allow.
struct PassOptions {
  bool has_stages = false;
  bool unrolls = true;        // short loops may go
  bool reassociates = false;  // float sums may be split too, which changes their rounding
  bool indexed = true;        // the array has load_indexed and store_indexed
  bool selects = true;        // and sel
  bool divides = true;        // and a divider that is fit for a loop
  Datapath datapath;
};

struct Pass {
  std::string_view name;
  /// Leaves the Cfg simplified, and returns whether it did what it is for.
  bool (*run)(loops::Cfg&, const PassOptions&);
};

std::span<const Pass> all_passes();

struct PassStep {
  const Pass* pass = nullptr;
  std::vector<PassStep> then;  // these run only if it did something
};
using PassList = std::vector<PassStep>;

/// Returns whether any of the list's own passes did something.
bool run_passes(const PassList& passes, loops::Cfg& cfg, const PassOptions& options);

/// Runs one step on a graph, after `index_pointers`, as each sees more once addresses are indices.
/// The graph stays as it is if the step does nothing, or if no Cfg can hold it.
bool run_pass(const PassStep& step, Graph& graph, const PassOptions& options = {},
              const LoopTrace& trace = {});

/// Where one round ends and the next begins.
enum class RoundEnds : uint8_t {
  /// At back edges only. A loop's header is a phi, and a run takes the fewest rounds.
  at_back_edges,
  /// At every edge into a loop's header. The header is then a reserve with several feeds, which
  /// takes no cycle, and the recurrence of an outer loop is spread over several rounds.
  at_loop_headers,
  /// Also where the way through a loop meets a way around it, which would otherwise put a whole
  /// turn of the outer loop in one round.
  at_loop_joins,
  /// At back edges, and at the edges into a loop that lies in another. Where a reserve needs a
  /// phi_start, this spreads the outer recurrences and costs the outermost loops nothing.
  at_inner_headers,
};

/// Turns control-flow form into predicate form. Throws if a value is used where its definition
/// may not have run.
Graph lower_control_flow(const Graph& graph, RoundEnds ends = RoundEnds::at_back_edges);

}  // namespace graft
