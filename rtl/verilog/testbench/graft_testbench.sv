// Loads a configuration and a memory into the array, runs it, and prints the result and the cycles.
//
//   +bits=FILE      what `graft config -o FILE.bits` wrote
//   +inputs=FILE    the value of each input that the bits name, one hexadecimal number a line
//   +memory=FILE    the data memory, as 64-bit hexadecimal words from address 0
//   +dump=FILE      gets as many words after the run
//   +cycles=N       gives up after so many cycles
`include "sizes.svh"

module graft_testbench (
    input logic clk
);
  localparam int WIDTH = `GRAFT_WIDTH;
  localparam int ADDRESS_BITS = `GRAFT_ADDRESS_BITS;
  localparam int PORTS = `GRAFT_MEMORY_PORTS;
  localparam int CONFIG_BITS = `GRAFT_CONFIG_BITS;
  localparam int REQUEST_BITS = ADDRESS_BITS + 4;
  localparam int MEMORY_WORDS = 1 << (ADDRESS_BITS - 3);

  logic reset = 1'b1, start = 1'b0, config_write = 1'b0;
  logic [31:0] config_address = '0;
  logic [CONFIG_BITS-1:0] config_data = '0;
  wire running, done;
  wire [WIDTH-1:0] result;
  wire [PORTS*REQUEST_BITS-1:0] memory_request;
  wire [PORTS*WIDTH-1:0] memory_write_data, memory_read_data;

`ifdef GRAFT_STORE_WORDS
  // Holds the stages that do not fit the control memories together.
  localparam int CONTROL_BITS = `GRAFT_CONTROL_BITS;
  logic [`GRAFT_TILES*CONTROL_BITS-1:0] store[`GRAFT_STORE_WORDS];
  wire [15:0] store_address;
  wire [`GRAFT_TILES*CONTROL_BITS-1:0] store_words = store[32'(store_address)];
  always_ff @(posedge clk)
    if (config_write && config_address[31:28] == 4'd5)
      store[32'(config_address[15:0])][config_address[27:16]*CONTROL_BITS+:CONTROL_BITS] <=
          config_data[CONTROL_BITS-1:0];
`endif

  graft_array array (.*);

  // A load is answered in its own cycle, and sees the stores of earlier cycles.
  logic [63:0] memory[MEMORY_WORDS];
  for (genvar p = 0; p < PORTS; p++) begin : g_port
    wire writes, unused_reads;
    wire [1:0] scale;
    wire [ADDRESS_BITS-4:0] word;
    wire [2:0] offset;
    assign {writes, unused_reads, scale, word, offset} = memory_request[p*REQUEST_BITS+:REQUEST_BITS];
    assign memory_read_data[p*WIDTH+:WIDTH] = WIDTH'({memory[word+1'b1], memory[word]} >> {offset, 3'b0});

    wire [63:0] data = 64'($signed(memory_write_data[p*WIDTH+:WIDTH]));
    for (genvar i = 0; i < 8; i++) begin : g_byte
      wire [ADDRESS_BITS-1:0] at = {word, offset} + ADDRESS_BITS'(i);
      always @(posedge clk)  // not always_ff, since the memory is also loaded below
        if (writes && !reset && i < 1 << scale) memory[at[ADDRESS_BITS-1:3]][{at[2:0], 3'b0}+:8] <= data[8*i+:8];
    end
  end

  function automatic int open(string name);
    string path;
    int file;
    if (!$value$plusargs({name, "=%s"}, path)) return 0;
    file = $fopen(path, name == "dump" ? "w" : "r");
    if (file == 0) $display("error: cannot open %s", path);
    return file;
  endfunction

  logic [CONFIG_BITS+31:0] writes[$];
  int used_words = 0;
  longint cycle = 0, cycles = 0, busy = 0, limit;

  function automatic bit read_bits();
    longint inputs[$], number;
    logic [31:0] address;
    logic [CONFIG_BITS-1:0] data;
    string line;
    bit fits = 1'b0;
    int file = open("inputs");
    while (file != 0 && $fscanf(file, "%h", number) == 1) inputs.push_back(number);
    file = open("bits");
    if (file == 0) begin
      $display("error: give the configuration as +bits=FILE");
      return 1'b0;
    end
    while ($fgets(line, file) != 0) begin
      if ($sscanf(line, "array %h", number) == 1) fits = number == `GRAFT_FINGERPRINT;
      if ($sscanf(line, "write %h %h", address, data) == 2) writes.push_back({address, data});
      if ($sscanf(line, "input %h %d", address, number) == 2) begin
        if (number >= 64'(inputs.size())) begin
          $display("error: input %0d is missing; give the inputs as +inputs=FILE", number);
          return 1'b0;
        end
        writes.push_back({address, CONFIG_BITS'(inputs[number[31:0]])});
      end
    end
    if (!fits) $display("error: the bits are for another array");
    return fits;
  endfunction

  initial begin
    int file;
    logic [63:0] word;
    file = open("memory");
    while (file != 0 && used_words < MEMORY_WORDS && $fscanf(file, "%h", word) == 1) begin
      memory[used_words] = word;
      used_words++;
    end
    if (!$value$plusargs("cycles=%d", limit)) limit = 64'd100_000_000;
    if (!read_bits()) $finish;
  end

  function automatic void report();
    int file = open("dump");
    for (int i = 0; file != 0 && i < used_words; i++) $fdisplay(file, "%h", memory[i]);
    if (file != 0) $fclose(file);
    $display("result %h", 64'($signed(result)));
    $display("cycles %0d", cycles);
    $display("busy %0d", busy);
  endfunction

  // The cycles count from the one after `start` to the last one in which the tiles run. They are
  // busy for all of those, unless a sequencer takes some.
  int written = 0;
  bit started = 1'b0;
  always @(posedge clk) begin
    {reset, start, config_write} <= '0;
    if (written < writes.size()) begin
      {config_write, config_address, config_data} <= {1'b1, writes[written]};
      written <= written + 1;
    end else if (!started) begin
      {start, started} <= '1;
    end else if (!start) begin
      cycle <= cycle + 1;
      if (running) {cycles, busy} <= {cycle + 64'd1, busy + 64'd1};
      if (done) report();
      else if (cycle > limit) $display("error: no return after %0d cycles", limit);
      if (done || cycle > limit) $finish;
    end
  end
endmodule
