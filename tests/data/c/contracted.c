// The source allows one rounding here. With small whole numbers both ways agree.
#pragma STDC FP_CONTRACT ON
float kernel(float *a, float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}
