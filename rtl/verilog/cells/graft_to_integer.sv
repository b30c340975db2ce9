// A float rounded towards zero. If that does not fit the size, the result means nothing.
module graft_to_integer #(
    parameter int WIDTH = 64
) (
    input  logic [WIDTH-1:0] a,
    input  logic [      2:0] from,
    input  logic [      2:0] to,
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

  wire [$clog2(WIDTH)-1:0] distance = ~exponent[$clog2(WIDTH)-1:0];
  wire [WIDTH-1:0] magnitude = exponent < 14'sd0 ? '0 : aligned >> distance;
  wire unused = is_infinite || is_nan;

  graft_resize #(.WIDTH(WIDTH)) wrap (
      .a(sign ? -magnitude : magnitude), .from(3'd4), .to(to), .is_signed(1'b1), .y(y));
endmodule
