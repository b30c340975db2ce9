// A two-dimensional stencil on doubles, with the row stride in the parameter's type.
void kernel(double in[5][6], double out[5][6]) {
  for (int i = 1; i < 4; i++)
    for (int j = 1; j < 5; j++)
      out[i][j] = 0.2 * (in[i][j] + in[i][j - 1] + in[i][j + 1] + in[i - 1][j] + in[i + 1][j]);
}
