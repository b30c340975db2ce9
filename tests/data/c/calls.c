// Calls that clang leaves, one of them with a struct by value.
struct box { long low, high, step; };
__attribute__((noinline)) long walk(struct box b, int *a) {
  long sum = 0;
  for (; b.low < b.high; b.low += b.step) {
    if (a[b.low] == 0) return -sum;
    sum += a[b.low];
  }
  return sum;
}
long kernel(int *a, long n) {
  struct box all = {0, n, 1}, odd = {1, n, 2};
  return 100 * walk(all, a) + walk(odd, a) + all.low;
}
