// A value and its validity, CYCLES later: a link, or the way of a result that is ready early.
module graft_delay #(
    parameter int WIDTH = 64,
    parameter int CYCLES = 1
) (
    input  logic             clk,
    input  logic             clear,
    input  logic             advance,
    input  logic [WIDTH-1:0] a,
    input  logic             a_valid,
    output logic [WIDTH-1:0] y,
    output logic             y_valid
);
  graft_pipe #(.BITS(WIDTH), .CYCLES(CYCLES)) data (.clk(clk), .advance(advance), .a(a), .y(y));

  logic [CYCLES-1:0] valid;
  assign y_valid = valid[CYCLES-1];
  always_ff @(posedge clk)
    if (clear) valid <= '0;
    else if (advance) valid <= CYCLES'({valid, a_valid});
endmodule
