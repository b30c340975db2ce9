// The sequencer is built as a Cfg over the variables of the whole. A stage gets what is live at its
// start, and returns which mark it has reached and what it has set of what is live there.
#include "flow/cut.h"

#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "flow/simplify.h"

namespace graft::loops {
namespace {

bool has_cycle(const Cfg& cfg) {
  for (BlockId id = 0; id < cfg.size(); ++id) {
    for (const Jump& jump : cfg[id].jumps) {
      if (jump.to <= id) return true;
    }
  }
  return false;
}

bool writes(const Cfg& cfg) {
  return std::ranges::any_of(cfg.blocks, [&](const Block& block) {
    return std::ranges::any_of(block.ops,
                               [&](const Instruction& op) { return cfg.info(op).writes; });
  });
}

/// Null if the code never returns.
Block* end_of(Cfg& code) {
  const auto end =
      std::ranges::find_if(code.blocks, [](const Block& block) { return block.jumps.empty(); });
  return end == code.blocks.end() ? nullptr : &*end;
}

class Cutter {
 public:
  Cutter(const Cfg& cfg, const CutOptions& options)
      : cfg_(cfg),
        options_(options),
        structure_(cfg),
        accesses_(structure_, !options.is_sketch),
        frequencies_(block_frequencies(cfg)),
        live_(live_variables(cfg)),
        sequencer_(cfg.without_code()) {}

  Cut run() {
    sequencer_.blocks.resize(cfg_.size());
    for (BlockId id = 0; id < cfg_.size(); ++id) {
      const Block& block = cfg_[id];
      if (!block.starts_stage) continue;
      if (block.ops.empty() && std::ranges::all_of(block.jumps, [&](const Jump& jump) {
            return cfg_[jump.to].starts_stage;
          })) {
        sequencer_[id] = block;
      } else {
        add_stage(id);
      }
    }
    simplify(sequencer_);
    return {finish_sequencer(), std::move(stages_)};
  }

 private:
  /// A way out of a stage. Its values are at these places among what the stage returns.
  struct Exit {
    BlockId mark;
    size_t first;
    std::vector<Value> live;  // they follow the mark's parameters
  };

  /// An argument of the stage in hand, for a value of the sequencer.
  Value argument_for(Cfg& code, Value source) {
    sources_.push_back(source);
    return code.pool.add_argument(sequencer_.type(source));
  }

  /// What an immediate of the stage in hand is to the sequencer.
  Value source_of(const Cfg& code, Value value) {
    const Immediate& immediate = code.pool.immediate(value);
    const size_t own = cfg_.pool.arguments.size();
    if (immediate.kind != Immediate::Kind::argument || immediate.bits < own) {
      return sequencer_.pool.intern(immediate);
    }
    return sources_[immediate.bits - own];
  }

  void copy_blocks(Cfg& code, std::vector<Exit>& exits) {
    const BlockId start = blocks_[0];
    const AccessGroups groups = group_accesses(structure_, accesses_, blocks_);
    code.pool.aliasing = {.may_overlap = groups.arguments_overlap};
    code.blocks.resize(cfg_.size() + 1);
    code[0].jumps = {{start + 1}};
    for (const auto* given : {&cfg_[start].parameters, &live_[start]}) {
      for (const Value value : *given) code.assign(0, value, argument_for(code, value));
    }
    std::map<std::pair<size_t, Value>, Value> bases;
    std::map<BlockId, BlockId> ways_out;
    for (const BlockId id : blocks_) {
      Block block = cfg_[id];
      for (size_t place = 0; place < block.ops.size(); ++place) {
        const auto group = groups.of_access.find({id, place});
        if (group == groups.of_access.end()) continue;
        Value& base = block.ops[place].base();
        Value& argument = bases[{group->second, base}];
        if (!argument) argument = argument_for(code, base);
        base = argument;
      }
      for (Jump& jump : block.jumps) {
        if (cfg_[jump.to].starts_stage && !ways_out.contains(jump.to)) {
          ways_out[jump.to] = code.add_block();
        }
        jump.to = cfg_[jump.to].starts_stage ? ways_out[jump.to] : jump.to + 1;
      }
      if (id == start) block.parameters.clear();
      code[id + 1] = std::move(block);
    }

    // No group meets an access outside it, so only its own bases can overlap.
    Aliasing& aliasing = code.pool.aliasing;
    aliasing.restricted.resize(code.pool.arguments.size());
    aliasing.access_types.resize(code.pool.arguments.size());
    for (const auto& [key, argument] : bases) {
      const size_t group = key.first;
      const size_t number = code.pool.immediate(argument).bits;
      const auto is_in_group = [&](const auto& base) { return base.first.first == group; };
      if (group == AccessGroups::kLoneLoads || std::ranges::count_if(bases, is_in_group) == 1) {
        aliasing.restricted[number] = true;
      } else {
        aliasing.access_types[number] = Symbol(fmt::format("group {}", group));
      }
    }

    // The first values say which way was taken: each but the last has one that is true just for it.
    Block end{.line = cfg_[blocks_.back()].line};
    for (size_t way = 1; way < ways_out.size(); ++way) {
      end.parameters.push_back(code.new_variable(Type::boolean()));
    }
    for (const auto& [mark, block] : ways_out) {
      Exit& exit = exits.emplace_back(Exit{mark, end.parameters.size()});
      std::copy_if(
          live_[mark].begin(), live_[mark].end(), std::back_inserter(exit.live),
          [&](Value value) { return std::ranges::count(blocks_, structure_.block_of(value)) > 0; });
      for (const Value parameter : cfg_[mark].parameters) {
        code[block].parameters.push_back(code.new_variable(cfg_.type(parameter)));
      }
      std::vector<Value> passed(exit.first);
      for (size_t way = 0; way < std::min(exits.size(), ways_out.size() - 1); ++way) {
        passed[way] = code.pool.boolean(way + 1 == exits.size());
      }
      for (const auto* values : {&code[block].parameters, &exit.live}) {
        for (const Value value : *values) {
          passed.push_back(value);
          end.parameters.push_back(code.new_variable(code.type(value)));
        }
      }
      code[block].jumps = {{code.size(), std::move(passed)}};
    }
    for (const auto& way : ways_out) code[way.second].jumps[0].passed.resize(end.parameters.size());
    end.operands = end.parameters;
    code.add_block(std::move(end));
  }

