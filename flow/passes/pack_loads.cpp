// Narrow loads that together read an aligned word become one load of it, and each takes its lane
// from there with shifts. Only a scratchpad promises that an array starts at a word.
#include <utility>

#include "engine/analysis/alias_sets.h"
#include "flow/accesses.h"
#include "flow/simplify.h"
#include "flow/transforms.h"
#include "support/text.h"

namespace graft::loops {
namespace {

constexpr Type kWord = Type::integer(32);

/// A load's place in its block, for each lane of one word.
using Lanes = std::vector<size_t>;

class Packing {
 public:
  explicit Packing(Cfg& cfg)
      : cfg_(cfg),
        structure_(cfg),
        accesses_(structure_),
        forms_(structure_, ClosedForms::Precision::low_word) {}

  bool run() {
    std::map<BlockId, std::vector<Lanes>> words;
    for (const ArrayReference& first : accesses_.all) {
      const Loop* loop = structure_.innermost[first.block];
      if (loop == nullptr || !cfg_[loop->header].mark.planned().packs || !starts_word(first))
        continue;
      if (Lanes lanes = lanes_from(first); !lanes.empty()) words[first.block].push_back(lanes);
    }
    for (const auto& [block, packed] : words) {
      cfg_.note("pack_loads", structure_.innermost[block]->line,
                "loaded " + counted(packed.size(), "word") + " in place of their parts");
    }
    for (const auto& [block, packed] : words) rewrite(block, packed);
    return !words.empty();
  }

 private:
  bool starts_word(const ArrayReference& load) {
    if (load.writes || !load.origin.is_immediate() || accesses_.address(load).size() != 2 ||
        (load.type != Type::integer(8) && load.type != Type::integer(16)) ||
        accesses_.stated_element(load.origin) != load.type) {
      return false;
    }
    // An array that can overlap another may start anywhere in it.
    const Graph& pool = cfg_.pool;
    const size_t array = array_number(pool, pool.immediate(load.origin));
    if (array < pool.arguments.size() && pool.aliasing.may_overlap && !is_private(pool, array))
      return false;
    return forms_.low_zeros(load.index) >= (load.type.width() == 8 ? 2 : 1) &&
           std::ranges::none_of(accesses_.all, [&](const ArrayReference& store) {
             return store.writes && accesses_.points_to.overlap(load.targets, store.targets);
           });
  }

  /// Empty unless the block reads every lane, which shows that the whole word is in the array.
  Lanes lanes_from(const ArrayReference& first) const {
    Lanes lanes;
    ArrayReference wanted = first;
    for (unsigned bits = 0; bits < kWord.width(); bits += first.type.width()) {
      const auto found = std::ranges::find_if(accesses_.all, [&](const ArrayReference& load) {
        return load.block == first.block && Accesses::same_cell(wanted, load);
      });
      if (found == accesses_.all.end() || accesses_.address(*found).size() != 2) return {};
      lanes.push_back(found->place);
      wanted.index.sum = wanted.index.sum + 1;
    }
    return lanes[0] == first.place ? lanes : Lanes();
  }

  void rewrite(BlockId block, const std::vector<Lanes>& words) {
    struct Part {
      size_t word;
      int64_t lane;
    };
    std::map<size_t, Part> parts;
    for (size_t word = 0; word < words.size(); ++word) {
      for (int64_t lane = 0; const size_t place : words[word]) parts[place] = {word, lane++};
    }
    std::vector<Value> loaded(words.size());
    std::map<Value, std::pair<Value, int64_t>> lane_of;  // the word, and the lane's first bit
    const std::vector<Instruction> ops = std::exchange(cfg_[block].ops, {});
    const uint32_t branch_line = cfg_[block].line;
    const auto with_number = [&](Op op, Value value, int64_t number) {
      const Type type = cfg_.type(value);
      return cfg_.emit(block, op, type, {value, cfg_.pool.integer(type, number)});
    };
    for (size_t place = 0; place < ops.size(); ++place) {
      const Instruction& op = ops[place];
      cfg_[block].line = op.node.line;
      if (const auto part = parts.find(place); part != parts.end()) {
        const auto [word, lane] = part->second;
        if (!loaded[word]) {
          const Value index = with_number(Op::add, op.operands[1], -lane);
          loaded[word] = cfg_.emit(block, Op::load_indexed, kWord, {op.operands[0], index});
        }
        const auto [source, first_bit] =
            lane_of[op.result] = {loaded[word], lane * op.node.type.width()};
        cfg_.assign(block, op.result,
                    cfg_.resize(block, with_number(Op::lshr, source, first_bit), op.node.type));
      } else if ((op.op() == Op::sext || op.op() == Op::zext) && op.node.type == kWord &&
                 lane_of.contains(op.operands[0])) {
        // Two ops at most give the lane already extended.
        const auto [word, first_bit] = lane_of[op.operands[0]];
        const int64_t spare = kWord.width() - cfg_.type(op.operands[0]).width();
        cfg_.assign(block, op.result,
                    with_number(op.op() == Op::sext ? Op::ashr : Op::lshr,
                                with_number(Op::shl, word, spare - first_bit), spare));
      } else {
        cfg_[block].ops.push_back(op);
      }
    }
    cfg_[block].line = branch_line;
  }

  Cfg& cfg_;
  const Structure structure_;
  const Accesses accesses_;
  ClosedForms forms_;
};

}  // namespace

bool pack_loads(Cfg& cfg) {
  if (std::ranges::none_of(cfg.blocks,
                           [](const Block& block) { return block.mark.planned().packs; }))
    return false;
  shape_loops(cfg);
  const bool changed = Packing(cfg).run();
  simplify(cfg);
  return changed;
}

}  // namespace graft::loops
