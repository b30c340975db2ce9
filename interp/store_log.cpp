// A right translation may reorder stores to different cells, and may leave out a store that a later
// one overwrites. It keeps true that the values of each cell are, in order, among those that the
// reference gives that cell. A cell that has reached the reference's last value is judged no
// further, since in steering form a later loop can run ahead of an earlier one.
#include "interp/store_log.h"

#include <algorithm>

namespace graft {

StoreComparison compare_stores(StoreLog got, StoreLog reference) {
  const auto by_cell = [](const Store& a, const Store& b) { return a.address < b.address; };
  std::ranges::stable_sort(got, by_cell);
  std::ranges::stable_sort(reference, by_cell);
  StoreComparison result;
  for (auto store = got.begin(); store != got.end();) {
    const auto next_cell = std::upper_bound(store, got.end(), *store, by_cell);
    auto [wanted, end] = std::equal_range(reference.begin(), reference.end(), *store, by_cell);
    for (; store != next_cell && wanted != end; ++store) {
      wanted = std::ranges::find(wanted, end, store->value, &Store::value);
      if (wanted == end) return {result.compared, *store};
      ++result.compared;
      if (store->value == std::prev(end)->value) break;
    }
    store = next_cell;
  }
  return result;
}

}  // namespace graft
