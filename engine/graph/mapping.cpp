#include "engine/graph/mapping.h"

namespace graft {

int Latencies::of(const OpTable& ops, Op op) const {
  if (named.empty()) return 1;
  if (const auto own = named.find(ops[op].name); own != named.end()) return own->second;
  if (op == Op::load_indexed) return of(ops, Op::gep) + of(ops, Op::load) - 1;
  if (op == Op::store_indexed) return of(ops, Op::gep) + of(ops, Op::store) - 1;
  int slowest = 0;
  std::vector<int> extra;  // by step: the most extra cycles on a path that ends with it
  for (const BodyStep& step : ops[op].body) {
    int before = 0;
    for (const BodyStep::Input& input : step.inputs) {
      if (step.op == Op::prev || input.kind != BodyStep::Input::Kind::step) continue;
      before = std::max(before, extra[input.index]);
    }
    slowest = std::max(slowest, extra.emplace_back(before + of(ops, step.op) - 1));
  }
  return 1 + slowest;
}

}  // namespace graft
