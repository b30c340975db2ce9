#include "dialect/op_reader.h"

#include "support/huge_pages.h"

namespace graft::mlir {
namespace {

constexpr size_t kNotANumber = SIZE_MAX;
constexpr size_t kSpareNumbers = 256;

inline size_t number_of(std::string_view name) {
  if (name.size() > 10 || (name.size() > 2 && name[1] == '0')) return kNotANumber;
  size_t number = 0;
  for (size_t i = 1; i < name.size(); ++i) {
    const size_t digit = static_cast<unsigned char>(name[i]) - size_t{'0'};
    if (digit > 9) return kNotANumber;
    number = number * 10 + digit;
  }
  return number;
}

}  // namespace

void ValueNames::reserve(size_t count) {
  numbered_.reserve(count);
  prefer_huge_pages(numbered_.data(), count * sizeof(Binding));
}

const Binding* ValueNames::find(std::string_view name) const {
  const size_t number = number_of(name);
  if (number < numbered_.size() && numbered_[number].value) return &numbered_[number];
  const auto found = others_.find(name);
  return found == others_.end() ? nullptr : &found->second;
}

bool ValueNames::add(std::string_view name, Binding binding) {
  const size_t number = number_of(name);
  // A number far beyond the count of values would make the table large and empty.
  if (number > 4 * ++count_ + kSpareNumbers) {
    has_far_numbers_ |= number != kNotANumber;
    return find(name) == nullptr && others_.emplace(name, binding).second;
  }
  if (number >= numbered_.size()) numbered_.resize(number + kSpareNumbers);
  if (numbered_[number].value || (has_far_numbers_ && others_.contains(name))) return false;
  numbered_[number] = binding;
  return true;
}

}  // namespace graft::mlir
