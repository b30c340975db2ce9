// A small memory with one write port. Its READS read ports answer in the same cycle.
//
// LATCHES take half the area of flip-flops. Then `write` must be a pulse from a register, and the
// index and the data must be steady from the cycle before it to the cycle after.
module graft_table #(
    parameter int WORDS = 2,
    parameter int BITS = 1,
    parameter int READS = 1,
    parameter bit LATCHES = 1'b0,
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
  if (LATCHES) begin : g_latches
    for (genvar w = 0; w < WORDS; w++) begin : g_word
      logic [BITS-1:0] held;
      always_latch if (write && write_index == INDEX_BITS'(w)) held = write_data;
      assign words[w] = held;
    end
    wire unused = clk;
  end else begin : g_flip_flops
    always_ff @(posedge clk) if (write) words[write_index] <= write_data;
  end
  for (genvar i = 0; i < READS; i++) begin : g_read
    assign data[i*BITS+:BITS] = words[index[i*INDEX_BITS+:INDEX_BITS]];
  end
endmodule
