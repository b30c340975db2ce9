// Every wide integer gets a variable for each half, and every op on one is written out for both. If
// a value's range lies within one word, its high half is made from the low one instead. Indices and
// truncations read only the low half, so `simplify` then drops most of the high ones.
//
// The halves of a type of less than 64 bits hold it with its sign extended.
#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "engine/graph/operation.h"
#include "flow/accesses.h"
#include "flow/narrow.h"
#include "flow/simplify.h"

namespace graft::loops {
namespace {

constexpr unsigned kHalfBits = 32;
constexpr Type kHalf = Type::integer(kHalfBits);

struct Halves {
  Value low;
  Value high;
};

/// How a wide value can be had from its low half alone.
enum Extension : uint8_t { kBySign = 1, kByZeros = 2, kEitherWay = 3 };

Compare without_sign(Compare test) {
  for (const Compare order : {Compare("ult"), Compare("ule"), Compare("ugt"), Compare("uge")}) {
    if (order.as_signed() == test) return order;
  }
  return test;
}

class Splitter {
 public:
  Splitter(Cfg& cfg, const Datapath& datapath)
      : cfg_(cfg), datapath_(datapath), ranges_(cfg), out_{cfg, 0, kHalf} {
    assert(datapath.width == kHalfBits);
  }

  void run() {
    find_extensions();
    state_element_types();
    const std::vector<Block> given = cfg_.blocks;
    for (BlockId id = 0; id < cfg_.size(); ++id) {
      out_.block = id;
      cfg_[id].ops.clear();
      cfg_[id].parameters.clear();
      for (const Value parameter : given[id].parameters) split_parameter(parameter);
      for (const Instruction& op : given[id].ops) {
        cfg_[id].line = op.node.line;
        split(op);
      }
      cfg_[id].line = given[id].line;
      for (Jump& jump : cfg_[id].jumps) split_jump(jump, given[jump.to].parameters);
      if (given[id].jumps.empty() && is_wide(cfg_.pool.result)) store_result();
    }
    if (is_wide(cfg_.pool.result)) cfg_.pool.result = {};
  }

 private:
  bool is_wide(Type type) const { return datapath_.is_too_narrow_for(type); }
  bool is_wide(Value value) const { return value && is_wide(cfg_.type(value)); }
  bool is_double(Value value) const { return cfg_.type(value) == Type::floating(64); }

  uint8_t extension_by_range(Value value) const {
    const Interval range = ranges_.of(value);
    return (range.lies_in(Interval::of_width(kHalfBits)) ? kBySign : 0) |
           (range.lies_in({0, UINT32_MAX}) ? kByZeros : 0);
  }
  uint8_t extension(Value value) const {
    if (!value) return kEitherWay;
    return value.is_wire() ? extensions_[value.node()] : extension_by_range(value);
  }

  /// Joins, choices and bitwise ops keep what all their inputs have, also around a loop.
  void find_extensions() {
    extensions_.assign(cfg_.types.size(), kEitherWay);
    for (bool changed = true; changed;) {
      changed = false;
      const auto limit = [&](Value value, int inherited) {
        if (!is_wide(value)) return;
        const auto kept =
            static_cast<uint8_t>(extension(value) & (inherited | extension_by_range(value)));
        changed |= std::exchange(extensions_[value.node()], kept) != kept;
      };
      for (const Block& block : cfg_.blocks) {
        for (const Instruction& op : block.ops) {
          const bool inherits = op.op() == Op::sel || (op.op() >= Op::and_ && op.op() <= Op::xor_);
          limit(op.result, inherits && is_wide(op.result)
                               ? extension(op.operands.back()) & extension(op.operands.end()[-2])
                               : 0);
        }
        for_each_passed(cfg_, block, [&](Value passed, Value parameter) {
          if (is_wide(parameter)) limit(parameter, extension(passed));
        });
      }
    }
  }

