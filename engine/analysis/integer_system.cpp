#include "engine/analysis/integer_system.h"

#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <cassert>

#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

namespace graft {
namespace {

constexpr unsigned long kMaxOperations = 20'000;  // of isl, for one question
constexpr size_t kMaxUnknowns = 24;
constexpr size_t kMaxRemembered = 1 << 15;

/// Each row is a constant and then a coefficient for each unknown.
struct Matrices {
  size_t columns = 1;
  std::vector<Wide> equalities;
  std::vector<Wide> inequalities;
};

/// The variants of one kernel ask the same questions again and again. Each caller, by the type of
/// its `decide`, has answers of its own.
template <typename Decide>
bool remembered(const std::vector<Wide>& question, Decide decide) {
  static std::unordered_map<std::string, bool> answers;
  static std::mutex mutex;
  std::string key(reinterpret_cast<const char*>(question.data()), question.size() * sizeof(Wide));
  std::unique_lock lock(mutex);
  if (const auto known = answers.find(key); known != answers.end()) return known->second;
  lock.unlock();
  const bool answer = decide();
  lock.lock();
  if (answers.size() >= kMaxRemembered) answers.clear();
  return answers[std::move(key)] = answer;
}

Wide magnitude(Wide number) { return number < 0 ? -number : number; }
Wide magnitude(Interval range) {
  return std::max(magnitude(range.lowest), magnitude(range.highest));
}

isl_mat* to_isl(isl_ctx* context, const std::vector<Wide>& entries, size_t columns) {
  isl_mat* matrix = isl_mat_alloc(context, static_cast<unsigned>(entries.size() / columns),
                                  static_cast<unsigned>(columns));
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto row = static_cast<int>(i / columns);
    const auto column = static_cast<int>(i % columns);
    const Wide size = magnitude(entries[i]);
    if (size <= INT32_MAX) {
      matrix = isl_mat_set_element_si(matrix, row, column, static_cast<int>(entries[i]));
      continue;
    }
    const uint64_t chunks[] = {static_cast<uint64_t>(size), static_cast<uint64_t>(size >> 64)};
    isl_val* value = isl_val_int_from_chunks(context, 2, sizeof chunks[0], chunks);
    matrix =
        isl_mat_set_element_val(matrix, row, column, entries[i] < 0 ? isl_val_neg(value) : value);
  }
  return matrix;
}

/// Narrows the ranges by the inequalities. Returns false if one becomes empty.
bool propagate(std::span<const Wide> rows, std::vector<Interval>& ranges) {
  constexpr int kSweeps = 6;
  const size_t columns = ranges.size();
  for (int sweep = 0, changed = 1; sweep < kSweeps && std::exchange(changed, 0) != 0; ++sweep) {
    for (size_t at = 0; at < rows.size(); at += columns) {
      const auto most = [&](size_t c) {
        return rows[at + c] * (rows[at + c] > 0 ? ranges[c].highest : ranges[c].lowest);
      };
      Wide spare = 0;
      for (size_t c = 0; c < columns; ++c) spare += rows[at + c] == 0 ? 0 : most(c);
      if (spare < 0) return false;
      for (size_t c = 1; c < columns; ++c) {
        const Wide factor = rows[at + c];
        Interval& range = ranges[c];
        if (magnitude(factor) * (range.highest - range.lowest) <= spare) continue;
        factor > 0 ? range.lowest = range.highest - spare / factor
                   : range.highest = range.lowest - spare / factor;
        changed = 1;
      }
    }
  }
  return true;
}

/// Most systems have a solution near zero, or ranges that show them to have none. Finding that out
/// is a hundred times as quick as asking isl.
std::optional<bool> has_plain_answer(const Matrices& system, std::vector<Interval> ranges) {
  std::vector<Wide> rows = system.inequalities;
  for (const Wide sign : {1, -1}) {
    for (const Wide entry : system.equalities) rows.push_back(sign * entry);
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    const Wide size = std::max<Wide>(1, magnitude(ranges[i % ranges.size()]));
    if (magnitude(rows[i]) > (Wide{1} << 118) / size) return std::nullopt;
  }
  if (!propagate(rows, ranges)) return false;
  for (;;) {
    const auto open = std::ranges::min_element(ranges, {}, [](Interval range) {
      return range.lowest == range.highest ? Wide{1} << 126 : range.highest - range.lowest;
    });
    const bool is_last = open->lowest == open->highest;
    open->lowest = open->highest = std::clamp<Wide>(0, open->lowest, open->highest);
    if (!propagate(rows, ranges)) return std::nullopt;
    if (is_last) return true;
  }
}

bool has_solution(const Matrices& system) {
  // A context of its own, so that the count of operations does not depend on earlier questions.
  isl_ctx* context = isl_ctx_alloc();
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  isl_basic_set* set = isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(context, 0, static_cast<unsigned>(system.columns - 1)),
      to_isl(context, system.equalities, system.columns),
      to_isl(context, system.inequalities, system.columns), isl_dim_cst, isl_dim_set, isl_dim_param,
      isl_dim_div);
  isl_ctx_reset_operations(context);
  isl_ctx_set_max_operations(context, kMaxOperations);
  const bool solvable =
      isl_basic_set_is_empty(set) != isl_bool_true || isl_ctx_last_error(context) != isl_error_none;
  isl_basic_set_free(set);
  isl_ctx_free(context);
  return solvable;
}

}  // namespace

