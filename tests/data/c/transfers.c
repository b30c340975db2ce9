// memcpy, memmove in both directions, and memset, with lengths known only at run time.
#include <string.h>
int kernel(int *a, int *b, int n, int by) {
  memcpy(b, a, n * sizeof *a);
  memmove(a + 3 + by, a + 3, n * sizeof *a);
  memset(b + n, by, 2 * sizeof *b);
  return a[1] + b[0];
}
