// A value and its validity, CYCLES later: a link, or the stages of a pipelined unit.
module graft_delay #(
    parameter int WIDTH = 64,
    parameter int CYCLES = 1
) (
    input  logic             clk,
    input  logic             clear,
    input  logic [WIDTH-1:0] a,
    input  logic             a_valid,
    output logic [WIDTH-1:0] y,
    output logic             y_valid
);
  logic [CYCLES*WIDTH-1:0] data;
  logic [      CYCLES-1:0] valid;

  assign y = data[(CYCLES-1)*WIDTH+:WIDTH];
  assign y_valid = valid[CYCLES-1];
  always_ff @(posedge clk) begin
    data  <= (CYCLES * WIDTH)'({data, a});
    valid <= clear ? '0 : CYCLES'({valid, a_valid});
  end
endmodule