  void add_stage(BlockId start) {
    blocks_ = {start};
    for (size_t next = 0; next < blocks_.size(); ++next) {
      for (const Jump& jump : cfg_[blocks_[next]].jumps) {
        if (!cfg_[jump.to].starts_stage && std::ranges::count(blocks_, jump.to) == 0)
          blocks_.push_back(jump.to);
      }
    }
    sources_.clear();
    Cfg code = cfg_.without_code();
    std::vector<Exit> exits;
    copy_blocks(code, exits);
    simplify(code);
    run_passes(options_.passes, code, options_.allowed);
    follows_itself_ = std::ranges::count(exits, start, &Exit::mark) != 0;

    sequencer_[start].parameters = cfg_[start].parameters;
    if (end_of(code) == nullptr) {
      cfg_.pool.fail(kNoNode, fmt::format("the loop on line {} never ends", cfg_[start].line));
    }
    const std::vector<Value> returned = end_of(code)->operands;
    const std::map<Value, Value> results = call_for_results(code, returned);
    // A result may be an argument that is about to be set anew.
    std::vector<Value> values;
    for (const Value result : returned) {
      const Value value = result.is_wire() ? results.at(result) : source_of(code, result);
      values.push_back(sequencer_.emit(start, Op::constant, sequencer_.type(value), {value}));
    }
    BlockId branch = start;
    for (size_t way = 0; way < exits.size(); ++way) {
      const Exit& exit = exits[way];
      const auto first = values.begin() + static_cast<ptrdiff_t>(exit.first);
      auto next = first + static_cast<ptrdiff_t>(cfg_[exit.mark].parameters.size());
      const BlockId taken = sequencer_.add_block({.jumps = {{exit.mark, {first, next}}}});
      for (const Value variable : exit.live) sequencer_.assign(taken, variable, *next++);
      sequencer_[branch].jumps = {{taken}};
      if (way + 1 == exits.size()) break;
      const BlockId other = sequencer_.add_block();
      sequencer_[branch].jumps.push_back({other});
      sequencer_[branch].operands = {values[way]};
      branch = other;
    }
  }

  /// Calls the code, in several stages if it has more results than a tile can take at once.
  std::map<Value, Value> call_for_results(Cfg& code, const std::vector<Value>& returned) {
    std::vector<Value> wanted;
    for (const Value value : returned) {
      if (value.is_wire() && std::ranges::count(wanted, value) == 0) wanted.push_back(value);
    }
    std::stable_partition(wanted.begin(), wanted.end(),
                          [&](Value value) { return code.type(value).is_address(); });
    std::vector<std::vector<Value>> shares(1);
    for (const Value value : wanted) {
      if (shares.back().size() == options_.results) shares.emplace_back();
      shares.back().push_back(value);
    }
    end_of(code)->operands = shares[0];
    std::map<Value, Value> results;
    const auto call_for = [&](Cfg part, const std::vector<Value>& share) {
      const std::vector<Value> got = call(std::move(part));
      for (size_t i = 0; i < share.size(); ++i) results[share[i]] = got[i];
    };
    std::vector<Cfg> others = slices(code, shares);
    const bool is_sliced = others.size() + 1 == shares.size();
    if (!is_sliced) others = spill(code, shares);
    if (!is_sliced) call_for(code, shares[0]);
    for (size_t i = 0; i < others.size(); ++i) call_for(std::move(others[i]), shares[i + 1]);
    if (is_sliced) call_for(code, shares[0]);
    return results;
  }

