// Three dimensions of shorts, read in another order than they lie.
long kernel(short c[2][3][4]) {
  long sum = 0;
  for (int k = 0; k < 4; k++)
    for (int i = 0; i < 2; i++)
      for (int j = 0; j < 3; j++) sum = 3 * sum + c[i][j][k];
  return sum;
}
