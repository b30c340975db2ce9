// Where stages must start besides the places that a plan chooses.
#include <map>
#include <utility>

#include "flow/cut.h"

namespace graft::loops {
namespace {

void join_returns(Cfg& cfg) {
  Block end{.starts_stage = true};
  for (Block& block : cfg.blocks) {
    if (!block.jumps.empty()) continue;
    if (end.operands.size() < block.operands.size()) {
      end.operands = end.parameters = {cfg.new_variable(cfg.type(block.operands[0]))};
    }
    end.line = block.line;
    block.jumps = {{cfg.size(), std::exchange(block.operands, {})}};
  }
  cfg.add_block(std::move(end));
}

/// Marks the place near the middle of straight code across which the fewest values live.
bool split_straight_code(Cfg& cfg, const std::vector<BlockId>& order) {
  std::vector<std::pair<BlockId, size_t>> places;
  std::map<Value, std::pair<size_t, size_t>> lives;
  for (const BlockId id : order) {
    for (size_t place = 0; place < cfg[id].ops.size(); ++place) {
      for (const Value value : cfg[id].ops[place].operands) {
        if (lives.contains(value)) lives[value].second = places.size();
      }
      lives[cfg[id].ops[place].result] = {places.size(), places.size()};
      places.emplace_back(id, place);
    }
  }
  size_t best = 0;
  ptrdiff_t fewest = PTRDIFF_MAX;
  for (size_t at = std::max<size_t>(1, places.size() / 3); at <= places.size() * 2 / 3; ++at) {
    const ptrdiff_t across = std::ranges::count_if(lives, [&](const auto& life) {
      return life.second.first < at && life.second.second >= at;
    });
    if (across < fewest && cfg[places[at].first].ops[places[at].second].op() != Op::result) {
      fewest = across;
      best = at;
    }
  }
  if (best == 0) return false;
  // Every way from the first part into the second needs a mark.
  const auto [middle, place] = places[best];
  const auto second = std::ranges::find(order, middle);
  for (auto first = order.begin(); first != second; ++first) {
    for (const Jump& jump : cfg[*first].jumps) {
      if (std::find(second + 1, order.end(), jump.to) != order.end())
        cfg[jump.to].starts_stage = true;
    }
  }
  cfg[place == 0 ? middle : cfg.split_block(middle, place)].starts_stage = true;
  return true;
}

}  // namespace

void complete_marks(Cfg& cfg) {
  if (!std::exchange(cfg[0].starts_stage, true)) join_returns(cfg);
  order_blocks(cfg);
  std::vector<bool> heads_cycle(cfg.size());
  for (BlockId id = 0; id < cfg.size(); ++id) {
    for (const Jump& jump : cfg[id].jumps)
      heads_cycle[jump.to] = heads_cycle[jump.to] || jump.to <= id;
  }
  for (const Block& block : cfg.blocks) {
    if (!block.starts_stage || !block.ops.empty() ||
        std::ranges::any_of(block.jumps, [&](const Jump& jump) {
          return heads_cycle[jump.to] && !cfg[jump.to].starts_stage;
        })) {
      continue;
    }
    for (const Jump& jump : block.jumps) cfg[jump.to].starts_stage = true;
  }
}

void mark_each_trip(Cfg& cfg, const Structure& structure, const Loop& loop) {
  // The test then comes at the end of a call, where it gates nothing.
  const std::optional<size_t> body = structure.body_jump(loop);
  cfg[body ? cfg[loop.header].jumps[*body].to : loop.header].starts_stage = true;
}

bool split_stage(Cfg& cfg, std::span<const BlockId> blocks) {
  // The blocks in an order of their own, as a stage may go through a loop's end to its start.
  std::vector<BlockId> order;
  std::map<BlockId, bool> is_open{{blocks[0], true}};
  std::optional<BlockId> cycle;
  for (std::vector<Edge> stack{{blocks[0], 0}}; !stack.empty();) {
    const Edge edge = stack.back();
    if (edge.jump == cfg[edge.from].jumps.size()) {
      is_open[edge.from] = false;
      order.push_back(edge.from);
      stack.pop_back();
      continue;
    }
    ++stack.back().jump;
    const BlockId next = cfg.jump_of(edge).to;
    if (cfg[next].starts_stage) continue;
    if (is_open.try_emplace(next, true).second) {
      stack.push_back({next, 0});
    } else if (is_open[next]) {
      cycle = std::min(next, cycle.value_or(next));
    }
  }
  std::reverse(order.begin(), order.end());
  if (!cycle) return split_straight_code(cfg, order);

  const Structure structure(cfg);
  const Loop* loop = structure.innermost[*cycle];
  if (loop == nullptr || loop->header != *cycle) return cfg[*cycle].starts_stage = true;
  const bool has_more = std::ranges::any_of(
      order, [&](BlockId id) { return !loop->contains(id) && !cfg[id].ops.empty(); });
  bool marked = false;
  for (const Edge exit : loop->exits) {
    marked |= !std::exchange(cfg[cfg.jump_of(exit).to].starts_stage, true);
  }
  if (has_more && (!cfg[loop->preheader].starts_stage || !cfg[loop->preheader].ops.empty())) {
    return cfg[cfg.split_edge(loop->preheader, 0)].starts_stage = true;
  }
  if (has_more && marked) return true;
  const std::optional<size_t> body = structure.body_jump(*loop);
  if (body && cfg[cfg[*cycle].jumps[*body].to].starts_stage) return cfg[*cycle].starts_stage = true;
  mark_each_trip(cfg, structure, *loop);
  return true;
}

}  // namespace graft::loops
