// Starts an array that has no sequencer, and holds what its kernel returns.
module graft_launcher #(
    parameter int WIDTH = 64,
    parameter int SLOT_BITS = 5,
    parameter int PERIOD_BITS = 10
) (
    input  logic                 clk,
    input  logic                 reset,
    input  logic                 advance,
    input  logic                 start,
    input  logic                 write_last,  // the last slot, which is II - 1
    input  logic [SLOT_BITS-1:0] new_last,
    input  logic                 returns,
    input  logic [    WIDTH-1:0] returned,
    output logic                 clear,
    output logic                 running,
    output logic [SLOT_BITS-1:0] fetch,
    output logic [SLOT_BITS-1:0] slot,
    output logic [PERIOD_BITS-1:0] period,
    output logic                 done,
    output logic [    WIDTH-1:0] result
);
  logic [SLOT_BITS-1:0] last;

  assign clear = start;
  graft_timer #(.SLOT_BITS(SLOT_BITS), .PERIOD_BITS(PERIOD_BITS)) timer (
      .advance(advance), .fetch(fetch),
      .clk(clk), .reset(reset), .launch(start), .first({SLOT_BITS{1'b0}}), .last(last),
      .returns(returns), .running(running), .slot(slot), .period(period));

  always_ff @(posedge clk) begin
    if (write_last) last <= new_last;
    if (returns) result <= returned;
    done <= !reset && !start && (done || returns);
  end
endmodule
