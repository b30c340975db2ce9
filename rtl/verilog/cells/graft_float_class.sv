// Whether a float is a NaN, or a zero of either sign.
module graft_float_class #(
    parameter int WIDTH = 64
) (
    input  logic [WIDTH-1:0] a,
    input  logic [      2:0] size,
    output logic             is_nan,
    output logic             is_zero
);
  wire is_double = WIDTH == 64 && size == 3'd4;
  wire [62:0] x = 63'(a);
  wire unused_sign = a[WIDTH-1];

  assign is_nan = is_double ? &x[62:52] && |x[51:0] : &x[30:23] && |x[22:0];
  assign is_zero = is_double ? x == '0 : x[30:0] == '0;
endmodule