  /// Where only the accesses showed that an argument has wide elements, it must now be said.
  void state_element_types() {
    const PointsTo points_to(cfg_);
    std::map<uint64_t, Type> narrowest;
    for (const Block& block : cfg_.blocks) {
      for (const Instruction& op : block.ops) {
        if (!Access::is_one(op.op())) continue;
        const Type moved = cfg_.type(is_store(op.op()) ? op.operands[0] : op.result);
        for (const Value array : points_to.of(op.access().base()).arrays) {
          const Immediate& named = cfg_.pool.immediate(array);
          if (named.kind != Immediate::Kind::argument || named.type != Type::pointer()) continue;
          Type& known = narrowest.try_emplace(named.bits, moved).first->second;
          if (moved.width() < known.width()) known = moved;
        }
      }
    }
    cfg_.pool.pointees.resize(cfg_.pool.arguments.size());
    for (const auto& [argument, type] : narrowest) {
      std::string& pointee = cfg_.pool.pointees[argument];
      if (pointee.empty() && is_wide(type)) pointee = type.text();
    }
  }

  Halves halves(Value value) {
    assert(is_wide(value));
    if (const auto number = cfg_.number(value)) {
      return {out_.number(*number), out_.number(*number >> kHalfBits)};
    }
    const auto [entry, is_new] = halves_.try_emplace(value);
    const auto make = [&](int half) {
      if (value.is_wire()) return cfg_.new_variable(kHalf);
      Graph& pool = cfg_.pool;
      pool.pointees.push_back(fmt::format("half {} of {}", half, pool.immediate(value).bits));
      return pool.add_argument(kHalf);
    };
    if (is_new) entry->second = {make(0), make(1)};
    return entry->second;
  }

  /// With zeros above the width of its type, in place of the sign.
  Halves unsigned_halves(Value value) {
    const Halves both = halves(value);
    const Wide mask = (Wide{1} << (cfg_.type(value).width() - kHalfBits)) - 1;
    return {both.low, out_(Op::and_, {both.high, out_.number(mask)})};
  }

  Halves extended(Value low, bool is_signed) const {
    return {low, is_signed ? out_(Op::ashr, {low, out_.number(kHalfBits - 1)}) : out_.number(0)};
  }

  void define(Value variable, Halves value) {
    if (extension(variable) != 0) {
      value = extended(value.low, (extension(variable) & kByZeros) == 0);
    } else {
      const Value spare = out_.number(64 - cfg_.type(variable).width());
      value.high = out_(Op::ashr, {out_(Op::shl, {value.high, spare}), spare});
    }
    cfg_.assign(out_.block, halves(variable).low, value.low);
    cfg_.assign(out_.block, halves(variable).high, value.high);
  }

  void split_parameter(Value parameter) {
    std::vector<Value>& parameters = cfg_[out_.block].parameters;
    if (!is_wide(parameter)) return parameters.push_back(parameter);
    const Halves passed{cfg_.new_variable(kHalf), cfg_.new_variable(kHalf)};
    parameters.insert(parameters.end(), {passed.low, passed.high});
    define(parameter, passed);
  }

  void split_jump(Jump& jump, const std::vector<Value>& parameters) {
    const std::vector<Value> given = std::exchange(jump.passed, {});
    for (size_t p = 0; p < given.size(); ++p) {
      if (!is_wide(parameters[p])) {
        jump.passed.push_back(given[p]);
        continue;
      }
      const Halves both = given[p] ? halves(given[p]) : Halves();
      jump.passed.insert(jump.passed.end(), {both.low, both.high});
    }
  }

  void store_result() {
    std::vector<Global>& globals = cfg_.pool.globals;
    if (globals.empty() || globals.back().name != kResultArray) {
      globals.push_back({std::string(kResultArray), cfg_.pool.result, 1});
    }
    const Value returned = std::exchange(cfg_[out_.block].operands, {}).at(0);
    store(returned,
          cfg_.pool.intern({Immediate::Kind::global, Type::pointer(), globals.size() - 1}));
  }

  [[noreturn]] void refuse(const Instruction& op) const {
    Graph place = cfg_.pool.empty_copy();
    place.add_like(op.node, {});
    Type wide = op.node.type;
    for (const Value value : op.operands) {
      if (is_wide(value) || is_double(value)) wide = cfg_.type(value);
    }
    place.fail(0, fmt::format(
                      "the array has `width: 32`, and graft cannot compute this {} of {} in halves",
                      place.op_name(0), wide.text()));
  }

