#include "engine/graph/value.h"

#include <fmt/core.h>

namespace graft {

Immediate Immediate::as(Type wanted) const {
  if (kind == Kind::integer && wanted.is_integer()) return of_integer(wanted, integer());
  if (!is_number() || !wanted.is_float()) return *this;
  return of_float(wanted, kind == Kind::integer ? static_cast<double>(integer()) : floating());
}

std::string Immediate::text() const {
  switch (kind) {
    case Kind::integer:
      if (type.is_boolean()) return bits != 0 ? "true" : "false";
      return std::to_string(integer());
    case Kind::floating: {
      const std::string digits = type.width() == 32
                                     ? fmt::format("{}", static_cast<float>(floating()))
                                     : fmt::format("{}", floating());
      return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
    }
    case Kind::argument:
      return fmt::format("%arg{}", bits);
    case Kind::global:
      return fmt::format("@global{}", bits);
    default:
      return fmt::format("\"{}\"", keyword().text());
  }
}

}  // namespace graft
