#include "flow/structure.h"

#include <cassert>
#include <utility>

#include "engine/analysis/polynomial.h"
#include "flow/simplify.h"

namespace graft::loops {
namespace {

/// Leads these edges through one new block.
void join_edges(Cfg& cfg, const std::vector<Edge>& edges) {
  const BlockId target = cfg.jump_of(edges[0]).to;
  std::vector<Value> parameters = cfg[target].parameters;
  for (Value& parameter : parameters) parameter = cfg.new_variable(cfg.type(parameter));
  const BlockId join = cfg.add_block(
      {.parameters = parameters, .jumps = {{target, parameters}}, .line = cfg[target].line});
  for (const Edge edge : edges) cfg.jump_of(edge).to = join;
}

}  // namespace

void order_blocks(Cfg& cfg) {
  std::vector<BlockId> order;
  std::vector<BlockId> places(cfg.size(), kNoBlock);
  std::vector<std::pair<BlockId, size_t>> stack{{0, cfg[0].jumps.size()}};
  for (places[0] = 0; !stack.empty();) {
    auto& [block, left] = stack.back();
    if (left == 0) {
      order.push_back(block);
      stack.pop_back();
    } else if (const BlockId next = cfg[block].jumps[--left].to; places[next] == kNoBlock) {
      places[next] = 0;
      stack.emplace_back(next, cfg[next].jumps.size());
    }
  }
  std::reverse(order.begin(), order.end());
  std::vector<Block> ordered;
  for (const BlockId block : order) {
    places[block] = static_cast<BlockId>(ordered.size());
    ordered.push_back(std::move(cfg[block]));
  }
  for (Block& block : ordered) {
    for (Jump& jump : block.jumps) jump.to = places[jump.to];
  }
  cfg.blocks = std::move(ordered);
}

std::vector<std::vector<Edge>> entering_edges(const Cfg& cfg) {
  std::vector<std::vector<Edge>> entering(cfg.size());
  for (BlockId from = 0; from < cfg.size(); ++from) {
    for (size_t j = 0; j < cfg[from].jumps.size(); ++j) {
      entering[cfg[from].jumps[j].to].push_back({from, j});
    }
  }
  return entering;
}

Dominators::Dominators(const Cfg& cfg)
    : entering(entering_edges(cfg)), parent(cfg.size(), kNoBlock) {
  parent[0] = 0;
  for (bool changed = true; changed;) {
    changed = false;
    for (BlockId block = 1; block < cfg.size(); ++block) {
      BlockId common = entering[block][0].from;
      assert(common < block);
      for (const Edge edge : entering[block]) {
        for (BlockId other = edge.from; parent[other] != kNoBlock && other != common;) {
          BlockId& later = other > common ? other : common;
          later = parent[later];
        }
      }
      changed |= std::exchange(parent[block], common) != common;
    }
  }
}

Structure::Structure(const Cfg& analysed)
    : Dominators(analysed), cfg(analysed), innermost(cfg.size()), sites_(cfg.types.size()) {
  for (BlockId id = cfg.size(); id-- > 0;) {
    for (const Value parameter : cfg[id].parameters) sites_[parameter.node()] = {id};
    int index = 0;
    for (const Instruction& op : cfg[id].ops) sites_[op.result.node()] = {id, index++};

    Loop loop{.header = id, .line = cfg[id].line};
    std::vector<BlockId> pending;
    for (const Edge edge : entering[id]) {
      if (!dominates(id, edge.from)) {
        loop.preheader = edge.from;
        continue;
      }
      loop.latch = edge;
      pending.push_back(edge.from);
    }
    if (pending.empty()) continue;
    std::vector<bool> inside(cfg.size());
    for (inside[id] = true; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (inside[block]) continue;
      inside[block] = true;
      for (const Edge edge : entering[block]) pending.push_back(edge.from);
    }
    for (BlockId block = id; block < cfg.size(); ++block) {
      if (!inside[block]) continue;
      loop.blocks.push_back(block);
      if (loop.line == 0) loop.line = cfg[block].line;
      for (size_t j = 0; j < cfg[block].jumps.size(); ++j) {
        if (!inside[cfg[block].jumps[j].to]) loop.exits.push_back({block, j});
      }
    }
    loops.push_back(std::move(loop));
  }
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    if ((loop->parent = innermost[loop->header]) != nullptr) {
      loop->depth = loop->parent->depth + 1;
      loops[static_cast<size_t>(loop->parent - loops.data())].children.push_back(&*loop);
    }
    for (const BlockId block : loop->blocks) innermost[block] = &*loop;
  }
}

const Instruction* Structure::definition(Value value) const {
  if (!value.is_wire() || sites_[value.node()].op < 0) return nullptr;
  return &cfg[block_of(value)].ops[static_cast<size_t>(sites_[value.node()].op)];
}

std::optional<Definition> Structure::made_by(Value value) const {
  const Instruction* op = definition(value);
  if (op == nullptr) return std::nullopt;
  return Definition{op->op(), op->node.type, op->operands};
}

std::optional<std::pair<const Loop*, size_t>> Structure::as_carried(Value value) const {
  const Loop* loop = innermost[block_of(value)];
  if (loop == nullptr || loop->header != block_of(value)) return std::nullopt;
  const std::vector<Value>& parameters = cfg[loop->header].parameters;
  const auto found = std::ranges::find(parameters, value);
  if (found == parameters.end()) return std::nullopt;
  return std::pair(loop, static_cast<size_t>(found - parameters.begin()));
}

