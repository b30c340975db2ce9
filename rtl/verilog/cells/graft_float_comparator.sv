// How one float stands to another. With a NaN, all three outputs are false.
module graft_float_comparator #(
    parameter int WIDTH = 64
) (
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic [      2:0] size,
    output logic             less,
    output logic             equal,
    output logic             greater
);
  wire a_nan, a_zero, b_nan, b_zero;
  graft_float_class #(.WIDTH(WIDTH)) class_a (.a(a), .size(size), .is_nan(a_nan), .is_zero(a_zero));
  graft_float_class #(.WIDTH(WIDTH)) class_b (.a(b), .size(size), .is_nan(b_nan), .is_zero(b_zero));

  // Floats are ordered as their bits are, but backwards if either is negative.
  wire ordered = !a_nan && !b_nan;
  wire same = a == b || a_zero && b_zero;
  wire below = (a < b) != (a[WIDTH-1] || b[WIDTH-1]);
  assign less = ordered && !same && below;
  assign equal = ordered && same;
  assign greater = ordered && !same && !below;
endmodule
