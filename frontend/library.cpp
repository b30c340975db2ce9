#include "frontend/library.h"

#include <algorithm>
#include <utility>

#include "frontend/choose.h"

namespace graft::frontend {
namespace {

constexpr std::pair<std::string_view, std::string_view> kIntrinsics[] = {
    {"abs", "abs"},           {"labs", "abs"},      {"llabs", "abs"},
    {"fabs", "fabs"},         {"fmax", "maxnum"},   {"fmin", "minnum"},
    {"copysign", "copysign"}, {"lround", "lround"}, {"llround", "lround"},
    {"lrint", "lrint"},       {"llrint", "lrint"},  {"roundeven", "roundeven"}};

std::string_view without_precision(std::string_view name) {
  return name.ends_with('f') ? name.substr(0, name.size() - 1) : name;
}

bool can_be_called(const OpInfo& info) {
  const bool has_words = std::any_of(info.slots.begin(), info.slots.end(),
                                     [](const Slot& slot) { return slot.sort == Sort::attribute; });
  return !has_words && !info.variadic && (info.is_pure() || !info.body.empty());
}

}  // namespace

bool is_math(const OpInfo& info) {
  return info.body.empty() && info.table.empty() && info.units.size() == 1 &&
         info.units[0] == "math";
}

std::optional<Op> op_of_function(const OpTable& ops, std::string_view symbol) {
  const std::string name = source_name(std::string(symbol));
  if (const std::optional<Op> op = ops.find(name); op && can_be_called(ops[*op])) return op;
  const std::optional<Op> op = OpTable::shipped()->find(without_precision(name));
  return op && is_math(ops[*op]) ? op : std::nullopt;
}

std::string_view intrinsic_of_function(std::string_view symbol) {
  for (const auto& [function, intrinsic] : kIntrinsics) {
    if (function == without_precision(symbol)) return intrinsic;
  }
  return {};
}

}  // namespace graft::frontend
