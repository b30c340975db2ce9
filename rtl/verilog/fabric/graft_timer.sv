// Keeps the tiles in lock step. A run starts in the cycle after `launch`, goes round the control
// words from `first` to `last`, and ends with the cycle in which a return fires.
module graft_timer #(
    parameter int SLOT_BITS = 5
) (
    input  logic                 clk,
    input  logic                 reset,
    input  logic                 launch,
    input  logic [SLOT_BITS-1:0] first,    // both are held while the run lasts
    input  logic [SLOT_BITS-1:0] last,
    input  logic                 returns,
    output logic                 running,
    output logic [SLOT_BITS-1:0] slot,
    output logic [          9:0] period    // the cycle divided by II, up to 1023
);
  always_ff @(posedge clk) begin
    running <= !reset && (launch || running && !returns);
    if (launch || reset) begin
      slot   <= reset ? '0 : first;
      period <= '0;
    end else if (running) begin
      slot <= slot == last ? first : slot + 1'b1;
      if (slot == last && period != '1) period <= period + 1'b1;
    end
  end
endmodule
