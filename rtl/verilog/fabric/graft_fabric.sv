// All of a tile but its units: control memory, constants, operands, register files and links.
//
// The sources are the incoming links and then the files' read ports. An outgoing link or a file
// takes a source or a result. A control word holds, from its lowest bit:
//   issue, first round      whether there is an op, and in which period it starts
//   instruction             for the units
//   each operand            which sources it takes, or which immediate it is; and whether the latter
//   each outgoing link      what it takes
//   each file               read index, write index, write, what it takes
//
// The top bit of an immediate says that the rest is the number itself. Otherwise the rest is an index
// into the constants or, with ARGUMENTS and if its own top bit is set, into those.
module graft_fabric #(
    parameter int WIDTH = 64,
    parameter int WORDS = 20,
    parameter int WORD_BITS = 128,
    parameter int INSTRUCTION_BITS = 16,
    parameter int INPUTS = 4,
    parameter int OUTPUTS = 4,
    parameter int REGISTERS = 32,
    parameter int OPERANDS = 3,
    parameter int RESULTS = 1,
    parameter int IMMEDIATES = 2,  // so many of the first operands can be one
    parameter int CONSTANTS = 16,
    parameter int ARGUMENTS = 0,   // that a sequencer passes
    parameter bit MERGES = 1'b1,
    parameter int PERIOD_BITS = 10,
    parameter bit LATCHED_WORDS = 1'b0,
    parameter bit LATCHED_CONSTANTS = 1'b0,
    parameter int SLOT_BITS = WORDS > 1 ? $clog2(WORDS) : 1,
    parameter int ARGUMENT_BITS = ARGUMENTS > 0 ? ARGUMENTS * WIDTH : 1
) (
    input  logic                        clk,
    input  logic                        clear,
    input  logic                        running,
    input  logic                        advance,
    input  logic [       SLOT_BITS-1:0] fetch,
    input  logic [     PERIOD_BITS-1:0] period,
    input  logic [   ARGUMENT_BITS-1:0] arguments,
    // Configuration.
    input  logic                        write_word,
    input  logic                        write_constant,
    input  logic [                15:0] write_index,
    input  logic [       WORD_BITS-1:0] new_word,
    input  logic [           WIDTH-1:0] new_constant,
    // Links.
    input  logic [    INPUTS*WIDTH-1:0] in,
    input  logic [          INPUTS-1:0] in_valid,
    output logic [   OUTPUTS*WIDTH-1:0] out,
    output logic [         OUTPUTS-1:0] out_valid,
    // Units.
    output logic                        issue,
    output logic [INSTRUCTION_BITS-1:0] instruction,
    output logic [  OPERANDS*WIDTH-1:0] operands,
    output logic [        OPERANDS-1:0] operand_valid,
    input  logic [   RESULTS*WIDTH-1:0] results,
    input  logic [         RESULTS-1:0] result_valid
);
  localparam int FILES = (REGISTERS + 7) / 8;
  localparam int SOURCES = INPUTS + FILES;
  localparam int SELECT_BITS = MERGES ? SOURCES : 1 + (SOURCES > 1 ? $clog2(SOURCES) : 1);
  localparam int CONSTANT_BITS = CONSTANTS > 1 ? $clog2(CONSTANTS) : 1;
  localparam int NUMBER_BITS = ARGUMENTS > 1 ? $clog2(ARGUMENTS) : 1;
  localparam int IMMEDIATE_BITS =
      1 + (ARGUMENTS == 0 ? CONSTANT_BITS : 1 + (CONSTANTS > ARGUMENTS ? CONSTANT_BITS : NUMBER_BITS));
  localparam int CHOICE_BITS = SELECT_BITS > IMMEDIATE_BITS ? SELECT_BITS : IMMEDIATE_BITS;
  localparam int ROUTE_BITS = $clog2(SOURCES + RESULTS);
  localparam int OPERANDS_AT = 1 + PERIOD_BITS + INSTRUCTION_BITS;
  localparam int LINKS_AT = OPERANDS_AT + OPERANDS * (CHOICE_BITS + 1);
  localparam int FILES_AT = LINKS_AT + OUTPUTS * ROUTE_BITS;

  // The word is read a cycle ahead, so that the control memory is on no path through the units.
  wire [WORD_BITS-1:0] fetched;
  logic [WORD_BITS-1:0] word;
  graft_table #(.WORDS(WORDS), .BITS(WORD_BITS), .LATCHES(LATCHED_WORDS)) control_memory (
      .clk(clk), .write(write_word), .write_index(write_index[SLOT_BITS-1:0]), .write_data(new_word),
      .index(fetch), .data(fetched));
  always_ff @(posedge clk) word <= fetched;
  assign issue = running && advance && word[0] && period >= word[1+:PERIOD_BITS];
  assign instruction = word[1+PERIOD_BITS+:INSTRUCTION_BITS];

  wire [IMMEDIATES*CONSTANT_BITS-1:0] constant_index;
  wire [IMMEDIATES*WIDTH-1:0] constants;
  graft_table #(
      .WORDS(CONSTANTS), .BITS(WIDTH), .READS(IMMEDIATES), .LATCHES(LATCHED_CONSTANTS)
  ) constant_memory (
      .clk(clk), .write(write_constant), .write_index(write_index[CONSTANT_BITS-1:0]),
      .write_data(new_constant), .index(constant_index), .data(constants));

  wire [SOURCES*WIDTH-1:0] sources;
  wire [SOURCES-1:0] source_valid;
  assign sources[0+:INPUTS*WIDTH] = in;
  assign source_valid[0+:INPUTS] = in_valid;

  for (genvar i = 0; i < OPERANDS; i++) begin : g_operand
    localparam int AT = OPERANDS_AT + i * (CHOICE_BITS + 1);
    wire [CHOICE_BITS-1:0] choice = word[AT+:CHOICE_BITS];
    wire unused_choice = &choice;
    wire [WIDTH-1:0] immediate;
    if (i < IMMEDIATES) begin : g_immediate
      wire [IMMEDIATE_BITS-1:0] which = choice[IMMEDIATE_BITS-1:0];
      wire [WIDTH-1:0] listed;
      assign immediate = which[IMMEDIATE_BITS-1] ? WIDTH'(which[IMMEDIATE_BITS-2:0]) : listed;
      assign constant_index[i*CONSTANT_BITS+:CONSTANT_BITS] = which[CONSTANT_BITS-1:0];
      if (ARGUMENTS > 0) begin : g_argument
        wire [WIDTH-1:0] argument;
        graft_select #(.COUNT(ARGUMENTS), .BITS(WIDTH)) select (
            .items(arguments), .index(which[NUMBER_BITS-1:0]), .y(argument));
        assign listed = which[IMMEDIATE_BITS-2] ? argument : constants[i*WIDTH+:WIDTH];
      end else begin : g_constant
        assign listed = constants[i*WIDTH+:WIDTH];
      end
    end else begin : g_zero
      assign immediate = '0;
    end
    graft_operand #(.WIDTH(WIDTH), .SOURCES(SOURCES), .MERGES(MERGES)) operand (
        .sources(sources), .source_valid(source_valid), .select(choice[SELECT_BITS-1:0]),
        .is_immediate(word[AT+CHOICE_BITS]), .immediate(immediate),
        .y(operands[i*WIDTH+:WIDTH]), .valid(operand_valid[i]));
  end

  wire [(SOURCES+RESULTS)*WIDTH-1:0] values = {results, sources};
  wire [SOURCES+RESULTS-1:0] value_valid = {result_valid, source_valid};

  for (genvar i = 0; i < OUTPUTS; i++) begin : g_link
    wire [ROUTE_BITS-1:0] route = word[LINKS_AT+i*ROUTE_BITS+:ROUTE_BITS];
    wire [WIDTH-1:0] value;
    graft_select #(.COUNT(SOURCES + RESULTS), .BITS(WIDTH)) select (.items(values), .index(route), .y(value));
    graft_delay #(.WIDTH(WIDTH)) link (
        .clk(clk), .clear(clear), .advance(advance), .a(value), .a_valid(value_valid[route]),
        .y(out[i*WIDTH+:WIDTH]), .y_valid(out_valid[i]));
  end

  for (genvar i = 0; i < FILES; i++) begin : g_file
    localparam int AT = FILES_AT + i * (7 + ROUTE_BITS);
    localparam int SIZE = REGISTERS - 8 * i < 8 ? REGISTERS - 8 * i : 8;
    localparam int INDEX_BITS = SIZE > 1 ? $clog2(SIZE) : 1;
    wire [2:0] read_at = word[AT+:3];
    wire [2:0] write_at = word[AT+3+:3];
    wire [ROUTE_BITS-1:0] route = word[AT+7+:ROUTE_BITS];
    wire [WIDTH-1:0] value;
    graft_select #(.COUNT(SOURCES + RESULTS), .BITS(WIDTH)) select (.items(values), .index(route), .y(value));
    graft_register_file #(.WIDTH(WIDTH), .REGISTERS(SIZE)) file (
        .clk(clk), .clear(clear), .write(word[AT+6] && advance), .write_index(INDEX_BITS'(write_at)),
        .write_data(value), .write_valid(value_valid[route]), .read_index(INDEX_BITS'(read_at)),
        .data(sources[(INPUTS+i)*WIDTH+:WIDTH]), .valid(source_valid[INPUTS+i]));
    wire unused_indices = &{read_at, write_at};
  end

  wire unused = &{write_index, arguments, FILES_AT[0]};
endmodule