Polynomial IntegerSystem::new_unknown(Interval range) {
  if (range.lowest == range.highest) return range.lowest;
  ranges_.push_back(range);
  return Polynomial::of_symbol(static_cast<uint32_t>(ranges_.size() - 1));
}

Interval IntegerSystem::range(const Polynomial& linear) const {
  assert(linear.degree() <= 1);
  constexpr Wide kHuge = Wide{1} << 120;
  const auto times = [&](Wide a, Wide b) {
    Wide product = 0;
    if (__builtin_mul_overflow(a, b, &product)) return (a < 0) == (b < 0) ? kHuge : -kHuge;
    return std::clamp(product, -kHuge, kHuge);
  };
  Interval sum;
  for (const auto& [monomial, factor] : linear.terms()) {
    const Interval term = monomial.empty() ? Interval{1, 1} : ranges_[monomial[0]];
    sum.lowest += times(factor, factor > 0 ? term.lowest : term.highest);
    sum.highest += times(factor, factor > 0 ? term.highest : term.lowest);
  }
  return sum;
}

Polynomial IntegerSystem::wrapped_into(const Polynomial& linear, Interval wanted) {
  const Interval given = range(linear);
  if (given.lies_in(wanted)) return linear;
  const Wide period = wanted.highest - wanted.lowest + 1;
  const auto turns = [&](Wide number) {
    const Wide above = number - wanted.lowest;
    return above >= 0 ? above / period : -((-above + period - 1) / period);
  };
  const Interval wraps{turns(given.lowest), turns(given.highest)};
  if (wraps.lowest == wraps.highest) return linear - wraps.lowest * period;
  Polynomial value = new_unknown(wanted);
  if (magnitude(given) < Wide{1} << 110) require_equal(value + new_unknown(wraps) * period, linear);
  return value;
}

Polynomial IntegerSystem::as_signed(const Polynomial& linear, unsigned width) {
  return wrapped_into(linear, Interval::of_width(width));
}

Polynomial IntegerSystem::as_unsigned(const Polynomial& linear, unsigned width) {
  return wrapped_into(linear, {0, (Wide{1} << width) - 1});
}

void IntegerSystem::require_order(const Polynomial& low, const Polynomial& high) {
  rows_.push_back({high - low, false});
}

void IntegerSystem::require_equal(const Polynomial& a, const Polynomial& b) {
  rows_.push_back({a - b, true});
}

void IntegerSystem::require(const Polynomial& left, Compare test, const Polynomial& right,
                            unsigned width) {
  const Polynomial a = test.is_unsigned() ? as_unsigned(left, width) : as_signed(left, width);
  const Polynomial b = test.is_unsigned() ? as_unsigned(right, width) : as_signed(right, width);
  const Wide gap = test.holds_if_equal() ? 0 : 1;
  if (!test.holds_if_less()) require_order(b + gap, a);
  if (!test.holds_if_greater()) require_order(a + gap, b);
  if (test != "ne") return;
  const Wide far = magnitude(range(a - b)) + 1;
  const Polynomial is_less = new_unknown({0, 1});
  require_order(b + 1 - is_less * far, a);
  require_order(a + 1 - (1 - is_less) * far, b);
}

bool IntegerSystem::is_feasible(const Polynomial& focus) const {
  std::vector<uint32_t> unknowns;
  std::vector<size_t> columns(ranges_.size());  // 0 for an unknown that is left out
  const auto take = [&](const Polynomial& linear) {
    for (const auto& term : linear.terms()) {
      if (term.first.empty() || columns[term.first[0]] != 0) continue;
      unknowns.push_back(term.first[0]);
      columns[term.first[0]] = unknowns.size();
    }
  };
  take(focus);
  std::vector<bool> taken(rows_.size());
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t r = rows_.size(); r-- > 0;) {
      if (taken[r]) continue;
      size_t known = 0;
      size_t fresh = 0;
      for (const auto& term : rows_[r].linear.terms()) {
        if (!term.first.empty()) ++(columns[term.first[0]] != 0 ? known : fresh);
      }
      if ((known == 0 && fresh > 0) || unknowns.size() + fresh > kMaxUnknowns) continue;
      take(rows_[r].linear);
      taken[r] = grew = true;
    }
  }
  Matrices system{unknowns.size() + 1};
  const auto append = [&](std::vector<Wide>& matrix, const Polynomial& linear) {
    assert(linear.degree() <= 1);
    const size_t row = matrix.size();
    matrix.resize(row + system.columns);
    for (const auto& [monomial, factor] : linear.terms()) {
      matrix[row + (monomial.empty() ? 0 : columns[monomial[0]])] = factor;
    }
  };
  for (size_t r = 0; r < rows_.size(); ++r) {
    if (!taken[r]) continue;
    const Interval values = range(rows_[r].linear);
    if (values.highest < 0 || (rows_[r].is_zero && values.lowest > 0)) return false;
    if (rows_[r].is_zero || values.lowest < 0) {
      append(rows_[r].is_zero ? system.equalities : system.inequalities, rows_[r].linear);
    }
  }
  if (system.equalities.empty() && system.inequalities.size() <= system.columns) return true;
  std::vector<Interval> ranges{{1, 1}};
  for (const uint32_t unknown : unknowns) ranges.push_back(ranges_[unknown]);
  if (const std::optional<bool> answer = has_plain_answer(system, ranges)) return *answer;
  for (const uint32_t unknown : unknowns) {
    append(system.inequalities, Polynomial::of_symbol(unknown) - ranges_[unknown].lowest);
    append(system.inequalities, ranges_[unknown].highest - Polynomial::of_symbol(unknown));
  }
  std::vector<Wide> question{system.columns, system.equalities.size()};
  question.insert(question.end(), system.equalities.begin(), system.equalities.end());
  question.insert(question.end(), system.inequalities.begin(), system.inequalities.end());
  return remembered(question, [&] { return has_solution(system); });
}

