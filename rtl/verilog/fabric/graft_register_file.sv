// Up to eight registers, of which one is written and one is read in each cycle.
module graft_register_file #(
    parameter int WIDTH = 64,
    parameter int REGISTERS = 8,
    parameter int INDEX_BITS = REGISTERS > 1 ? $clog2(REGISTERS) : 1
) (
    input  logic                  clk,
    input  logic                  clear,
    input  logic                  write,
    input  logic [INDEX_BITS-1:0] write_index,
    input  logic [     WIDTH-1:0] write_data,
    input  logic                  write_valid,
    input  logic [INDEX_BITS-1:0] read_index,
    output logic [     WIDTH-1:0] data,
    output logic                  valid
);
  graft_table #(.WORDS(REGISTERS), .BITS(WIDTH)) registers (
      .clk(clk), .write(write), .write_index(write_index), .write_data(write_data),
      .index(read_index), .data(data));

  logic [REGISTERS-1:0] holds_valid;
  assign valid = holds_valid[read_index];
  always_ff @(posedge clk)
    if (clear) holds_valid <= '0;
    else if (write) holds_valid[write_index] <= write_valid;
endmodule
