// Keeps the tiles in lock step. A run starts in the cycle after `launch`, goes round the control
// words from `first` to `last`, and ends with the cycle in which a return fires.
module graft_timer #(
    parameter int SLOT_BITS = 5,
    parameter int PERIOD_BITS = 10
) (
    input  logic                   clk,
    input  logic                   reset,
    input  logic                   advance,
    input  logic                   launch,
    input  logic [  SLOT_BITS-1:0] first,    // both are held while the run lasts
    input  logic [  SLOT_BITS-1:0] last,
    input  logic                   returns,
    output logic                   running,
    output logic [  SLOT_BITS-1:0] fetch,    // the slot of the next cycle
    output logic [  SLOT_BITS-1:0] slot,
    output logic [PERIOD_BITS-1:0] period    // the cycle divided by II, as far as it counts
);
  assign fetch = !advance ? slot : launch || !running || slot == last ? first : slot + 1'b1;
  always_ff @(posedge clk) begin
    running <= !reset && (launch || running && !returns);
    slot <= fetch;
    if (launch || reset) period <= '0;
    else if (running && advance && slot == last && period != '1) period <= period + 1'b1;
  end
endmodule
