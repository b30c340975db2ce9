// The parts of an IEEE float, which is significand * 2^(exponent - FRACTION). A single's fraction
// is aligned at the top, so that both formats share the arithmetic that follows.
module graft_float_unpack #(
    parameter int WIDTH = 64,
    parameter int FRACTION = WIDTH == 64 ? 52 : 23
) (
    input  logic        [ WIDTH-1:0] a,
    input  logic        [       2:0] size,
    output logic                     sign,
    output logic signed [      13:0] exponent,
    output logic        [FRACTION:0] significand,
    output logic                     is_infinite,
    output logic                     is_nan
);
  wire is_double = WIDTH == 64 && size == 3'd4;
  wire [63:0] x = 64'($signed(a));
  wire [10:0] field = is_double ? x[62:52] : {3'b0, x[30:23]};
  wire [51:0] fraction = is_double ? x[51:0] : {x[22:0], 29'b0};
  wire is_special = field == (is_double ? 11'd2047 : 11'd255);

  assign sign = x[63];
  assign exponent = {3'b0, field[10:1], field[0] || field == '0} - (is_double ? 14'd1023 : 14'd127);
  assign significand = {field != '0, fraction[51-:FRACTION]};
  assign is_infinite = is_special && fraction == '0;
  assign is_nan = is_special && fraction != '0;
endmodule
