#include "engine/analysis/definitions.h"

#include "engine/graph/operation.h"

namespace graft {
namespace {

/// `sext` or `zext` for an op that changes only the width of an integer, and otherwise `dead`.
Op resizing(const Definitions& function, const Definition& made) {
  if (made.op == Op::sext || made.op == Op::zext) return made.op;
  if (made.op != Op::cast) return Op::dead;
  const Type from = function.type_of(made.operands[0]);
  if (!from.is_integer() || !made.type.is_integer()) return Op::dead;
  const std::optional<Conversion> conversion =
      conversion_of(function.pool().immediate(made.operands[1]).keyword().text(), from, made.type);
  return conversion == Conversion::sign_extend   ? Op::sext
         : conversion == Conversion::zero_extend ? Op::zext
                                                 : Op::dead;
}

}  // namespace

std::optional<int64_t> Definitions::number(Value value) const {
  const Value source = origin(value);
  if (!source.is_immediate()) return std::nullopt;
  const Immediate& immediate = pool().immediate(source);
  if (immediate.kind != Immediate::Kind::integer || immediate.type.is_address())
    return std::nullopt;
  return immediate.integer();
}

bool Definitions::truncates(const Definition& made) const {
  return resizing(*this, made) != Op::dead &&
         made.type.width() <= type_of(made.operands[0]).width();
}

Op Definitions::extension(const Definition& made) const {
  return truncates(made) ? Op::dead : resizing(*this, made);
}

}  // namespace graft