  void split(Instruction op) {
    if (is_double(op.result) ||
        std::ranges::any_of(op.operands, [&](Value v) { return is_double(v); }))
      refuse(op);
    if (op.op() == Op::gep || op.op() == Op::gep_typed || cfg_.info(op).accesses_memory()) {
      for (size_t i = 0; i < op.operands.size(); ++i) {
        const bool is_index = cfg_.info(op).slot(i).sort == Sort::index;
        if (is_index && is_wide(op.operands[i])) op.operands[i] = halves(op.operands[i]).low;
      }
    }
    if (!is_wide(op.result) &&
        std::ranges::none_of(op.operands, [&](Value v) { return is_wide(v); })) {
      cfg_[out_.block].ops.push_back(std::move(op));
    } else if (is_store(op.op())) {
      store(op.operands[0], address_of(op));
    } else if (op.op() == Op::icmp) {
      cfg_.assign(out_.block, op.result, compare(op));
    } else if (op.op() >= Op::cast && op.op() <= Op::zext) {
      convert(op);
    } else {
      define(op.result, is_load(op.op()) ? load(op) : compute(op));
    }
  }

  /// The indices are narrow already.
  Value address_of(const Instruction& op) {
    const auto parts = op.access().address();
    const std::vector<int64_t> shape = cfg_.type(parts[0]).shape();
    Value index = out_.number(0);
    for (size_t d = 0; d + 1 < parts.size(); ++d) {
      if (d > 0 && (d >= shape.size() || shape[d] < 0)) refuse(op);
      index = out_(Op::add, {out_(Op::mul, {index, out_.number(d > 0 ? shape[d] : 0)}),
                             out_.resized(parts[d + 1], true)});
    }
    return parts.size() == 1 ? parts[0]
                             : cfg_.emit(out_.block, Op::gep, Type::pointer(), {parts[0], index});
  }

  Value next_word(Value address) {
    return cfg_.emit(out_.block, Op::gep_typed, Type::pointer(),
                     {address, out_.number(1), cfg_.pool.keyword(kHalf.text())});
  }
  Type high_type(Value value) const { return Type::integer(cfg_.type(value).width() - kHalfBits); }

  Halves load(const Instruction& op) {
    const Value address = address_of(op);
    const Value low = out_(Op::load, {address});
    const Value high = cfg_.emit(out_.block, Op::load, high_type(op.result), {next_word(address)});
    return {low, out_.resized(high, true)};
  }

  void store(Value value, Value address) {
    const Halves both = halves(value);
    const Value high = cfg_.resize(out_.block, both.high, high_type(value));
    cfg_.emit(out_.block, Op::store, Type::boolean(), {both.low, address});
    cfg_.emit(out_.block, Op::store, Type::boolean(), {high, next_word(address)});
  }

  Value compare(const Instruction& op) {
    const Halves a = halves(op.operands[0]);
    const Halves b = halves(op.operands[1]);
    const Compare test = cfg_.test(op);
    const int shared = extension(op.operands[0]) & extension(op.operands[1]);
    // Sign extension keeps the unsigned order too.
    if ((shared & kBySign) != 0) return cfg_.compare(out_.block, a.low, b.low, test);
    const Value by_low = cfg_.compare(out_.block, a.low, b.low, without_sign(test));
    const Value is_tied = cfg_.compare(out_.block, a.high, b.high, "eq");
    const Value by_high = cfg_.compare(out_.block, a.high, b.high, test);
    return cfg_.emit(out_.block, Op::sel, Type::boolean(), {is_tied, by_low, by_high});
  }

