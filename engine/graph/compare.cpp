#include "engine/graph/compare.h"

#include <algorithm>
#include <cassert>

namespace graft {

Compare Compare::of(const Graph& pool, Op op, Value word) {
  assert(op == Op::icmp || op == Op::fcmp);
  const AttributeWord* known = find_attribute_word(op, pool.immediate(word).keyword().text());
  assert(known != nullptr);
  return {known->meaning, op == Op::fcmp};
}

std::string_view Compare::word() const {
  const std::span<const AttributeWord> words = attribute_words(floats_ ? Op::fcmp : Op::icmp);
  const auto known = std::ranges::find(words, relations_, &AttributeWord::meaning);
  assert(known != words.end());
  return known->text;
}

}  // namespace graft
