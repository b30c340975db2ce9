// A register of the sequencer, which any one of its lanes can write.
module graft_sequencer_register #(
    parameter int WIDTH = 64,
    parameter int LANES = 8
) (
    input  logic                   clk,
    input  logic [      LANES-1:0] takes,
    input  logic [LANES*WIDTH-1:0] lanes,
    output logic [      WIDTH-1:0] y
);
  logic [WIDTH-1:0] taken;

  always_comb begin
    taken = '0;
    for (int i = 0; i < LANES; i++) taken = taken | (takes[i] ? lanes[i*WIDTH+:WIDTH] : '0);
  end
  always_ff @(posedge clk) if (takes != '0) y <= taken;
endmodule
