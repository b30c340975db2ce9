// One bit of state for each of the ops that share a unit. All are 0 when a run starts.
module graft_flags #(
    parameter int COUNT = 4,
    parameter int INDEX_BITS = COUNT > 1 ? $clog2(COUNT) : 1
) (
    input  logic                  clk,
    input  logic                  clear,
    input  logic [INDEX_BITS-1:0] index,
    input  logic                  write,
    input  logic                  next,
    output logic                  y
);
  logic [COUNT-1:0] flags;

  assign y = flags[index];
  for (genvar i = 0; i < COUNT; i++) begin : g_flag
    always_ff @(posedge clk)
      if (clear) flags[i] <= 1'b0;
      else if (write && index == INDEX_BITS'(i)) flags[i] <= next;
  end
endmodule
