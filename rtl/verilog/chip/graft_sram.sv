// A model of one bank: a single port, whose read data come in the next cycle. For a chip, replace
// this module by one around the memory macro of the process.
module graft_sram #(
    parameter int WORDS = 1024
) (
    input  logic                     clk,
    input  logic                     enable,
    input  logic                     write,
    input  logic [              3:0] byte_mask,
    input  logic [$clog2(WORDS)-1:0] address,
    input  logic [             31:0] write_data,
    output logic [             31:0] read_data
);
  logic [31:0] words[WORDS];
  always_ff @(posedge clk)
    if (enable && !write) begin
      read_data <= words[address];
    end else if (enable) begin
      for (int i = 0; i < 4; i++) if (byte_mask[i]) words[address][8*i+:8] <= write_data[8*i+:8];
    end
endmodule
