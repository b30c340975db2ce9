// The control words of stages that do not fit the tiles together. It gives every tile one a cycle.
module graft_stage_store #(
    parameter int TILES = 16,
    parameter int WORDS = 64,
    parameter int BITS = 96,
    parameter int INDEX_BITS = WORDS > 1 ? $clog2(WORDS) : 1
) (
    input  logic                  clk,
    input  logic                  config_write,
    input  logic [          31:0] config_address,
    input  logic [      BITS-1:0] new_word,
    input  logic [          15:0] store_address,
    output logic [TILES*BITS-1:0] store_words
);
  for (genvar t = 0; t < TILES; t++) begin : g_tile
    graft_table #(.WORDS(WORDS), .BITS(BITS), .LATCHES(1'b1)) stored (
        .clk(clk), .write(config_write && config_address[31:16] == {4'd5, 12'(t)}),
        .write_index(config_address[INDEX_BITS-1:0]), .write_data(new_word),
        .index(store_address[INDEX_BITS-1:0]), .data(store_words[t*BITS+:BITS]));
  end
  wire unused = &{config_address, store_address};
endmodule
