// Rows whose length is an argument.
void kernel(int n, int m, float a[n][m], float x[m], float y[n]) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++) sum += a[i][j] * x[j];
    y[i] = sum;
  }
}
