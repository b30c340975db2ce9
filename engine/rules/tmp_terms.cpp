#include "engine/rules/term.h"
namespace graft {
std::span<const Term> clock_terms() { return {}; }
std::span<const Term> loop_terms() { return {}; }
}  // namespace graft
