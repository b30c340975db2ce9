// A local array that starts anew in each iteration.
void kernel(int *a, int n) {
  for (int i = 0; i < n; i++) {
    int seen[6] = {0};
    seen[(unsigned)a[i] % 6] = i + 1;
    a[i] = seen[i % 6] - 1;
  }
}
