// The float nearest to an integer, or to a float of the other size.
module graft_to_float #(
    parameter int WIDTH = 64
) (
    input  logic [WIDTH-1:0] a,
    input  logic [      2:0] from,
    input  logic [      2:0] to,
    input  logic             is_float,
    input  logic             is_signed,
    output logic [WIDTH-1:0] y
);
  localparam int FRACTION = WIDTH == 64 ? 52 : 23;

  wire sign, is_infinite, is_nan;
  wire signed [13:0] exponent;
  wire [FRACTION:0] significand;
  graft_float_unpack #(.WIDTH(WIDTH)) unpack (
      .a(a), .size(from), .sign(sign), .exponent(exponent), .significand(significand),
      .is_infinite(is_infinite), .is_nan(is_nan));
  wire [WIDTH-1:0] aligned = WIDTH'(significand) << (WIDTH - 1 - FRACTION);

  wire [WIDTH-1:0] x;
  graft_resize #(.WIDTH(WIDTH)) extend (.a(a), .from(from), .to(3'd4), .is_signed(is_signed), .y(x));
  wire negative = is_signed && x[WIDTH-1];

  graft_float_round #(.WIDTH(WIDTH), .BITS(WIDTH)) round (
      .size(to), .sign(is_float ? sign : negative), .exponent(is_float ? exponent : 14'(WIDTH - 1)),
      .magnitude(is_float ? aligned : negative ? -x : x), .is_infinite(is_float && is_infinite),
      .is_nan(is_float && is_nan), .payload(significand[FRACTION-1:0]), .y(y));
endmodule
