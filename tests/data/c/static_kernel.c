// A whole program, whose kernel is static and called with constants.
#include <stdio.h>
static int kernel(int n, int scale, int *a) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += scale * a[i];
  return sum;
}
int main(void) {
  int a[3] = {1, 2, 3};
  printf("%d\n", kernel(3, 2, a));
}
