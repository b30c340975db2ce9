// Joins the array's memory ports to banks of one port each. In a cycle a bank serves one store, or
// all loads of one word, and loads go first. While requests are left over, `advance` is low.
//
// A request holds, from its highest bit: write, read, the logarithm of the bytes, and the address.
// The memory starts a quarter of the way into the addresses, so that no array is near null.
module graft_crossbar #(
    parameter int PORTS = 4,
    parameter int BANKS = 8,
    parameter int ROWS = 1024,  // of each bank
    parameter int ADDRESS_BITS = 16,
    parameter int ROW_BITS = $clog2(ROWS)
) (
    input  logic                              clk,
    input  logic                              reset,
    input  logic [PORTS*(ADDRESS_BITS+4)-1:0] requests,
    input  logic [              PORTS*32-1:0] write_data,
    output logic [              PORTS*32-1:0] read_data,   // in the next cycle that advances
    output logic                              advance,
    output logic                              fault,       // an access is misaligned or outside
    // The host, while the array is idle. Its read data come in the next cycle.
    input  logic                              host_enable,
    input  logic                              host_write,
    input  logic [                       3:0] host_mask,
    input  logic [          ADDRESS_BITS-3:0] host_word,
    input  logic [                      31:0] host_write_data,
    output logic [                      31:0] host_read_data,
    // The banks.
    output logic [                 BANKS-1:0] bank_enable,
    output logic [                 BANKS-1:0] bank_write,
    output logic [               BANKS*4-1:0] bank_mask,
    output logic [        BANKS*ROW_BITS-1:0] bank_row,
    output logic [              BANKS*32-1:0] bank_write_data,
    input  logic [              BANKS*32-1:0] bank_read_data
);
  localparam int REQUEST_BITS = ADDRESS_BITS + 4;
  localparam int WORD_BITS = ADDRESS_BITS - 2;
  localparam int BANK_BITS = BANKS > 1 ? $clog2(BANKS) : 1;
  localparam int COMMAND_BITS = 37 + ROW_BITS;
  localparam [WORD_BITS-1:0] FIRST_WORD = WORD_BITS'(1) << (WORD_BITS - 2);

  function automatic [BANK_BITS-1:0] bank_of(input logic [WORD_BITS-1:0] word);
    bank_of = BANK_BITS'(word % WORD_BITS'(BANKS));
  endfunction
  function automatic [ROW_BITS-1:0] row_of(input logic [WORD_BITS-1:0] word);
    row_of = ROW_BITS'(word / WORD_BITS'(BANKS));
  endfunction

  logic [PORTS-1:0] waiting;
  wire [PORTS-1:0] active, stores, leads, served, faults;
  wire [PORTS*WORD_BITS-1:0] words;
  // What each port would have a bank do. The host is the last.
  wire [PORTS:0] goes = {host_enable, leads};
  wire [(PORTS+1)*BANK_BITS-1:0] banks;
  wire [(PORTS+1)*COMMAND_BITS-1:0] commands;

  for (genvar p = 0; p < PORTS; p++) begin : g_port
    logic [REQUEST_BITS+31:0] held;
    wire [REQUEST_BITS+31:0] fresh = {write_data[p*32+:32], requests[p*REQUEST_BITS+:REQUEST_BITS]};
    always_ff @(posedge clk) if (advance) held <= fresh;

    wire [31:0] data;
    wire loads;
    wire [1:0] scale, offset;
    wire [WORD_BITS-1:0] place;
    assign {data, stores[p], loads, scale, place, offset} = advance ? fresh : held;
    wire [WORD_BITS-1:0] word = place - FIRST_WORD;
    assign active[p] = advance ? stores[p] || loads : waiting[p];
    assign words[p*WORD_BITS+:WORD_BITS] = word;
    assign banks[p*BANK_BITS+:BANK_BITS] = bank_of(word);
    wire [3:0] mask = scale[1] ? 4'hf : (scale[0] ? 4'h3 : 4'h1) << offset;
    wire [31:0] lanes = scale[1] ? data : scale[0] ? {2{data[15:0]}} : {4{data[7:0]}};
    assign commands[p*COMMAND_BITS+:COMMAND_BITS] = {stores[p], mask, row_of(word), lanes};
    assign faults[p] = active[p] &&
        (word >= WORD_BITS'(BANKS * ROWS) || (offset & {scale[1], scale != '0}) != '0);

    wire [PORTS-1:0] before_it, with_it;
    for (genvar q = 0; q < PORTS; q++) begin : g_other
      assign before_it[q] = active[q] && banks[q*BANK_BITS+:BANK_BITS] == bank_of(word) &&
          (stores[q] == stores[p] ? q < p : stores[p]);
      assign with_it[q] = leads[q] && !stores[q] && words[q*WORD_BITS+:WORD_BITS] == word;
    end
    assign leads[p]  = active[p] && before_it == '0;
    assign served[p] = leads[p] || !stores[p] && with_it != '0;

    // A word that comes while others still wait is kept until the array goes on.
    logic arrives;
    logic [31:0] kept;
    wire [BANK_BITS-1:0] source = bank_of(held[2+:WORD_BITS] - FIRST_WORD);
    wire [31:0] loaded = arrives ? bank_read_data[source*32+:32] : kept;
    always_ff @(posedge clk) {arrives, kept} <= {active[p] && served[p], loaded};
    assign read_data[p*32+:32] = loaded >> {held[1:0], 3'b0};
  end

  always_ff @(posedge clk) begin
    waiting <= active & ~served;
    advance <= reset || (active & ~served) == '0;
    fault   <= faults != '0;
  end

  logic [BANK_BITS-1:0] host_source;
  always_ff @(posedge clk) host_source <= bank_of(host_word);
  assign host_read_data = bank_read_data[host_source*32+:32];
  assign banks[PORTS*BANK_BITS+:BANK_BITS] = bank_of(host_word);
  assign commands[PORTS*COMMAND_BITS+:COMMAND_BITS] =
      {host_write, host_mask, row_of(host_word), host_write_data};

  for (genvar b = 0; b < BANKS; b++) begin : g_bank
    logic [COMMAND_BITS:0] chosen;
    always_comb begin
      chosen = '0;
      for (int p = 0; p <= PORTS; p++) begin
        if (goes[p] && banks[p*BANK_BITS+:BANK_BITS] == BANK_BITS'(b))
          chosen = chosen | {1'b1, commands[p*COMMAND_BITS+:COMMAND_BITS]};
      end
    end
    assign {bank_enable[b], bank_write[b], bank_mask[b*4+:4], bank_row[b*ROW_BITS+:ROW_BITS],
            bank_write_data[b*32+:32]} = chosen;
  end
endmodule
