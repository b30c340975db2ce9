// Templates, references, lambdas and the standard library.
#include <algorithm>
#include <array>
#include <numeric>
namespace filters {
template <int N>
struct Window {
  std::array<int, N> last{};
  void push(int x, int at) { last[at % N] = x; }
  int sum() const { return std::accumulate(last.begin(), last.end(), 0); }
};
int kernel(int *a, int n, const int &limit) {
  Window<3> window;
  int at = 0, peak = 0;
  std::for_each(a, a + n, [&](int &x) {
    window.push(x, at++);
    x = std::clamp(window.sum(), -limit, limit);
    peak = std::max(peak, x);
  });
  return peak;
}
}  // namespace filters
