// IEEE a + b or a - b. As on x86, a NaN operand is passed on and a new NaN is negative.
module graft_float_adder #(
    parameter int WIDTH = 64,
    parameter int STAGES = 1  // rounding has the last to itself
) (
    input  logic             clk,
    input  logic             advance,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic             subtracts,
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

  // Room for a carry above the significands, and for guard, round and sticky bits below.
  localparam int BITS = FRACTION + 5;
  wire b_negative = b_sign != subtracts;
  wire opposed = a_sign != b_negative;
  wire swaps = $signed({a_exponent, a_significand}) < $signed({b_exponent, b_significand});
  wire [BITS-1:0] larger = {1'b0, swaps ? b_significand : a_significand, 3'b0};
  wire [BITS-1:0] smaller = {1'b0, swaps ? a_significand : b_significand, 3'b0};
  wire [13:0] gap = swaps ? b_exponent - a_exponent : a_exponent - b_exponent;
  wire [5:0] distance = gap > 14'd63 ? 6'd63 : gap[5:0];
  wire sticky = (smaller & ~({BITS{1'b1}} << distance)) != '0;
  wire [BITS-1:0] aligned = smaller >> distance | BITS'(sticky);
  wire [BITS-1:0] sum = larger + (opposed ? ~aligned : aligned) + BITS'(opposed);

  wire is_invalid = a_infinite && b_infinite && opposed;
  wire cancels = opposed && sum == '0;
  wire sign = a_nan ? a_sign : b_nan ? b_sign : is_invalid || !cancels && (swaps ? b_negative : a_sign);
  graft_float_finish #(.WIDTH(WIDTH), .BITS(BITS), .CYCLES(STAGES - 1)) round (
      .clk(clk), .advance(advance),
      .size(size), .sign(sign), .exponent((swaps ? b_exponent : a_exponent) + 14'sd1),
      .magnitude(sum), .is_infinite(a_infinite || b_infinite), .is_nan(a_nan || b_nan || is_invalid),
      .payload(a_nan ? a_significand[FRACTION-1:0] : b_nan ? b_significand[FRACTION-1:0] : '0), .y(y));
endmodule
