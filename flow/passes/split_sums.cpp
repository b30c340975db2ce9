// `((s + a) + b) + c` becomes `s + ((a + b) + c)`, so that one op is left on the recurrence of `s`.
// That holds for each op that is associative and commutes, which wrapping integer ops do.
#include <deque>

#include "flow/transforms.h"
#include "support/text.h"

namespace graft::loops {
namespace {

class Splitting {
 public:
  Splitting(Cfg& cfg, const Structure& structure, const Loop& loop, bool floats)
      : cfg_(cfg), structure_(structure), loop_(loop), floats_(floats), uses_(count_uses(cfg)) {}

  bool split(size_t parameter) {
    const Value carried = cfg_[loop_.header].parameters[parameter];
    const Value next = structure_.next_value(loop_, parameter);
    const Instruction* last = structure_.definition(next);
    if (last == nullptr || structure_.innermost[structure_.block_of(next)] != &loop_) return false;
    const Node node = last->node;
    combine_ = node.op == Op::sub ? Op::add : node.op == Op::fsub ? Op::fadd : node.op;
    const bool is_float = combine_ == Op::fadd || combine_ == Op::fmul;
    if (is_float ? !floats_
                 : combine_ != Op::add && combine_ != Op::mul && combine_ != Op::and_ &&
                       combine_ != Op::or_ && combine_ != Op::xor_) {
      return false;
    }
    undo_ = combine_ == Op::add ? Op::sub : combine_ == Op::fadd ? Op::fsub : Op::dead;
    std::vector<Term> terms;
    if (!follow_chain(next, carried, terms) || terms.size() < 2) return false;

    const BlockId block = structure_.block_of(next);
    const BlockId rest =
        cfg_.split_block(block, static_cast<size_t>(last - cfg_[block].ops.data()));
    const auto join = [&](Term a, Term b) {
      if (a.negated && !b.negated) std::swap(a, b);
      const Value value = cfg_.emit(block, a.negated == b.negated ? combine_ : undo_, node.type,
                                    {a.value, b.value});
      cfg_[block].ops.back().node.line = node.line;
      return Term{value, a.negated};
    };
    // A balanced tree, for a short way through the loop.
    std::deque<Term> pending(terms.rbegin(), terms.rend());
    for (; pending.size() > 1; pending.erase(pending.begin(), pending.begin() + 2)) {
      pending.push_back(join(pending[0], pending[1]));
    }
    cfg_[rest].ops[0].node.op = pending[0].negated ? undo_ : combine_;
    cfg_[rest].ops[0].operands = {carried, pending[0].value};
    cfg_.note("split_sums", node.line != 0 ? node.line : loop_.line,
              "took " + counted(terms.size() - 1, "op") + " off a recurrence");
    return true;
  }

 private:
  struct Term {
    Value value;
    bool negated = false;
  };

  /// Collects what is combined with `carried` on its way to `value`, the last first.
  bool follow_chain(Value value, Value carried, std::vector<Term>& terms) const {
    constexpr size_t kMaxTerms = 256;
    const Instruction* op = structure_.definition(value);
    if (op == nullptr || (op->op() != combine_ && op->op() != undo_) ||
        structure_.is_invariant(value, loop_) || terms.size() == kMaxTerms) {
      return false;
    }
    for (size_t side = 0; side < (op->op() == combine_ ? 2 : 1); ++side) {
      const Value link = op->operands[side];
      terms.push_back({op->operands[1 - side], op->op() == undo_});
      if (link == carried ||
          (link.is_wire() && uses_[link.node()] == 1 && follow_chain(link, carried, terms))) {
        return true;
      }
      terms.pop_back();
    }
    return false;
  }

  Cfg& cfg_;
  const Structure& structure_;
  const Loop& loop_;
  bool floats_;
  std::vector<uint32_t> uses_;
  Op combine_ = Op::dead;
  Op undo_ = Op::dead;
};

}  // namespace

bool split_sums(Cfg& cfg, const PassOptions& options) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    if (cfg[loop.header].mark.plan.chains) return false;
    Splitting splitting(cfg, structure, loop, options.reassociates);
    for (size_t p = 0; p < cfg[loop.header].parameters.size(); ++p) {
      if (splitting.split(p)) return true;
    }
    return false;
  });
}

}  // namespace graft::loops