bool IntegerSystem::linear_can_vanish(const Polynomial& linear, unsigned width) {
  if (linear.is_constant()) return linear.wrapped(width).is_zero();
  const Polynomial low_bits = as_signed(linear, width);
  require_equal(low_bits, 0);
  return is_feasible(low_bits);
}

bool IntegerSystem::can_vanish(const Polynomial& difference, unsigned width) const {
  std::vector<Wide> question{ranges_.size(), width};
  for (const Interval range : ranges_)
    question.insert(question.end(), {range.lowest, range.highest});
  const auto append = [&](const Polynomial& sum, bool is_zero) {
    question.push_back(sum.terms().size() * 2 + (is_zero ? 1 : 0));
    for (const auto& [monomial, factor] : sum.terms()) {
      question.insert(question.end(), {factor, monomial.size()});
      question.insert(question.end(), monomial.begin(), monomial.end());
    }
  };
  append(difference, true);
  for (const Row& row : rows_) append(row.linear, row.is_zero);
  return remembered(question, [&] { return decide_vanishing(difference, width); });
}

// A difference `stride * rows + rest` is decided by cases: either `rows` is zero, or the product is
// at least one stride from zero. Any other product counts as one more unknown.
bool IntegerSystem::decide_vanishing(const Polynomial& given, unsigned width) const {
  const Polynomial difference = given.wrapped(width);
  IntegerSystem relaxed = *this;
  Polynomial linear;
  for (const auto& [monomial, factor] : difference.terms()) {
    if (monomial.size() > 1) {
      linear = linear + relaxed.new_unknown(Interval::of_width(width)) * factor;
    } else {
      linear.add(monomial, factor);
    }
  }
  if (!relaxed.linear_can_vanish(linear, width)) return false;
  if (difference.degree() != 2) return true;

  for (const uint32_t symbol : difference.symbols()) {
    const std::optional<Polynomial> factor = difference.factor_of(symbol);
    if (!factor) continue;
    const Polynomial stride = Polynomial::of_symbol(symbol);
    const Polynomial& rows = *factor;
    const Polynomial rest = difference - stride * rows;
    if (rest.degree() > 1) continue;
    Wide largest = 0;
    if (__builtin_mul_overflow(magnitude(range(stride)), magnitude(range(rows)), &largest) ||
        largest >= Wide{1} << width) {
      continue;
    }
    IntegerSystem same_row = *this;
    same_row.require_equal(rows, 0);
    bool possible = same_row.is_feasible(rows) && same_row.linear_can_vanish(rest, width);
    for (int signs = 0; signs < 4 && !possible; ++signs) {
      const Wide row_sign = signs % 2 == 0 ? 1 : -1;
      const Wide stride_sign = signs < 2 ? 1 : -1;
      IntegerSystem other_row = *this;
      const Polynomial size = other_row.new_unknown({0, largest});
      other_row.require_order(1, rows * row_sign);
      other_row.require_order(0, stride * stride_sign);
      other_row.require_order(stride * stride_sign, size);
      possible = other_row.is_feasible(rows) &&
                 other_row.linear_can_vanish(size * (row_sign * stride_sign) + rest, width);
    }
    if (!possible) return false;
  }
  return true;
}

std::optional<int> IntegerSystem::least_to_vanish(const Polynomial& difference, unsigned width,
                                                  const Polynomial& count, int limit) const {
  const auto can_within = [&](int most) {
    IntegerSystem narrowed = *this;
    narrowed.require_order(count, most);
    return narrowed.can_vanish(difference, width);
  };
  auto low = static_cast<int>(range(count).lowest);
  if (can_within(low)) return low;
  if (!can_vanish(difference, width)) return std::nullopt;
  while (limit - low > 1) {
    const int middle = (low + limit) / 2;
    (can_within(middle) ? limit : low) = middle;
  }
  return limit;
}

}  // namespace graft
