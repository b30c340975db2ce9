// The IEEE float nearest to magnitude * 2^(exponent - BITS + 1), with ties to even and with
// subnormals. The magnitude's lowest bit may stand for all that was dropped below it.
module graft_float_round #(
    parameter int WIDTH = 64,
    parameter int BITS = 64,  // at least FRACTION + 3
    parameter int FRACTION = WIDTH == 64 ? 52 : 23
) (
    input  logic        [         2:0] size,
    input  logic                       sign,
    input  logic signed [        13:0] exponent,
    input  logic        [    BITS-1:0] magnitude,
    input  logic                       is_infinite,
    input  logic                       is_nan,
    input  logic        [FRACTION-1:0] payload,      // of the NaN
    output logic        [   WIDTH-1:0] y
);
  localparam int STEPS = $clog2(BITS);
  wire is_double = WIDTH == 64 && size == 3'd4;

  logic [ BITS-1:0] normal;
  logic [STEPS-1:0] zeros;
  always_comb begin
    normal = magnitude;
    for (int k = STEPS - 1; k >= 0; k--) begin
      zeros[k] = normal >> (BITS - (1 << k)) == '0;
      if (zeros[k]) normal = normal << (1 << k);
    end
  end

  // Below the least normal number the significand moves back to the right.
  wire signed [13:0] biased = exponent + (is_double ? 14'd1023 : 14'd127) - 14'(zeros);
  wire is_tiny = biased < 14'sd1;
  wire [5:0] distance = !is_tiny ? 6'd0 : biased < -14'sd62 ? 6'd63 : 6'(14'sd1 - biased);
  wire [FRACTION+2:0] kept = {normal[BITS-1-:FRACTION+2], normal[BITS-FRACTION-3:0] != '0};
  wire lost = (kept & ~({(FRACTION + 3) {1'b1}} << distance)) != '0;
  wire [53:0] tail = 54'(55'(kept) >> distance) << (52 - FRACTION);

  // A carry out of the fraction raises the exponent, up to infinity.
  wire [10:0] field = is_tiny ? '0 : biased[10:0];
  wire [62:0] truncated = is_double ? {field, tail[53:2]} : 63'({field[7:0], tail[53:31]});
  wire half = is_double ? tail[1] : tail[30];
  wire above_half = lost || (is_double ? tail[0] : tail[29:0] != '0);
  wire [62:0] rounded = truncated + 63'(half && (above_half || truncated[0]));

  wire is_zero = !normal[BITS-1];
  wire overflows = !is_zero && biased >= (is_double ? 14'sd2047 : 14'sd255);
  wire [51:0] special = is_nan ? 52'(payload) << (52 - FRACTION) | 52'b1 << 51 : '0;
  wire [62:0] number =
      is_nan || is_infinite || overflows ? (is_double ? {11'h7ff, special} : 63'({8'hff, special[51:29]}))
      : is_zero ? '0 : rounded;
  assign y = WIDTH'(is_double ? {sign, number} : {{33{sign}}, number[30:0]});
endmodule
