// Globals: whole, partly given, nested, text, a scalar and a table of structs.
const int squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};
int partly[40] = {7, -8, 9};
float weights[2][3] = {{0.5f, 1.25f, -2}, {3, 0.1f, 8}};
long total = 100;
const struct { char sign; int size; } steps[2] = {{-1, 70000}, {1, 3}};
long kernel(unsigned *at, int n) {
  for (int i = 0; i < n; i++) {
    unsigned k = at[i];
    total += squares[k & 7] + partly[k & 31]++ + "graft"[k & 3] + (int)(10 * weights[k & 1][2 - (k & 1)]);
    total += steps[k & 1].sign * steps[k & 1].size;
  }
  return total;
}
