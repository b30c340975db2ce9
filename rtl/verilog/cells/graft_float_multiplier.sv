// IEEE a * b. As on x86, a NaN operand is passed on and a new NaN is negative.
module graft_float_multiplier #(
    parameter int WIDTH = 64,
    parameter int STAGES = 1  // rounding has the last to itself
) (
    input  logic             clk,
    input  logic             advance,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic [      2:0] size,
    output logic [WIDTH-1:0] y
);
  localparam int FRACTION = WIDTH == 64 ? 52 : 23;

  wire a_sign, a_infinite, a_nan, b_sign, b_infinite, b_nan;
  wire signed [13:0] a_exponent, b_exponent;
  wire [FRACTION:0] a_significand, b_significand;
  graft_float_unpack #(.WIDTH(WIDTH)) unpack_a (
      .a(a), .size(size), .sign(a_sign), .exponent(a_exponent), .significand(a_significand),
      .is_infinite(a_infinite), .is_nan(a_nan));
  graft_float_unpack #(.WIDTH(WIDTH)) unpack_b (
      .a(b), .size(size), .sign(b_sign), .exponent(b_exponent), .significand(b_significand),
      .is_infinite(b_infinite), .is_nan(b_nan));

  localparam int BITS = 2 * FRACTION + 2;
  wire [BITS-1:0] product = a_significand * b_significand;

  wire is_invalid = a_infinite && b_significand == '0 || b_infinite && a_significand == '0;
  wire sign = a_nan ? a_sign : b_nan ? b_sign : is_invalid || a_sign != b_sign;
  graft_float_finish #(.WIDTH(WIDTH), .BITS(BITS), .CYCLES(STAGES - 1)) round (
      .clk(clk), .advance(advance),
      .size(size), .sign(sign), .exponent(a_exponent + b_exponent + 14'sd1), .magnitude(product),
      .is_infinite(a_infinite || b_infinite), .is_nan(a_nan || b_nan || is_invalid),
      .payload(a_nan ? a_significand[FRACTION-1:0] : b_nan ? b_significand[FRACTION-1:0] : '0), .y(y));
endmodule