  void convert(Instruction op) {
    const Value from = op.operands[0];
    std::optional<Conversion> conversion =
        op.op() == Op::sext ? Conversion::sign_extend : Conversion::zero_extend;
    if (op.op() == Op::cast) {
      conversion = conversion_of(cfg_.keyword(op.operands[1]), cfg_.type(from), op.node.type);
    }
    const bool is_signed = conversion == Conversion::sign_extend;
    if (cfg_.type(from).is_address()) {
      return define(op.result, extended(out_(Op::cast, op.operands), false));
    }
    if (op.node.type.is_integer() && (is_signed || conversion == Conversion::zero_extend)) {
      if (!is_wide(from))
        return define(op.result, extended(out_.resized(from, is_signed), is_signed));
      if (is_wide(op.result))
        return define(op.result, is_signed ? halves(from) : unsigned_halves(from));
      return cfg_.assign(out_.block, op.result,
                         cfg_.resize(out_.block, halves(from).low, op.node.type));
    }
    if (is_wide(op.result)) refuse(op);
    if (conversion == Conversion::nonzero) {
      op.operands[0] = out_(Op::or_, {halves(from).low, halves(from).high});
    } else if (op.node.type.is_float() && (extension(from) & kByZeros) != 0) {
      op.operands = {halves(from).low, cfg_.pool.keyword("uitofp")};
    } else if (conversion == Conversion::signed_to_float && extension(from) == kBySign) {
      op.operands[0] = halves(from).low;
    } else {
      refuse(op);
    }
    cfg_[out_.block].ops.push_back(std::move(op));
  }

  Halves spelled(const Instruction& op, const std::vector<Value>& operands) {
    const std::vector<Value> both = out_.spell(cfg_.info(op).name + "_halves", operands);
    return {both[0], both[1]};
  }

  Halves shift(const Instruction& op) {
    const Halves a = op.op() == Op::lshr ? unsigned_halves(op.operands[0]) : halves(op.operands[0]);
    const int64_t width = op.node.type.width();
    const std::optional<int64_t> number = cfg_.number(op.operands[1]);
    if (!number && width != 64) refuse(op);
    if (!number) return spelled(op, {a.low, a.high, halves(op.operands[1]).low});
    const int64_t count = (*number % width + width) % width;
    if (op.op() == Op::ashr && (extension(op.operands[0]) & kBySign) != 0) {
      return extended(out_(Op::ashr, {a.low, out_.number(std::min<int64_t>(count, kHalfBits - 1))}),
                      true);
    }
    return spelled(op, {a.low, a.high, out_.number(count)});
  }

  Halves compute(const Instruction& op) {
    if (op.op() >= Op::shl && op.op() <= Op::lshr) return shift(op);
    if (op.op() == Op::not_) {
      const Halves a = halves(op.operands[0]);
      return extended(out_(Op::not_, {out_(Op::or_, {a.low, a.high})}), false);
    }
    const bool is_bitwise = op.op() >= Op::and_ && op.op() <= Op::xor_;
    if (!is_bitwise && op.op() != Op::sel && (op.op() < Op::add || op.op() > Op::mul)) refuse(op);
    const Value left = op.operands.end()[-2];
    const Value right = op.operands.back();
    const Halves a = halves(left);
    const Halves b = halves(right);
    if (is_bitwise) return {out_(op.op(), {a.low, b.low}), out_(op.op(), {a.high, b.high})};
    if (op.op() == Op::sel) {
      const Value test = op.operands[0];
      return {out_(Op::sel, {test, a.low, b.low}), out_(Op::sel, {test, a.high, b.high})};
    }
    if (op.op() == Op::mul && (extension(left) & extension(right) & kBySign) != 0) {
      return {out_(Op::mul, {a.low, b.low}), out_.high_product(a.low, b.low, true)};
    }
    return spelled(op, {a.low, a.high, b.low, b.high});
  }

  Cfg& cfg_;
  const Datapath datapath_;
  const ValueRanges ranges_;
  IntegerWriter out_;
  std::vector<uint8_t> extensions_;  // by variable
  std::map<Value, Halves> halves_;
};

}  // namespace

bool split_wide_values(Cfg& cfg, const Datapath& datapath) {
  bool has_wide = false;
  const auto note = [&](Value value) {
    has_wide |= value && !cfg.type(value).is_address() && !cfg.type(value).is_none() &&
                cfg.type(value).width() > datapath.width;
  };
  for (const Block& block : cfg.blocks) for_each_use(block, note);
  if (!has_wide) return false;
  simplify(cfg);
  Splitter(cfg, datapath).run();
  simplify(cfg);
  cfg.note("narrow", 0, "narrowed the wide integers, or split them in halves");
  return true;
}

}  // namespace graft::loops
