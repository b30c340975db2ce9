// One operand of a tile's op: an immediate, or a value from a link or a register file.
// With MERGES, `select` has a bit for each source, and the operand is the valid one of those.
// Otherwise it is the index of one source, above a bit that says whether there is one.
module graft_operand #(
    parameter int WIDTH = 64,
    parameter int SOURCES = 8,
    parameter bit MERGES = 1'b1,
    parameter int SELECT_BITS = MERGES ? SOURCES : 1 + (SOURCES > 1 ? $clog2(SOURCES) : 1)
) (
    input  logic [SOURCES*WIDTH-1:0] sources,
    input  logic [      SOURCES-1:0] source_valid,
    input  logic [  SELECT_BITS-1:0] select,
    input  logic                     is_immediate,
    input  logic [        WIDTH-1:0] immediate,
    output logic [        WIDTH-1:0] y,
    output logic                     valid
);
  logic [WIDTH-1:0] routed;
  logic routed_valid;

  if (MERGES) begin : g_merge
    wire [SOURCES-1:0] taken = select & source_valid;
    assign routed_valid = taken != '0;
    always_comb begin
      routed = '0;
      for (int i = 0; i < SOURCES; i++) routed = routed | (taken[i] ? sources[i*WIDTH+:WIDTH] : '0);
    end
  end else begin : g_select
    assign routed_valid = select[0] && source_valid[select[SELECT_BITS-1:1]];
    assign routed = sources[select[SELECT_BITS-1:1]*WIDTH+:WIDTH];
  end

  assign y = is_immediate ? immediate : routed;
  assign valid = is_immediate || routed_valid;
endmodule
