#include "flow/simplify.h"

#include <cassert>

#include "dsl/load.h"

namespace graft::loops {
namespace {

RuleIndex load_folds() {
  const RuleSet rules = RuleLoader().load("fold");
  const Phase& phase = rules.phases.back();
  assert(phase.on == Form::control_flow);
  for (const auto& rule : phase.rules) {
    // The op stays where it is, and nothing is known of the rest of the function.
    const RuleTraits traits = traits_of(*rule, *rules.ops);
    assert(rule->made.size() <= 1 && rule->replacements.size() == 1);
    assert(!traits.needs_dataflow() && !traits.counts_uses && !traits.finds_twins);
  }
  return {phase.rules, *rules.ops};
}

const RuleIndex& folds() {
  static const RuleIndex index = load_folds();
  return index;
}

}  // namespace

Folder::Folder(Cfg& cfg)
    : pool_(cfg.pool),
      snapshot_{pool_},
      matcher_(folds(), snapshot_, nullptr, no_refusals_, patches_) {
  assert(pool_.nodes.empty());
  pool_.nodes.reserve(cfg.types.size());
  for (const Type type : cfg.types) pool_.nodes.push_back({.op = Op::block_argument, .type = type});
}

Value Folder::take(Value patched) {
  assert(!Patches::is_new_node(patched));
  if (!Patches::is_computed(patched)) return patched;
  return pool_.intern(patches_.computed[patched.pool_index() - Patches::kLocal]);
}

Value Folder::fold(Instruction& op) {
  if (op.op() == Op::constant) return op.operands[0];
  const OpInfo& info = (*pool_.ops)[op.op()];
  if (!info.is_pure() || info.results != 1 || op.operands.size() > Node::kInlineOperands) return {};
  const NodeId id = op.result.node();
  for (;;) {
    pool_[id] = {.op = op.op(), .type = op.node.type};
    pool_.set_operands(id, op.operands);
    patches_.clear();
    matcher_.try_at(id);
    if (patches_.patches.empty()) return {};
    if (patches_.nodes.empty()) return take(patches_.forwards[0].to);
    const Node& made = patches_.nodes[0].node;
    assert(patches_.nodes[0].slot == id);
    op.node.op = made.op;
    op.operands.clear();
    for (const Value operand : patches_.operands_of(made)) op.operands.push_back(take(operand));
  }
}

}  // namespace graft::loops