std::optional<Progression> Structure::progression(Value value) const {
  const auto carried = as_carried(value);
  const int64_t step = carried ? step_of(*carried->first, carried->second) : 0;
  if (step == 0) return std::nullopt;
  return Progression{{first_value(*carried->first, carried->second)}, step};
}

bool Structure::runs_every_trip(BlockId block, const Loop& loop) const {
  return innermost[block] == &loop && dominates(block, loop.latch.from) &&
         std::ranges::all_of(loop.exits, [&](Edge exit) {
           return exit.from == loop.header || dominates(block, exit.from);
         });
}

std::pair<Value, int64_t> Structure::offset_of(Value value) const {
  const Instruction* sum = definition(value);
  if (sum == nullptr || sum->op() != Op::add || !cfg.number(sum->operands[1])) return {value, 0};
  return {sum->operands[0], *cfg.number(sum->operands[1])};
}

int64_t Structure::step_of(const Loop& loop, size_t parameter) const {
  const auto [base, step] = offset_of(next_value(loop, parameter));
  return base == cfg[loop.header].parameters[parameter] && first_value(loop, parameter) ? step : 0;
}

std::optional<size_t> Structure::body_jump(const Loop& loop) const {
  if (loop.exits.empty() || loop.exits[0].from != loop.header) return std::nullopt;
  return 1 - loop.exits[0].jump;
}

std::optional<CountedLoop> Structure::counted(const Loop& loop) const {
  constexpr int64_t kMaxStep = 1 << 20;
  const Block& header = cfg[loop.header];
  const std::optional<size_t> body = body_jump(loop);
  const Instruction* test = body ? definition(header.operands[0]) : nullptr;
  if (test == nullptr || test->op() != Op::icmp) return std::nullopt;
  for (size_t p = 0; p < header.parameters.size(); ++p) {
    const Value counter = header.parameters[p];
    const size_t side = test->operands[0] == counter ? 0 : 1;
    if (test->operands[side] != counter || !is_invariant(test->operands[1 - side], loop)) continue;
    Compare goes_on = cfg.test(*test);
    if (side == 1) goes_on = goes_on.mirrored();
    if (*body == 1) goes_on = goes_on.inverted();
    const int64_t step = step_of(loop, p);
    if (step == 0 || step > kMaxStep || step < -kMaxStep || cfg.type(counter).width() < 8 ||
        !(step > 0 ? goes_on.holds_if_less() : goes_on.holds_if_greater())) {
      continue;
    }
    return CountedLoop{p,       counter, first_value(loop, p), test->operands[1 - side], step,
                       goes_on, *body};
  }
  return std::nullopt;
}

std::optional<uint64_t> Structure::constant_trips(const Loop& loop) const {
  const std::optional<CountedLoop> count = counted(loop);
  if (!count || !cfg.number(count->start) || !cfg.number(count->end)) return std::nullopt;
  const unsigned width = cfg.type(count->counter).width();
  const auto read = [&](Wide number) -> Wide {
    const auto bits = static_cast<uint64_t>(number);
    if (count->test.is_unsigned()) return zero_extend(bits, width);
    return wrap(bits, width);
  };
  const Wide start = read(*cfg.number(count->start));
  const Wide stride = std::abs(count->step);
  const Wide span = (read(*cfg.number(count->end)) - start) * (count->step > 0 ? 1 : -1) +
                    (count->is_inclusive() ? 1 : 0);
  if (count->test == "ne" && (span < 0 || span % stride != 0)) return std::nullopt;
  const Wide trips = span <= 0 ? 0 : (span + stride - 1) / stride;
  const Wide last = start + trips * count->step;
  if (read(last) != last) return std::nullopt;
  return static_cast<uint64_t>(trips);
}

void shape_loops(Cfg& cfg) {
  for (BlockId before = 0; before != cfg.size();) {
    order_blocks(cfg);
    before = cfg.size();
    const Structure structure(cfg);
    for (const Loop& loop : structure.loops) {
      std::vector<Edge> back;
      std::vector<Edge> entries;
      for (const Edge edge : structure.entering[loop.header]) {
        (loop.contains(edge.from) ? back : entries).push_back(edge);
      }
      if (back.size() > 1) join_edges(cfg, back);
      if (entries.size() > 1) {
        join_edges(cfg, entries);
      } else if (cfg[entries[0].from].jumps.size() > 1) {
        cfg.split_edge(entries[0].from, entries[0].jump);
      }
    }
    if (before != cfg.size()) continue;
    for (const Loop& loop : structure.loops) {
      for (const Edge exit : loop.exits) {
        const BlockId target = cfg.jump_of(exit).to;
        if (target < before && structure.entering[target].size() > 1) {
          cfg.split_edge(exit.from, exit.jump);
        }
      }
    }
  }
}

bool transform_loops(Cfg& cfg,
                     const std::function<bool(const Structure&, const Loop&)>& transform) {
  constexpr int kMaxChanges = 256;
  int changes = 0;
  // A sweep goes on where it was, by counting loops, so that each is not asked after each change.
  for (size_t skipped = 0; changes < kMaxChanges;) {
    shape_loops(cfg);
    const Structure structure(cfg);
    size_t next = skipped;
    while (next < structure.loops.size() && !transform(structure, structure.loops[next])) ++next;
    if (next < structure.loops.size()) {
      simplify(cfg);
      ++changes;
      skipped = next;
    } else if (std::exchange(skipped, 0) == 0) {
      break;
    }
  }
  return changes > 0;
}

}  // namespace graft::loops
