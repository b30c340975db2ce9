// A light loop, and then one whose recurrence is slow.
unsigned two_loops(unsigned *a, int n) {
  for (int i = 0; i < n; i++) a[i] += 1;
  unsigned h = 0;
  for (int i = 0; i < n; i++) h = (h * h + a[n - 1 - i]) * h ^ 5;
  return h;
}