  /// Copies that compute the further shares before the code itself runs, if that is right and
  /// cheap.
  static std::vector<Cfg> slices(const Cfg& code, const std::vector<std::vector<Value>>& shares) {
    if (shares.size() == 1 || has_cycle(code)) return {};
    const PointsTo points_to(code);
    std::vector<Targets> written;
    const auto targets_of = [&](const Instruction& op) {
      if (!Access::is_one(op.op())) return Targets{.anywhere = true};
      return points_to.of(op.access().base());
    };
    Cfg reading = code;
    for (Block& block : reading.blocks) {
      std::erase_if(block.ops, [&](const Instruction& op) {
        if (code.info(op).writes) written.push_back(targets_of(op));
        return is_store(op.op());
      });
    }
    std::vector<Cfg> made;
    size_t ops = 0;
    for (const std::vector<Value>& share : std::span(shares).subspan(1)) {
      Cfg& slice = made.emplace_back(reading);
      end_of(slice)->operands = share;
      simplify(slice);
      ops += slice.op_count();
      for (const Block& block : slice.blocks) {
        for (const Instruction& op : block.ops) {
          if (code.info(op).accesses_memory() &&
              std::ranges::any_of(written, [&](const Targets& targets) {
                return points_to.overlap(targets, targets_of(op));
              })) {
            return {};
          }
        }
      }
    }
    constexpr size_t kCheap = 48;
    return ops <= code.op_count() + kCheap ? made : std::vector<Cfg>();
  }

  /// Has the code store the further shares, and gives the stages that load them again.
  std::vector<Cfg> spill(Cfg& code, const std::vector<std::vector<Value>>& shares) {
    const auto end = static_cast<BlockId>(end_of(code) - code.blocks.data());
    std::map<uint32_t, std::pair<Value, int64_t>> arrays;  // by type, with the cells in use
    std::vector<Cfg> made;
    for (const std::vector<Value>& share : std::span(shares).subspan(1)) {
      std::vector<std::vector<Value>> cells;
      for (const Value value : share) {
        const Type type = code.type(value);
        auto& [array, used] = arrays[type.bits()];
        const Value scratch = scratch_array(type, static_cast<uint64_t>(used) + 1);
        if (!array) array = argument_for(code, scratch);
        cells.push_back({array, code.pool.integer(Type::integer(32), used++)});
        code.emit(end, Op::store_indexed, Type::boolean(), {value, array, cells.back()[1]});
      }
      Cfg& reload = made.emplace_back(code.without_code());
      reload.add_block({.line = code[end].line});
      for (size_t i = 0; i < share.size(); ++i) {
        const Value value = reload.emit(0, Op::load_indexed, code.type(share[i]), cells[i]);
        reload[0].operands.push_back(value);
      }
    }
    return made;
  }

  Value scratch_array(Type type, uint64_t cells) {
    std::vector<Global>& globals = sequencer_.pool.globals;
    const Type element = type.is_address() || type == Type::index() ? Type::integer(64) : type;
    const std::string name = "graft.results." + (type.is_address() ? "ptr" : type.text());
    size_t index = cfg_.pool.globals.size();
    while (index < globals.size() && globals[index].name != name) ++index;
    if (index == globals.size()) globals.push_back({name, element});
    globals[index].count = std::max(globals[index].count, cells);
    return sequencer_.pool.intern({Immediate::Kind::global, Type::pointer(), index});
  }

