// Calls stages and branches on what they return. It cannot compute.
//
// It runs one row in each cycle. A call launches its stage SWITCH_CYCLES after the last one ended,
// or later if more rows of branches than SWITCH_CYCLES - 1 lie between them. A stage that is not resident
// first takes a cycle for each of its control words. A row holds, from its lowest bit:
//   kind                    0 halts, 1 branches, 2 calls a resident stage, 3 calls one to be loaded
//   operand                 the register that a halt gives
//   next                    the row after a call, or after a branch none of whose tests holds
// A branch then has TESTS tests, each a register, a value and a row; the first that holds counts. A
// call instead has:
//   first, length - 1       the stage's words in the control memories, or in the stage store
//   each argument           its register
//   each move               from, to, whether to; all happen at once as the stage is launched
//   each result             to, whether to
module graft_sequencer #(
    parameter int WIDTH = 64,
    parameter int SLOT_BITS = 5,
    parameter int PERIOD_BITS = 10,
    parameter int FIRST_BITS = 12,
    parameter bit HAS_STORE = 1'b1,
    parameter bit LATCHES = 1'b0,
    parameter int SWITCH_CYCLES = 4,
    parameter int ROWS = 64,
    parameter int ROW_BITS = 256,
    parameter int REGISTERS = 32,
    parameter int ARGUMENTS = 16,
    parameter int RESULTS = 8,
    parameter int LANES = 12  // for moves, and so at least RESULTS
) (
    input  logic                       clk,
    input  logic                       reset,
    input  logic                       advance,
    input  logic                       start,
    // Configuration.
    input  logic                       write_row,
    input  logic                       write_register,
    input  logic [               15:0] write_index,
    input  logic [       ROW_BITS-1:0] new_row,
    input  logic [          WIDTH-1:0] new_register,
    // While `loading`, each tile writes its word at `store_address` to the slot `load_slot`.
    output logic                       loading,
    output logic [               15:0] store_address,
    output logic [               15:0] load_slot,
    // The tiles.
    input  logic                       returns,
    input  logic [  RESULTS*WIDTH-1:0] returned,
    output logic                       clear,
    output logic                       running,
    output logic [      SLOT_BITS-1:0] fetch,
    output logic [      SLOT_BITS-1:0] slot,
    output logic [    PERIOD_BITS-1:0] period,
    output logic [ARGUMENTS*WIDTH-1:0] arguments,
    output logic                       done,
    output logic [          WIDTH-1:0] result
);
  localparam int PC_BITS = $clog2(ROWS);
  localparam int NAME_BITS = $clog2(REGISTERS);
  localparam int GAP_BITS = $clog2(SWITCH_CYCLES + 2);
  localparam int TESTS = 4;
  localparam int TEST_BITS = NAME_BITS + 1 + PC_BITS;
  localparam int ARGUMENTS_AT = 2 + NAME_BITS + PC_BITS + FIRST_BITS + SLOT_BITS;
  localparam int MOVES_AT = ARGUMENTS_AT + ARGUMENTS * NAME_BITS;
  localparam int RESULTS_AT = MOVES_AT + LANES * (2 * NAME_BITS + 1);

  logic active, has_loaded;
  logic [PC_BITS-1:0] pc;
  logic [GAP_BITS-1:0] gap;  // the cycles that a call must still wait, and one more
  logic [FIRST_BITS-1:0] loaded;

  wire [ROW_BITS-1:0] row;
  graft_table #(.WORDS(ROWS), .BITS(ROW_BITS), .LATCHES(LATCHES)) rows (
      .clk(clk), .write(write_row), .write_index(write_index[PC_BITS-1:0]), .write_data(new_row),
      .index(pc), .data(row));
  wire [1:0] kind;
  wire [NAME_BITS-1:0] operand;
  wire [PC_BITS-1:0] next;
  wire [FIRST_BITS-1:0] first;
  wire [SLOT_BITS-1:0] last_word;
  assign {last_word, first, next, operand, kind} = row[ARGUMENTS_AT-1:0];

  wire acts = active && !running && advance;
  assign loading = HAS_STORE && acts && kind == 2'd3 && !(has_loaded && loaded == first);
  assign store_address = 16'(first) + load_slot;
  assign clear = acts && kind[1] && !loading && gap <= GAP_BITS'(1);

  wire [SLOT_BITS-1:0] first_slot = kind == 2'd3 ? '0 : first[SLOT_BITS-1:0];
  graft_timer #(.SLOT_BITS(SLOT_BITS), .PERIOD_BITS(PERIOD_BITS)) timer (
      .advance(advance), .fetch(fetch),
      .clk(clk), .reset(reset), .launch(clear), .first(first_slot), .last(first_slot + last_word),
      .returns(returns), .running(running), .slot(slot), .period(period));

  wire [REGISTERS*WIDTH-1:0] registers;
  graft_select #(.COUNT(REGISTERS), .BITS(WIDTH)) read_operand (
      .items(registers), .index(operand), .y(result));

  wire [REGISTERS-1:0] truths;
  logic [PC_BITS-1:0] chosen;
  wire [TESTS*TEST_BITS-1:0] tests = row[2+NAME_BITS+PC_BITS+:TESTS*TEST_BITS];
  always_comb begin
    chosen = next;
    for (int t = TESTS - 1; t >= 0; t--) begin
      if (truths[tests[t*TEST_BITS+:NAME_BITS]] == tests[t*TEST_BITS+NAME_BITS])
        chosen = tests[t*TEST_BITS+NAME_BITS+1+:PC_BITS];
    end
  end

  for (genvar i = 0; i < ARGUMENTS; i++) begin : g_argument
    wire [WIDTH-1:0] value;
    graft_select #(.COUNT(REGISTERS), .BITS(WIDTH)) read (
        .items(registers), .index(row[ARGUMENTS_AT+i*NAME_BITS+:NAME_BITS]), .y(value));
    always_ff @(posedge clk) if (clear) arguments[i*WIDTH+:WIDTH] <= value;
  end

  // A lane carries a move as a stage starts, and a result as it ends.
  wire [LANES*WIDTH-1:0] lanes;
  wire [LANES*(NAME_BITS+1)-1:0] targets;
  for (genvar i = 0; i < LANES; i++) begin : g_lane
    localparam int MOVE_AT = MOVES_AT + i * (2 * NAME_BITS + 1);
    wire [WIDTH-1:0] moved;
    graft_select #(.COUNT(REGISTERS), .BITS(WIDTH)) read (
        .items(registers), .index(row[MOVE_AT+:NAME_BITS]), .y(moved));
    wire [NAME_BITS:0] move_target = clear ? row[MOVE_AT+NAME_BITS+:NAME_BITS+1] : '0;
    if (i < RESULTS) begin : g_result
      assign lanes[i*WIDTH+:WIDTH] = running ? returned[i*WIDTH+:WIDTH] : moved;
      assign targets[i*(NAME_BITS+1)+:NAME_BITS+1] =
          returns ? row[RESULTS_AT+i*(NAME_BITS+1)+:NAME_BITS+1] : move_target;
    end else begin : g_move
      assign lanes[i*WIDTH+:WIDTH] = moved;
      assign targets[i*(NAME_BITS+1)+:NAME_BITS+1] = move_target;
    end
  end

  for (genvar r = 0; r < REGISTERS; r++) begin : g_register
    assign truths[r] = registers[r*WIDTH];
    wire [LANES-1:0] takes;
    for (genvar i = 0; i < LANES; i++) begin : g_takes
      assign takes[i] = targets[i*(NAME_BITS+1)+:NAME_BITS+1] == {1'b1, NAME_BITS'(r)};
    end
    graft_sequencer_register #(.WIDTH(WIDTH), .LANES(LANES + 1)) holder (
        .clk(clk), .takes({write_register && write_index == 16'(r), takes}),
        .lanes({new_register, lanes}), .y(registers[r*WIDTH+:WIDTH]));
  end

  always_ff @(posedge clk)
    if (reset || start) begin
      {active, done, has_loaded} <= {!reset, 2'b0};
      pc <= '0;
      gap <= GAP_BITS'(SWITCH_CYCLES);
      load_slot <= '0;
    end else if (returns) begin
      pc  <= next;
      gap <= GAP_BITS'(SWITCH_CYCLES);
    end else if (loading) begin
      load_slot <= load_slot + 1'b1;
      if (load_slot == 16'(last_word)) {has_loaded, loaded, load_slot} <= {1'b1, first, 16'b0};
    end else if (acts) begin
      if (gap != '0) gap <= gap - 1'b1;
      if (kind == 2'd0) {active, done} <= 2'b01;
      if (kind == 2'd1) pc <= chosen;
    end
endmodule
