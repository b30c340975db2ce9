// A small memory of flip-flops with one write port. Its READS read ports answer in the same cycle.
module graft_table #(
    parameter int WORDS = 2,
    parameter int BITS = 1,
    parameter int READS = 1,
    parameter int INDEX_BITS = WORDS > 1 ? $clog2(WORDS) : 1
) (
    input  logic                        clk,
    input  logic                        write,
    input  logic [      INDEX_BITS-1:0] write_index,
    input  logic [            BITS-1:0] write_data,
    input  logic [READS*INDEX_BITS-1:0] index,
    output logic [      READS*BITS-1:0] data
);
  logic [BITS-1:0] words[WORDS];

  always_ff @(posedge clk) if (write) words[write_index] <= write_data;
  for (genvar i = 0; i < READS; i++) begin : g_read
    assign data[i*BITS+:BITS] = words[index[i*INDEX_BITS+:INDEX_BITS]];
  end
endmodule
