// What each of the ops that share a unit keeps from its last round. It starts out invalid.
module graft_state #(
    parameter int WIDTH = 64,
    parameter int COUNT = 4,
    parameter int INDEX_BITS = COUNT > 1 ? $clog2(COUNT) : 1
) (
    input  logic                  clk,
    input  logic                  clear,
    input  logic [INDEX_BITS-1:0] index,
    input  logic                  write,
    input  logic [     WIDTH-1:0] next,
    input  logic                  next_valid,
    output logic [     WIDTH-1:0] y,
    output logic                  valid
);
  graft_table #(.WORDS(COUNT), .BITS(WIDTH)) values (
      .clk(clk), .write(write), .write_index(index), .write_data(next), .index(index), .data(y));
  graft_flags #(.COUNT(COUNT)) validity (
      .clk(clk), .clear(clear), .index(index), .write(write), .next(next_valid), .y(valid));
endmodule
