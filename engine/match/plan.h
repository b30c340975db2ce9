// A rule's pattern as a list of tests on registers, which hold values of the graph. Register 0 is
// the op at which the rule is tried. Registers are numbered in the order in which they are filled,
// so patterns that begin alike have equal first steps and can share them.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "engine/rules/named_pattern.h"
#include "engine/rules/traits.h"

namespace graft {

using Register = uint8_t;
inline constexpr size_t kRegisters = 250;

struct Plan;

struct Step {
  enum class Kind : uint8_t {
    open,       // `in` is one of `ops`; its operands go to the registers from `out`
    immediate,  // `in`, an operand of `other`, is an immediate, which goes to `out`
    wire,       // `in` is a wire
    literal,    // `in` equals `literal`
    same,       // `in` equals `other`; with a `count`, a constant equals its immediate
    same_op,    // `in` and `other` come from the same kind of op
    unshared,   // `in` has one use
    owner,      // `in` is result `count` of an op, which goes to `out`
    result,     // result `count` of `in` goes to `out`
    user,       // each user of `in` that is not yet matched goes to `out`
    condition,  // `condition` holds; what it binds goes to `out`
  };
  static constexpr uint8_t kNoList = UINT8_MAX;

  Kind kind = Kind::open;
  Register in = 0;
  Register other = 0;
  Register out = 0;
  uint8_t count = 0;  // of `open`: its operands, a list counting as one
  uint8_t first_list = kNoList;
  uint8_t second_list = kNoList;
  std::vector<Op> ops;
  Immediate literal;
  const Condition* condition = nullptr;
  const Plan* plan = nullptr;  // of a condition: the plan whose registers it reads
  std::vector<Step> absent;    // of an `unless`: the steps that must not all succeed
  size_t offset = 0;           // in the rule file

  bool same_test(const Step& step) const;
};

struct Plan {
  const Rule& rule;
  RuleTraits traits;
  std::vector<Step> steps;
  std::vector<Register> registers;  // for each variable of the pattern
  unsigned depth = 0;               // no op of a match is further from the first than this
  /// For each pattern that a condition asks, a plan for each alternative. Their first registers
  /// hold the arguments.
  std::map<const NamedPattern*, std::vector<std::unique_ptr<Plan>>> asked;
};

/// Throws if a part of the pattern cannot be reached from the rest.
void require_connected(const Rule& rule);
bool is_connected(const Rule& rule);
/// Throws at `place` unless all of the pattern can be reached from its parameters.
void require_connected(const NamedPattern& pattern, const Place& place);

std::unique_ptr<Plan> plan_rule(const Rule& rule, const OpTable& ops);

}  // namespace graft
