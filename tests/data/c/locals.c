// Local arrays that start as zeros and as a list.
int kernel(unsigned char *data, int n) {
  int counts[8] = {0};
  int weights[5] = {3, 1, 4, 1, 5};
  for (int i = 0; i < n; i++) counts[data[i] & 7] += weights[data[i] % 5]++;
  int best = 0;
  for (int i = 1; i < 8; i++)
    if (counts[i] > counts[best]) best = i;
  return 1000 * best + counts[best];
}