  /// Makes the code a function of just the arguments that it uses, and appends a call of it.
  std::vector<Value> call(Cfg code) {
    simplify(code);
    const std::vector<Value> returned = end_of(code)->operands;
    if (returned.empty() && !writes(code) && !has_cycle(code)) return {};
    Graph pool(code.pool.ops);
    pool.form = Form::control_flow;
    pool.file = code.pool.file;
    pool.name = code.pool.name;
    pool.kept = code.pool.kept;
    const Aliasing& given = code.pool.aliasing;
    pool.aliasing.may_overlap = given.may_overlap;
    for (const Value value : returned) {
      const Type type = code.type(value) == Type::index() ? Type::integer(64) : code.type(value);
      pool.result.is_none() ? void(pool.result = type) : pool.further_results.push_back(type);
    }
    std::vector<Value> arguments;
    std::map<std::pair<Immediate::Kind, uint64_t>, uint32_t> numbers;
    for (Block& block : code.blocks) {
      for_each_use(block, [&](Value& value) {
        if (!value.is_immediate()) return;
        Immediate immediate = code.pool.immediate(value);
        if (immediate.kind == Immediate::Kind::argument ||
            immediate.kind == Immediate::Kind::global) {
          const auto [number, is_new] = numbers.try_emplace(
              {immediate.kind, immediate.bits}, static_cast<uint32_t>(arguments.size()));
          if (is_new) {
            arguments.push_back(source_of(code, value));
            pool.arguments.push_back(sequencer_.type(arguments.back()));
            const bool is_described = immediate.kind == Immediate::Kind::argument &&
                                      immediate.bits < given.restricted.size();
            pool.aliasing.restricted.push_back(is_described && given.restricted[immediate.bits]);
            pool.aliasing.access_types.push_back(is_described ? given.access_types[immediate.bits]
                                                              : Symbol());
          }
          immediate = Immediate::of_argument(immediate.type, number->second);
        }
        value = pool.intern(immediate);
      });
    }
    code.pool = std::move(pool);

    const BlockId start = blocks_[0];
    const Value called = sequencer_.emit(start, Op::unknown, {}, std::move(arguments));
    sequencer_[start].ops.back().node.kept = static_cast<uint32_t>(stages_.size()) & Node::kMaxKept;
    std::vector<Value> results;
    for (const Type type : code.pool.results()) {
      results.push_back(sequencer_.emit(start, Op::result, type, {called}));
    }
    StageCode& stage =
        stages_.emplace_back(as_one_stage(std::move(code), options_.allowed.indexed));
    stage.calls = frequencies_[start];
    stage.blocks = blocks_;
    stage.follows_itself = follows_itself_;
    if (const Loop* around = structure_.innermost[start]) {
      stage.around = cfg_[around->header].mark;
      stage.around_line = around->line;
    }
    return results;
  }

  Staged finish_sequencer() const {
    Staged staged{sequencer_.pool};
    std::map<Value, Value> wires;
    const auto wire = [&](Value value) {
      if (!value.is_wire()) return value;
      const auto [entry, missing] = wires.try_emplace(value);
      if (missing) entry->second = staged.new_wire(sequencer_.type(value));
      return entry->second;
    };
    const auto all = [&](std::vector<Value> values) {
      std::transform(values.begin(), values.end(), values.begin(), wire);
      return values;
    };
    for (const Block& given : sequencer_.blocks) {
      Staged::Block& block = staged.blocks.emplace_back(Staged::Block{all(given.parameters)});
      for (const Instruction& op : given.ops) {
        assert(op.op() == Op::unknown || op.op() == Op::result);
        if (op.op() == Op::result) {
          block.calls.back().results.push_back(wire(op.result));
        } else {
          block.calls.push_back({op.node.kept, all(op.operands), {}, stages_[op.node.kept].line});
        }
      }
      for (const Jump& jump : given.jumps) {
        std::vector<Value> passed = all(jump.passed);
        for (size_t p = 0; p < passed.size(); ++p) {
          if (!passed[p])
            passed[p] =
                any_value(staged.signature, sequencer_.type(sequencer_[jump.to].parameters[p]));
        }
        block.jumps.push_back({jump.to, std::move(passed)});
      }
      if (!given.operands.empty()) block.operand = wire(given.operands[0]);
    }
    return staged;
  }

  const Cfg& cfg_;
  const CutOptions& options_;
  const Structure structure_;
  const Accesses accesses_;
  const std::vector<double> frequencies_;
  const std::vector<std::vector<Value>> live_;
  Cfg sequencer_;
  std::vector<StageCode> stages_;

  // Of the stage in hand.
  std::vector<BlockId> blocks_;
  std::vector<Value> sources_;  // of the arguments that it has besides the function's own
  bool follows_itself_ = false;
};

}  // namespace

Cut cut_into_stages(Cfg& cfg, const CutOptions& options) {
  complete_marks(cfg);
  return Cutter(cfg, options).run();
}

StageCode as_one_stage(Cfg cfg, bool indexed) {
  StageCode stage{cfg.to_graph(indexed)};
  for (const Node& node : stage.graph.nodes) {
    if (stage.line == 0 && !is_wiring(node.op)) stage.line = node.line;
  }
  shape_loops(cfg);
  const Structure structure(cfg);
  const std::vector<double> frequencies = block_frequencies(cfg);
  const auto count = [&](Edge edge) {
    return frequencies[edge.from] * odds_of(cfg[edge.from], edge.jump);
  };
  for (BlockId id = 0; id < cfg.size(); ++id) {
    for (const Edge edge : structure.entering[id]) {
      if (edge.from >= id) stage.back_edges += count(edge);
    }
  }
  for (auto loop = structure.loops.rbegin(); loop != structure.loops.rend(); ++loop) {
    stage.loops.push_back({cfg[loop->header].mark, loop->line, loop->parent != nullptr,
                           frequencies[loop->preheader], count(loop->latch)});
  }
  return stage;
}

}  // namespace graft::loops
