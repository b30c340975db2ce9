// The registers between the stages of a pipeline: what came in CYCLES ago, which may be none. A
// cycle without `advance` does not count.
module graft_pipe #(
    parameter int BITS = 64,
    parameter int CYCLES = 1
) (
    input  logic            clk,
    input  logic            advance,
    input  logic [BITS-1:0] a,
    output logic [BITS-1:0] y
);
  if (CYCLES == 0) begin : g_wire
    assign y = a;
    wire unused = clk && advance;
  end else begin : g_registers
    logic [CYCLES*BITS-1:0] stages;
    assign y = stages[(CYCLES-1)*BITS+:BITS];
    always_ff @(posedge clk) if (advance) stages <= (CYCLES * BITS)'({stages, a});
  end
endmodule
