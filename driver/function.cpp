#include "driver/function.h"

#include "arch/legality.h"
#include "driver/placed.h"

namespace graft {
namespace {

const Mapping* mapping_of(const Function& function) {
  return function.mapping ? &*function.mapping : nullptr;
}

}  // namespace

bool is_on_array(const Function& function) { return function.mapping.has_value(); }

std::string usual_array(const Function& function) { return is_placed(function) ? "spatial" : ""; }

void settle_on_array(Function& function, const Array& array) {
  if (is_placed(function)) {
    check_placed(function.graph, *function.mapping, array);
    function.mapping->queue_depth = array.capabilities.steering.value().queue_depth;
  } else if (function.mapping) {
    adopt_link_ids(function.graph, *function.mapping, array);
    check_mapping(function.graph, *function.mapping, array);
  }
}

Outcome run(const Function& function, const Array& array, const Arguments& arguments,
            uint64_t step_limit) {
  return run(function.graph, mapping_of(function), arguments, {array.latencies, step_limit});
}

Verdict check_runs(const Function& function, const Array& array, std::span<const Run> runs,
                   uint64_t step_limit) {
  return check_runs(function.graph, mapping_of(function), runs, {array.latencies, step_limit});
}

Needs needs_of(const Function& function, Aliasing aliasing) {
  return needs_of(function.graph, *function.mapping, aliasing);
}

}  // namespace graft
