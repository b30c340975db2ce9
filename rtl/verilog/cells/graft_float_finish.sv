// The last stage of a float adder or multiplier: graft_float_round, CYCLES later.
module graft_float_finish #(
    parameter int WIDTH = 64,
    parameter int BITS = 64,
    parameter int CYCLES = 0,
    parameter int FRACTION = WIDTH == 64 ? 52 : 23
) (
    input  logic                clk,
    input  logic                advance,
    input  logic [         2:0] size,
    input  logic                sign,
    input  logic [        13:0] exponent,
    input  logic [    BITS-1:0] magnitude,
    input  logic                is_infinite,
    input  logic                is_nan,
    input  logic [FRACTION-1:0] payload,
    output logic [   WIDTH-1:0] y
);
  wire [BITS+FRACTION+19:0] late;
  graft_pipe #(.BITS(BITS + FRACTION + 20), .CYCLES(CYCLES)) pipe (
      .clk(clk), .advance(advance), .y(late),
      .a({payload, magnitude, is_nan, is_infinite, exponent, sign, size}));
  graft_float_round #(.WIDTH(WIDTH), .BITS(BITS)) round (
      .size(late[2:0]), .sign(late[3]), .exponent(late[17:4]), .is_infinite(late[18]),
      .is_nan(late[19]), .magnitude(late[20+:BITS]), .payload(late[20+BITS+:FRACTION]), .y(y));
endmodule
