// The chip's AXI4-Lite port, which serves one access at a time. docs/chip.md lists its registers.
// An address that has none, and any write or memory access during a run, is answered with SLVERR.
module graft_host_port #(
    parameter int CONFIG_BITS = 128,
    parameter int MEMORY_WORDS = 8192,
    parameter int WORD_BITS = 14
) (
    input  logic                   clk,
    input  logic                   reset,
    input  logic [           31:0] awaddr,
    input  logic                   awvalid,
    output logic                   awready,
    input  logic [           31:0] wdata,
    input  logic [            3:0] wstrb,
    input  logic                   wvalid,
    output logic                   wready,
    output logic [            1:0] bresp,
    output logic                   bvalid,
    input  logic                   bready,
    input  logic [           31:0] araddr,
    input  logic                   arvalid,
    output logic                   arready,
    output logic [           31:0] rdata,
    output logic [            1:0] rresp,
    output logic                   rvalid,
    input  logic                   rready,
    // The array.
    output logic                   config_write,
    output logic [           31:0] config_address,
    output logic [CONFIG_BITS-1:0] config_data,
    output logic                   start,
    input  logic                   running,
    input  logic                   done,
    input  logic [           31:0] result,
    input  logic [           31:0] fingerprint,
    // The crossbar.
    input  logic                   advance,
    input  logic                   fault,
    output logic                   host_enable,
    output logic                   host_write,
    output logic [            3:0] host_mask,
    output logic [  WORD_BITS-1:0] host_word,
    output logic [           31:0] host_write_data,
    input  logic [           31:0] host_read_data
);
  localparam [2:0] CONTROL = 0, CYCLES = 1, BUSY = 2, RESULT = 3, FINGERPRINT = 4, DATA = 5,
      ADDRESS = 6, OWNER = 7;
  localparam [29:0] MEMORY = 30'h0400_0000;
  // An access is taken, acts, gets its data, and is answered.
  localparam [2:0] IDLE = 0, TAKING = 1, ACTING = 2, READING = 3, ANSWERING = 4;

  logic [2:0] state;
  logic is_active, is_done, has_faulted, is_refused;
  logic [29:0] word;
  logic [31:0] elapsed, cycles, busy, owner;

  wire in_memory = word[29:26] == MEMORY[29:26] && word[25:0] < 26'(MEMORY_WORDS);
  wire is_allowed = (in_memory || word[29:3] == '0) && !(is_active && (host_write || in_memory));
  wire sets = state == ACTING && is_allowed && host_write && !in_memory;
  assign host_enable = state == ACTING && is_allowed && in_memory;
  assign host_word = word[WORD_BITS-1:0];
  assign {awready, wready} = {2{state == TAKING && host_write}};
  assign arready = state == TAKING && !host_write;
  assign bvalid = state == ANSWERING && host_write;
  assign rvalid = state == ANSWERING && !host_write;
  assign {bresp, rresp} = {2{is_refused, 1'b0}};

  always_ff @(posedge clk) begin
    case (state)
      IDLE: begin
        host_write <= awvalid && wvalid;
        word <= awvalid && wvalid ? awaddr[31:2] : araddr[31:2];
        {host_mask, host_write_data} <= {wstrb, wdata};
        if (awvalid && wvalid || arvalid) state <= TAKING;
      end
      TAKING: state <= ACTING;
      ACTING: {state, is_refused} <= {READING, !is_allowed};
      READING: begin
        state <= ANSWERING;
        case (word[2:0])
          CONTROL: rdata <= {29'b0, has_faulted, is_active, is_done};
          CYCLES: rdata <= cycles;
          BUSY: rdata <= busy;
          RESULT: rdata <= result;
          FINGERPRINT: rdata <= fingerprint;
          OWNER: rdata <= owner;
          default: rdata <= '0;
        endcase
        if (in_memory) rdata <= host_read_data;
      end
      default: if (host_write ? bready : rready) state <= IDLE;
    endcase
    if (reset) state <= IDLE;
  end

  // The pulse on `config_write` comes a cycle after the address, as the tables of latches need.
  always_ff @(posedge clk) begin
    if (sets && word[2:0] == DATA) config_data <= CONFIG_BITS'({config_data, host_write_data});
    if (sets && word[2:0] == ADDRESS) config_address <= host_write_data;
    if (sets && word[2:0] == OWNER) owner <= host_write_data;
    config_write <= !reset && state == READING && host_write && !is_refused && word == 30'(ADDRESS);
    start <= !reset && sets && word[2:0] == CONTROL && host_write_data[0];
    if (reset) owner <= '0;
  end

  // The cycles count up to the last one in which the tiles run or stall.
  always_ff @(posedge clk)
    if (reset || start) begin
      {is_active, is_done, has_faulted} <= {!reset, 2'b0};
      {elapsed, cycles, busy} <= {32'd1, 64'd0};
    end else if (is_active) begin
      elapsed <= elapsed + 1'b1;
      if (running || !advance) {cycles, busy} <= {elapsed, busy + 32'd1};
      if (fault) has_faulted <= 1'b1;
      if (done && advance) {is_active, is_done} <= 2'b01;
    end

  wire unused = &{awaddr[1:0], araddr[1:0]};
endmodule
